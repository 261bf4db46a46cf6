package proc

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// cutNetwork lets this thread, and all that it starts, open only sockets that stay inside the computer's kernel.
// Landlock's rights name protocols one by one, and leave out the rest.
func cutNetwork() error {
	arch, known := map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
	}[runtime.GOARCH]
	if !known {
		return unix.ENOSYS
	}
	// These are offsets into seccomp_data, and the bit that marks a call of the x32 interface.
	const numberAt, archAt, familyAt, x32 = 0, 4, 16, 1 << 30
	const allow, refuse, absent = unix.SECCOMP_RET_ALLOW,
		unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES), unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	var filter []unix.SockFilter
	load := func(at uint32) {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: at})
	}
	answer := func(result uint32) {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: result})
	}
	when := func(test uint16, value, result uint32) {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1})
		answer(result)
	}
	unless := func(value, result uint32) {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1})
		answer(result)
	}
	load(archAt)
	unless(arch, absent) // another interface numbers its calls differently
	load(numberAt)
	when(unix.BPF_JGE, x32, absent)
	when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, absent) // a ring opens sockets with no call of its own
	unless(unix.SYS_SOCKET, allow)
	load(familyAt)
	when(unix.BPF_JEQ, unix.AF_UNIX, allow)
	when(unix.BPF_JEQ, unix.AF_NETLINK, allow)
	answer(refuse)

	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}
