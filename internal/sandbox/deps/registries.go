package deps

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/sandbox"
)

// registryVariables are the variables of the App's own environment that downloads get.
var registryVariables = strings.Fields(`
	GOPROXY GOPRIVATE GONOPROXY GONOSUMDB GOSUMDB PIP_INDEX_URL PIP_EXTRA_INDEX_URL NPM_CONFIG_REGISTRY
	HTTP_PROXY HTTPS_PROXY NO_PROXY`)

// certificateVariables name files of trusted certificates.
var certificateVariables = []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "GIT_SSL_CAINFO"}

// Registries is the operator's configuration of the package managers.
type Registries struct {
	Env     []string
	Files   map[string][]byte
	secrets []string
}

var (
	urlPassword = regexp.MustCompile(`://(?:[^/@\s:]*:)?([^/@\s]+)@`)
	fileSecret  = regexp.MustCompile(`(?:\bpassword\s+|_(?:authToken|auth|password)\s*=\s*)"?([^\s"]+)`)
)

// ReadRegistries takes the package managers' variables from environ, and
// credentials from a .netrc and an .npmrc file. Either name may be empty.
func ReadRegistries(environ []string, netrc, npmrc string) (Registries, error) {
	r := Registries{Files: map[string][]byte{}}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); value != "" && slices.Contains(registryVariables, strings.ToUpper(name)) {
			r.Env = append(r.Env, entry)
			r.remember(urlPassword, value)
		}
	}
	for name, file := range map[string]string{".netrc": netrc, ".npmrc": npmrc} {
		if file == "" {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return Registries{}, fmt.Errorf("reading the %s for private packages: %w", name, err)
		}
		r.Files[path.Join(sandbox.Home, name)] = data
		r.remember(fileSecret, string(data))
	}
	for _, name := range certificateVariables {
		if data, err := os.ReadFile(proc.Getenv(environ, name)); err == nil {
			inside := path.Join(sandbox.Home, name+".pem")
			r.Files[inside], r.Env = data, append(r.Env, name+"="+inside)
		}
	}
	return r, nil
}

func (r *Registries) remember(pattern *regexp.Regexp, text string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		r.secrets = append(r.secrets, match[1])
	}
}

// Redact takes the credentials out of a message that will be posted.
func (r Registries) Redact(err error) error {
	text := err.Error()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return errors.New(text)
}
