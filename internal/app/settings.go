package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/org/verify-action/internal/github"
	"github.com/org/verify-action/internal/proc"
	"github.com/org/verify-action/internal/sandbox"
)

// settings is the App's configuration. docs/app.md describes each variable.
type settings struct {
	environ []string

	addr, publicURL      string
	dataDir, databaseURL string
	apiURL, webURL       string

	// appID, keyFile and secret replace what /setup has saved.
	appID           int64
	keyFile, secret string

	workers, share int
	maxDisk        int64
	reportLife     time.Duration
	grace          time.Duration

	// toolchains is empty when they are to be found on PATH.
	toolchains   []string
	cacheDir     string
	netrc, npmrc string
	limits       sandbox.Limits
}

// readSettings names every variable that is wrong, not only the first.
func readSettings(environ []string) (settings, error) {
	v := &variables{environ: environ}
	s := settings{
		environ:     environ,
		addr:        cmp.Or(v.text("VERIFY_ADDR"), "127.0.0.1:8080"),
		publicURL:   v.address("VERIFY_PUBLIC_URL"),
		dataDir:     cmp.Or(v.text("VERIFY_DATA_DIR"), "verify-data"),
		databaseURL: v.text("VERIFY_DATABASE_URL"),
		apiURL:      cmp.Or(v.address("VERIFY_GITHUB_API_URL"), github.PublicURL),
		appID:       int64(v.count("VERIFY_APP_ID", 0)),
		keyFile:     v.text("VERIFY_PRIVATE_KEY_FILE"),
		secret:      proc.Getenv(environ, "VERIFY_WEBHOOK_SECRET"),
		workers:     v.count("VERIFY_WORKERS", max(2, runtime.GOMAXPROCS(0)/2)),
		maxDisk:     v.size("VERIFY_MAX_DISK", 20<<30),
		reportLife:  v.duration("VERIFY_REPORT_LIFETIME", 14*24*time.Hour),
		grace:       v.duration("VERIFY_SHUTDOWN_GRACE", 5*time.Second),
		toolchains:  v.folders("VERIFY_TOOLCHAINS"),
		netrc:       v.text("VERIFY_NETRC_FILE"),
		npmrc:       v.text("VERIFY_NPMRC_FILE"),
		limits: sandbox.Limits{
			Time:      v.duration("VERIFY_SANDBOX_TIME", 30*time.Minute),
			Memory:    v.size("VERIFY_SANDBOX_MEMORY", 4<<30),
			Processes: v.count("VERIFY_SANDBOX_PROCESSES", 2048),
			Disk:      v.size("VERIFY_SANDBOX_DISK", 8<<30),
			Output:    v.size("VERIFY_SANDBOX_OUTPUT", 64<<20),
		},
	}
	s.share = v.count("VERIFY_WORKERS_PER_INSTALLATION", s.workers)
	s.cacheDir = cmp.Or(v.text("XDG_CACHE_HOME"), homeCache(v.text("HOME")))
	var err error
	s.webURL, err = github.WebURL(s.apiURL)
	return s, errors.Join(append(v.problems, err)...)
}

func homeCache(home string) string {
	if home == "" {
		return ""
	}
	return filepath.Join(home, ".cache")
}

// variables reads an environment. A bad value is noted, and gives the default.
type variables struct {
	environ  []string
	problems []error
}

func (v *variables) text(name string) string { return strings.TrimSpace(proc.Getenv(v.environ, name)) }

func (v *variables) refuse(name, want string) {
	v.problems = append(v.problems, fmt.Errorf("%s is %q; it must be %s", name, v.text(name), want))
}

func positive[T ~int | ~int64](v *variables, name string, otherwise T, want string, parse func(string) (T, error)) T {
	if v.text(name) == "" {
		return otherwise
	}
	value, err := parse(v.text(name))
	if err != nil || value <= 0 {
		v.refuse(name, want)
		return otherwise
	}
	return value
}

func (v *variables) count(name string, otherwise int) int {
	return positive(v, name, otherwise, "a whole number above 0", strconv.Atoi)
}

func (v *variables) duration(name string, otherwise time.Duration) time.Duration {
	return positive(v, name, otherwise, "a time such as 90s, 30m or 48h", time.ParseDuration)
}

var sizeForm = regexp.MustCompile(`^(\d{1,6}) ?([KMGT])(?:I?B)?$`)

func (v *variables) size(name string, otherwise int64) int64 {
	return positive(v, name, otherwise, "a size such as 512MiB or 4GiB", func(text string) (int64, error) {
		match := sizeForm.FindStringSubmatch(strings.ToUpper(text))
		if match == nil {
			return 0, strconv.ErrSyntax
		}
		n, err := strconv.ParseInt(match[1], 10, 64)
		return n << (10 * (1 + strings.Index("KMGT", match[2]))), err
	})
}

func (v *variables) address(name string) string {
	text := strings.TrimRight(v.text(name), "/")
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		v.refuse(name, "an address that starts with https:// or http://")
		return ""
	}
	return text
}

func (v *variables) folders(name string) []string {
	var dirs []string
	for _, dir := range filepath.SplitList(v.text(name)) {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() || !filepath.IsAbs(dir) {
			v.refuse(name, "full paths of folders with colons between them, and "+dir+" is none")
		}
		dirs = append(dirs, filepath.Clean(dir))
	}
	return dirs
}
