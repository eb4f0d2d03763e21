package sandbox

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Main has nothing to do on Windows, where programs run without a keeper.
func Main() {}

func (noBackend) command(ctx context.Context, r run) (*exec.Cmd, func(), error) {
	if err := joinJob(); err != nil {
		return nil, nil, err
	}
	cmd, err := commandFor(ctx, &r)
	if err != nil {
		return nil, nil, err
	}
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.dir, r.env, waitDelay
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return cmd, func() {}, nil
}

// commandFor never leaves it to Windows to start a batch file.
func commandFor(ctx context.Context, r *run) (*exec.Cmd, error) {
	program, err := exec.LookPath(r.argv[0]) // which may add an extension
	if err != nil {
		return nil, err
	}
	for range 2 { // `squiggle tools install` puts a shim of its own in front of npm's
		shim, ok := ReadShim(program)
		if !ok {
			break
		}
		if *r, err = shim.bypass(*r); err != nil {
			return nil, err
		}
		program = r.argv[0]
	}
	if !isBatch(program) {
		return exec.CommandContext(ctx, program, r.argv[1:]...), nil
	}
	line, err := batchLine(append([]string{program}, r.argv[1:]...))
	if err != nil {
		return nil, err
	}
	system, err := windows.GetSystemDirectory()
	cmd := exec.CommandContext(ctx, filepath.Join(system, "cmd.exe"))
	cmd.SysProcAttr = &windows.SysProcAttr{CmdLine: line}
	return cmd, err
}

// joinJob puts this process, and so all that it starts, in a job that ends when it does.
var joinJob = sync.OnceValue(func() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
})
