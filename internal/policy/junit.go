package policy

import (
	"errors"
	"path/filepath"
)

// JUnit is a test command for a language that Verify does not analyse.
type JUnit struct {
	Command Command `yaml:"command"`
	// Report matches the XML files that the command writes. With none, it writes
	// to the file in $VERIFY_JUNIT or to standard output.
	Report List[Glob] `yaml:"report"`
	// Files matches the tests' own files, where their names do not give them away.
	Files List[Glob] `yaml:"files"`
}

func (j JUnit) validate() error {
	if len(j.Command) == 0 {
		return errors.New(`it needs "command", such as command: mvn test`)
	}
	for _, report := range j.Report {
		if !filepath.IsLocal(string(report)) {
			return errors.New(`"report" must be inside the project, such as build/test-results/**/*.xml`)
		}
	}
	return nil
}

// Argv gives the command as words.
func (j JUnit) Argv() []string { return j.Command.Argv() }
