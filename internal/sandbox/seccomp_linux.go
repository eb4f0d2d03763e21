package sandbox

import (
	"encoding/binary"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

// A callTable has one architecture's numbers for the calls that a filter looks at. Those that it lacks are noCall.
type callTable struct{ arch, socket, socketpair, connect, open, openat uint32 }

const noCall = 1 << 29

// calls is zero for an architecture that gets no filter.
var calls = map[string]callTable{
	"amd64":   {unix.AUDIT_ARCH_X86_64, 41, 53, 42, 2, 257},
	"arm64":   {unix.AUDIT_ARCH_AARCH64, 198, 199, 203, noCall, 56},
	"riscv64": {unix.AUDIT_ARCH_RISCV64, 198, 199, 203, noCall, 56},
}[runtime.GOARCH]

// A filter says what seccomp must add to Landlock for a run.
type filter struct {
	// sockets keeps the program from others' Unix sockets, and opens lets it read what Landlock could not be told of.
	sockets, opens bool
	// supervised sends those calls to a supervisor. Without one, no Unix socket can be made, and opens is void.
	supervised bool
}

// Offsets in the kernel's seccomp_data, for the low half of an argument.
const (
	atNumber, atArch   = 0, 4
	atFirst, atSecond  = 16, 24
	x32Bit, socketType = 0x40000000, 0xf
)

type bpf = []unix.SockFilter

func load(offset uint32) bpf { return bpf{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}} }
func give(action uint32) bpf { return bpf{{Code: unix.BPF_RET, K: action}} }
func deny(e unix.Errno) bpf  { return give(unix.SECCOMP_RET_ERRNO | uint32(e)) }
func mask(bits uint32) bpf   { return bpf{{Code: unix.BPF_ALU | unix.BPF_AND, K: bits}} }

// when runs some steps if what was last loaded passes a test against a value.
func when(test uint16, value uint32, steps ...bpf) bpf {
	body := slices.Concat(steps...)
	return append(bpf{{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))}}, body...)
}

// compile gives the filter as the kernel takes it.
func (f filter) compile() []byte {
	const equals = unix.BPF_JEQ
	allow, ask, refuse := give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_USER_NOTIF), deny(unix.EACCES)
	steps := []bpf{load(atNumber), when(unix.BPF_JGE, x32Bit, deny(unix.ENOSYS))}
	if f.sockets {
		// A datagram can be sent anywhere with no call of connect, and io_uring connects with none.
		connected := when(equals, unix.AF_UNIX, load(atSecond), mask(socketType),
			when(equals, unix.SOCK_STREAM, allow), when(equals, unix.SOCK_SEQPACKET, allow), refuse)
		single := when(equals, unix.AF_UNIX, refuse)
		if f.supervised {
			single, steps = connected, append(steps, when(equals, calls.connect, ask))
		}
		steps = append(steps, when(equals, unix.SYS_IO_URING_SETUP, deny(unix.ENOSYS)),
			when(equals, calls.socket, load(atFirst), single, allow),
			when(equals, calls.socketpair, load(atFirst), connected, allow))
	}
	if f.opens && f.supervised {
		steps = append(steps, when(equals, calls.open, ask), when(equals, calls.openat, ask))
	}
	program := append(load(atArch), when(equals, calls.arch, append(steps, allow)...)...)
	text, _ := binary.Append(nil, binary.NativeEndian, append(program, give(unix.SECCOMP_RET_KILL_PROCESS)...))
	return text
}
