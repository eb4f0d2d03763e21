// Package daemon runs the one process that serves a workspace: it takes the
// lock, listens, and exits when it is idle, deserted, told to, or replaced.
package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"squiggle/internal/fspath"
	"squiggle/internal/service"
	"squiggle/internal/wire"
)

const (
	// lockWait is how long a predecessor gets to leave.
	lockWait = 5 * time.Second
	// maxRequest is above the largest edit, after JSON's escapes.
	maxRequest = 256 << 20
)

// A conn is a Unix socket, or on Windows a named pipe.
type conn interface {
	io.ReadWriteCloser
	syscall.Conn
	SetDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

type daemon struct {
	root, socket string
	build        wire.Build
	started      time.Time
	service      *service.Service
	hosts        hosts

	quit     context.CancelFunc
	gone     chan struct{} // closed when the state is saved and the lock is free
	serving  sync.WaitGroup
	leaving  sync.WaitGroup // the requests that wait for gone
	active   atomic.Int64
	lastUsed atomic.Int64 // Unix nanoseconds
}

// Run serves a workspace until ctx ends or the daemon has no more to do.
// It returns at once, with no error, if another daemon serves it.
func Run(ctx context.Context, root string) error { return run(ctx, root, usualLimits()) }

func run(ctx context.Context, root string, l limits) error {
	socket, err := fspath.Socket(root)
	if err != nil {
		return err
	}
	lock, err := acquire(ctx, root, func() bool { return wire.Running(root) })
	if lock == nil {
		return err
	}
	defer lock.Close()
	logCrashes(root)
	debug.SetGCPercent(200) // a collection during a check shows in its time; monitorIdle gives the memory back

	ctx, quit := context.WithCancel(ctx)
	defer quit()
	d := &daemon{root: root, socket: socket, build: wire.ThisBuild(), started: time.Now(), quit: quit, gone: make(chan struct{})}
	d.service = service.Open(root, service.Options{StateDir: fspath.StateOf(root), Resident: true})
	listener, err := listen(socket) // only now, since a client expects an answer soon after it has connected
	if err != nil {
		return errors.Join(err, d.service.Close())
	}
	d.lastUsed.Store(time.Now().UnixNano())
	go d.monitorIdle(ctx, l)
	go fspath.Tidy()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		c, err := listener.accept()
		if ctx.Err() != nil && err != nil {
			break
		} else if err != nil { // out of descriptors, most likely
			time.Sleep(50 * time.Millisecond)
			continue
		}
		d.serving.Add(1)
		go d.serve(c)
	}
	d.service.Interrupt()
	d.serving.Wait()
	err = errors.Join(d.service.Close(), lock.Close())
	close(d.gone)
	d.leaving.Wait()
	return err
}

// acquire takes the workspace's lock. It gives up, with no lock and no error, once needless says so.
func acquire(ctx context.Context, root string, needless func() bool) (*flock.Flock, error) {
	name, err := fspath.Lock(root)
	if err != nil {
		return nil, err
	}
	lock := flock.New(name, flock.SetPermissions(0o600))
	for giveUp := time.Now().Add(lockWait); ctx.Err() == nil && time.Now().Before(giveUp); time.Sleep(5 * time.Millisecond) {
		if held, err := lock.TryLock(); err != nil {
			return nil, err
		} else if held {
			return lock, nil
		}
		if needless() {
			return nil, nil
		}
	}
	return nil, errors.New("another process keeps the workspace locked")
}

// logCrashes keeps the trace of a fatal error, since the daemon has no standard error.
func logCrashes(root string) {
	if os.MkdirAll(fspath.StateOf(root), 0o700) != nil {
		return
	}
	if f, err := os.OpenFile(service.CrashLog(fspath.StateOf(root)), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = debug.SetCrashOutput(f, debug.CrashOptions{})
		f.Close()
	}
}

// serve answers one connection. It must end d.serving.
func (d *daemon) serve(c conn) {
	d.active.Add(1)
	defer func() {
		d.lastUsed.Store(time.Now().UnixNano())
		d.active.Add(-1)
	}()
	_ = c.SetDeadline(time.Now().Add(lockWait))
	in := bufio.NewReader(io.LimitReader(c, maxRequest))
	var request wire.Request
	_, err := c.Write([]byte{'\n'})
	if err == nil {
		var line []byte
		if line, err = in.ReadBytes('\n'); err == nil {
			err = json.Unmarshal(line, &request)
		}
	}
	_ = c.SetDeadline(time.Time{})
	if retired := request.Build.Newer(d.build) && !request.Status; err == nil && (request.Stop || retired) {
		d.leave(c, wire.Reply{Retired: !request.Stop})
		return
	}
	defer d.serving.Done()
	defer c.Close()
	if request.Caller.Session != "" {
		d.hosts.called(request.Caller.Session, func() (pid int) {
			if raw, err := c.SyscallConn(); err == nil {
				_ = raw.Control(func(fd uintptr) { pid = peerOf(fd) })
			}
			return pid
		})
	}
	switch {
	case err != nil:
	case request.Protocol < wire.Protocol: // in the form of a refusal that every release reads
		const refusal = `{"Failed":true,"Text":"squiggle has been upgraded to %s; restart the session, and update any older copy"}`
		fmt.Fprintf(c, refusal+"\n", wire.Version)
	default:
		d.answer(c, in, request)
	}
}

// leave stops the daemon, and replies when it is out of a successor's way.
// The connection stays open, so that its end tells the client that the process is gone.
func (d *daemon) leave(c conn, reply wire.Reply) {
	d.leaving.Add(1)
	defer d.leaving.Done()
	d.serving.Done()
	d.quit()
	<-d.gone
	_ = json.NewEncoder(c).Encode(reply)
	heldOpen.Store(c, true)
}

// heldOpen keeps connections from being finalized before the process exits.
var heldOpen sync.Map

func (d *daemon) answer(c conn, in *bufio.Reader, request wire.Request) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	acknowledged := make(chan bool, 1)
	go func() {
		_, err := in.ReadByte()
		acknowledged <- err == nil
		cancel()
	}()
	var sending sync.Mutex
	request.Progress = func(text string) {
		sending.Lock()
		defer sending.Unlock()
		_ = c.SetWriteDeadline(time.Now().Add(lockWait))
		if json.NewEncoder(c).Encode(wire.Reply{Progress: text}) != nil {
			cancel()
		}
	}
	reply, lost := d.service.Handle(ctx, request)
	if status := reply.Daemon; status != nil {
		status.Version, status.Pid, status.Up = d.build.Version, os.Getpid(), time.Since(d.started).Round(time.Second)
	}
	// A hook that asks several workspaces acknowledges after the last.
	_ = c.SetDeadline(time.Now().Add(request.Wait + lockWait))
	if err := json.NewEncoder(c).Encode(reply); err != nil || !<-acknowledged {
		lost()
	}
}
