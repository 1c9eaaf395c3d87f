package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// systemPaths is what a job sees of the host. /etc is listed file by file,
// because services keep their secrets there.
var systemPaths = strings.Fields(`
	/usr /bin /sbin /lib /lib32 /lib64
	/etc/alternatives /etc/ld.so.cache /etc/ld.so.conf /etc/ld.so.conf.d /etc/os-release
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs
	/etc/mime.types /etc/protocols /etc/services /etc/python3 /etc/python3.11 /etc/python3.12 /etc/python3.13`)

// hiddenPaths are the folders under /usr that hold settings and deployed programs.
var hiddenPaths = []string{"/usr/etc", "/usr/local/etc", "/usr/src", "/usr/local/src"}

// resolverPaths is what a job with Network needs to look up names.
var resolverPaths = []string{"/etc/resolv.conf", "/etc/hosts"}

// uid is the user inside. It is not root, because some servers refuse to run as root.
const uid = "1000"

// isolation holds the options of every run. Started by root, bubblewrap keeps
// its capabilities unless it is told to drop them.
var isolation = strings.Fields(`
	--unshare-all --unshare-user --disable-userns --cap-drop ALL --new-session --die-with-parent
	--uid ` + uid + ` --gid ` + uid + ` --hostname localhost --clearenv`)

// generatedFiles gives the files that stand in for the host's.
func generatedFiles(job Job) map[string][]byte {
	files := map[string][]byte{
		"/etc/passwd":        []byte("verify:x:" + uid + ":" + uid + "::" + Home + ":/bin/sh\n"),
		"/etc/group":         []byte("verify:x:" + uid + ":\n"),
		"/etc/nsswitch.conf": []byte("passwd: files\ngroup: files\nhosts: files dns\n"),
	}
	if !job.Network {
		files["/etc/hosts"] = []byte("127.0.0.1 localhost\n::1 localhost\n")
	}
	return files
}

// options gives bubblewrap's options for all of a job but its files.
func (s *Sandbox) options(job Job) []string {
	scratch := strconv.FormatInt(s.limits.Memory/4, 10)
	args := slices.Concat(isolation, systemMounts(), []string{
		"--proc", "/proc", "--dev", "/dev", "--size", scratch, "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--size", scratch, "--tmpfs", "/tmp", "--dir", Home, "--chdir", cmp.Or(job.Dir, Home),
	})
	if job.Network {
		args = append(args, "--share-net")
		for _, path := range resolverPaths {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	args = append(args, binds(slices.Concat(s.toolchains, job.Readable), job.Writable)...)
	for _, entry := range slices.Concat(job.Env, []string{"HOME=" + Home, "TMPDIR=/tmp"}) {
		name, value, _ := strings.Cut(entry, "=")
		args = append(args, "--setenv", name, value)
	}
	return args
}

func systemMounts() []string {
	var args []string
	for _, path := range systemPaths {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			args = append(args, "--symlink", target, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	for _, path := range hiddenPaths {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			args = append(args, "--tmpfs", path, "--remount-ro", path)
		}
	}
	return args
}

// binds mounts outer folders first, so that the innermost entry decides whether a path is writable.
func binds(readable, writable []string) []string {
	paths := slices.Concat(readable, writable)
	slices.Sort(paths)
	var args []string
	for _, path := range slices.Compact(paths) {
		option := "--ro-bind"
		if !slices.Contains(readable, path) {
			option = "--bind"
		}
		args = append(args, option, path, path)
	}
	return args
}
