package proc

import (
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// allowed holds the variables that toolchains need. None is meant for a secret.
var allowed = strings.Fields(`
	PATH HOME USER LOGNAME SHELL TMPDIR TMP TEMP TZ LANG LANGUAGE LC_* CI XDG_CACHE_HOME XDG_CONFIG_HOME
	SSL_CERT_FILE SSL_CERT_DIR LD_LIBRARY_PATH HTTP_PROXY HTTPS_PROXY NO_PROXY
	SYSTEMROOT COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOENV GOPROXY GONOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOINSECURE
	GOTOOLCHAIN GOTMPDIR GOEXPERIMENT GODEBUG GOMAXPROCS GOAMD64 GOARM64 CGO_* CC CXX PKG_CONFIG_PATH SDKROOT
	VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYTHONHOME PYTHONUSERBASE PYENV_ROOT PYENV_VERSION
	NODE_PATH NODE_EXTRA_CA_CERTS NVM_DIR VOLTA_HOME COREPACK_HOME ASDF_DIR ASDF_DATA_DIR
	JAVA_HOME CARGO_HOME RUSTUP_HOME`)

// Environment gives what code under test may see of environ: the toolchains'
// variables and those that match pass (names or globs), then set on top.
func Environment(environ, pass []string, set map[string]string) []string {
	vars := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if matchesAny(allowed, strings.ToUpper(name)) || matchesAny(pass, name) {
			vars[name] = value
		}
	}
	maps.Copy(vars, set)
	env := make([]string, 0, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, name+"="+vars[name])
	}
	return env
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return ok
	})
}

// Getenv gives the value of a variable in env. The last entry wins.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || filepath.Separator == '\\' && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// LookPath finds a program on env's PATH. A name with a slash is left as it is.
func LookPath(env []string, name string) (string, error) {
	if strings.ContainsAny(name, `/\`) {
		return name, nil
	}
	for _, dir := range filepath.SplitList(Getenv(env, "PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
