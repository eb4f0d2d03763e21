package wire

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"
)

// platformVariables join systemVariables. Shells, compilers and the system's own libraries read them.
const platformVariables = ` SystemRoot SystemDrive windir ComSpec PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH LOCALAPPDATA APPDATA
	ProgramData ProgramFiles ProgramFiles(x86) ProgramW6432 CommonProgramFiles OS PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS
	INCLUDE LIB LIBPATH VCINSTALLDIR VSINSTALLDIR VCToolsInstallDir VSCMD_ARG_TGT_ARCH WindowsSdkDir WindowsSDKVersion`

// dial opens the named pipe whose name the daemon has left in a file.
func dial(socket string) (conn, error) {
	const (
		errBusy      = syscall.Errno(231)
		identifyOnly = 0x00110000 // SECURITY_SQOS_PRESENT and SECURITY_IDENTIFICATION: the server cannot act as this user
	)
	text, err := os.ReadFile(socket)
	if err != nil {
		return nil, err
	}
	name, err := syscall.UTF16PtrFromString(string(text))
	if err != nil {
		return nil, err
	}
	for giveUp := time.Now().Add(aliveWithin); ; time.Sleep(time.Millisecond) {
		pipe, err := syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_EXISTING,
			syscall.FILE_FLAG_OVERLAPPED|identifyOnly, 0)
		switch {
		case err == errBusy && time.Now().Before(giveUp):
		case err != nil:
			return nil, err
		case !servedByThisUser(pipe): // anyone can take the name of a daemon that was killed
			return nil, errors.Join(os.ErrPermission, syscall.CloseHandle(pipe))
		default:
			return os.NewFile(uintptr(pipe), string(text)), nil
		}
	}
}

func servedByThisUser(pipe syscall.Handle) bool {
	var pid uint32
	ok, _, _ := syscall.NewLazyDLL("kernel32.dll").NewProc("GetNamedPipeServerProcessId").Call(uintptr(pipe), uintptr(unsafe.Pointer(&pid)))
	server := userOf(pid)
	return ok != 0 && server != "" && server == userOf(uint32(os.Getpid()))
}

func userOf(pid uint32) string {
	const queryLimitedInformation = 0x1000
	process, err := syscall.OpenProcess(queryLimitedInformation, false, pid)
	if err != nil {
		return ""
	}
	defer syscall.CloseHandle(process)
	var token syscall.Token
	if syscall.OpenProcessToken(process, syscall.TOKEN_QUERY, &token) != nil {
		return ""
	}
	defer token.Close()
	user, err := token.GetTokenUser()
	if err != nil {
		return ""
	}
	id, _ := user.User.Sid.String()
	return id
}

func detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow | syscall.CREATE_NEW_PROCESS_GROUP}
}
