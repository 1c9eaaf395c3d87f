package sandbox

import (
	"encoding/binary"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// deniedCalls reach parts of the kernel that namespaces do not divide, or that
// work round this filter.
var deniedCalls = []uint32{
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN,
	unix.SYS_USERFAULTFD, unix.SYS_IO_URING_SETUP, unix.SYS_SYSLOG,
}

// socketFamilies are those that a network namespace confines.
var socketFamilies = []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}

// Offsets in the kernel's struct seccomp_data, and the bit that marks an x32 call.
const (
	callOffset     = 0
	archOffset     = 4
	firstArgOffset = 16
	x32Bit         = 1 << 30
)

// syscallFilter gives the seccomp program in the form that bubblewrap reads.
func syscallFilter() ([]byte, error) {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("it runs on amd64 and arm64, not on %s", runtime.GOARCH)
	}
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// when and unless decide whether the next instruction runs.
	when := func(test uint16, value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jf: 1}
	}
	unless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jt: 1}
	}
	fail := func(errno unix.Errno) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}

	program := []unix.SockFilter{
		load(archOffset), unless(arch), fail(unix.ENOSYS),
		load(callOffset), when(unix.BPF_JGE, x32Bit), fail(unix.ENOSYS),
	}
	for _, call := range deniedCalls {
		program = append(program, when(unix.BPF_JEQ, call), fail(unix.ENOSYS))
	}
	program = append(program, unless(unix.SYS_SOCKET), allow, load(firstArgOffset))
	for _, family := range socketFamilies {
		program = append(program, when(unix.BPF_JEQ, family), allow)
	}
	return binary.Append(nil, binary.NativeEndian, append(program, fail(unix.EAFNOSUPPORT)))
}
