package deps

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

const password = "read-only-secret"

// registry is a private Go proxy, Python index and npm registry in one. Each has
// a package "greet". The npm one and the Python source package "built" would
// leave a file named ran if their code were run.
type registry struct {
	url string

	mu    sync.Mutex
	asked []string
}

func newRegistry(t *testing.T) *registry {
	r := &registry{}
	files := map[string][]byte{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.asked = append(r.asked, req.URL.Path)
		_, given, _ := req.BasicAuth()
		switch data, found := files[req.URL.Path]; {
		// Go sends no credential over plain HTTP.
		case !strings.HasPrefix(req.URL.Path, "/go/") && given != password && req.Header.Get("Authorization") != "Bearer "+password:
			http.Error(w, "no credential", http.StatusUnauthorized)
		case !found:
			http.Error(w, "nothing for "+password, http.StatusNotFound)
		default:
			_, _ = w.Write(data)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL

	const module = "/go/example.test/greet/@v/v1.0.0"
	files[module+".info"] = []byte(`{"Version":"v1.0.0"}`)
	files[module+".mod"] = []byte(greetModule["go.mod"])
	files[module+".zip"] = zipOf(t, "example.test/greet@v1.0.0/", greetModule)

	files["/simple/greet/"] = []byte(`<!doctype html><a href="/greet-1.0-py3-none-any.whl">greet-1.0-py3-none-any.whl</a>`)
	files["/greet-1.0-py3-none-any.whl"] = zipOf(t, "", map[string]string{
		"greet.py":                     "WORD = 'hello'\n",
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "",
	})
	files["/simple/built/"] = []byte(`<!doctype html><a href="/built-1.0.tar.gz">built-1.0.tar.gz</a>`)
	files["/built-1.0.tar.gz"] = tarOf(t, "built-1.0/", map[string]string{"setup.py": "open('ran', 'w')\n"})

	const manifest = `{"name":"greet","version":"1.0.0","scripts":{"postinstall":"touch ran"}}`
	files["/npm/greet/-/greet-1.0.0.tgz"] = tarOf(t, "package/", map[string]string{"package.json": manifest, "index.js": "exports.word = 'hello'\n"})
	files["/npm/greet"], _ = json.Marshal(map[string]any{
		"name": "greet", "dist-tags": map[string]string{"latest": "1.0.0"},
		"versions": map[string]any{"1.0.0": map[string]any{
			"name": "greet", "version": "1.0.0", "hasInstallScript": true, "dist": map[string]string{"tarball": r.url + "/npm/greet/-/greet-1.0.0.tgz"},
		}},
	})
	return r
}

func (r *registry) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]string{}, r.asked...)
}

var greetModule = map[string]string{"go.mod": "module example.test/greet\n", "greet.go": "package greet\n\nconst Word = \"hello\"\n"}

func zipOf(t *testing.T, prefix string, files map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, text := range files {
		w, err := archive.Create(prefix + name)
		must(t, err)
		_, err = w.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

func tarOf(t *testing.T, prefix string, files map[string]string) []byte {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	for name, text := range files {
		must(t, archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: 0o644, Size: int64(len(text))}))
		_, err := archive.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	must(t, packed.Close())
	return data.Bytes()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
