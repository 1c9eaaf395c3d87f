package lab

import (
	"testing"

	"github.com/org/verify-action/mutation"
)

func TestCommentsAreNoChangedCode(t *testing.T) {
	const goFile, pyFile = "func f() {\n\tget(\"http://a\")\n\tstop()\n}\n", "def f():\n    get('#a')\n    stop()\n"
	for _, c := range []struct {
		file, before, after string
		first, last, want   int
	}{
		{"f.go", goFile, "func f() {\n\tget(\"http://a\") // why\n\tstop()\n}\n", 2, 2, 0},
		{"f.go", goFile, "func f() {\n\t/* a\n\tb */\n\n\tget(\"http://a\")\n\tstop()\n}\n", 2, 4, 0},
		{"f.go", goFile, "func f() {\n\tget(\"http://b\")\n\tstop()\n}\n", 2, 2, 1},
		{"f.go", goFile, "func f() {\n\tget(\"http://a\")\n\t// stop()\n}\n", 3, 3, 1},
		{"f.go", "", goFile, 1, 4, 1},
		{"f.py", pyFile, "def f():\n    \"\"\"Gets.\"\"\"\n    get('#a')  # why\n    stop()\n", 2, 3, 0},
		{"f.py", pyFile, "def f():\n    get('#b')\n    stop()\n", 2, 2, 1},
		{"f.py", pyFile, "def f():\n    get('#a')\nstop()\n", 3, 3, 1},
		{"f.py", pyFile, "def f():\n    get('#a')\n", 2, 3, 1},
	} {
		if got := codeHunks(c.file, c.before, c.after, []mutation.Lines{{First: c.first, Last: c.last}}); len(got) != c.want {
			t.Errorf("%q gave %v", c.after, got)
		}
	}
}
