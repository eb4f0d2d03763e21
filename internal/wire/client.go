package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"squiggle/internal/fspath"
)

// ErrNoDaemon is the error of AskRunning when no daemon serves the workspace.
var ErrNoDaemon = errors.New("no daemon is running")

// errUnheard is for a daemon that went away before it had read the request, which can safely be sent again.
var errUnheard = errors.New("the daemon went away")

// An Answer is a reply that the daemon counts as lost until Delivered is called.
type Answer struct {
	Reply
	conn conn
}

// Delivered tells the daemon that the reply has reached its reader.
func (a Answer) Delivered() {
	if a.conn != nil {
		_, _ = a.conn.Write([]byte{'\n'}) // if that fails, the daemon repeats itself
		_ = a.conn.Close()
	}
}

type conn interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
}

// Ask sends a request to the workspace's daemon, and starts one if need be.
// Where none can run, or SQUIGGLE_DAEMON is "off", a process serves just this request.
func Ask(ctx context.Context, request Request) (Answer, error) {
	if os.Getenv("SQUIGGLE_DAEMON") != "off" {
		answer, err := AskRunning(ctx, request)
		for tries := 0; tries < 2 && (errors.Is(err, ErrNoDaemon) || errors.Is(err, errUnheard) || answer.Retired); tries++ {
			answer.Delivered()
			if err = startDaemon(request.Root); err != nil {
				return askOnce(ctx, request)
			}
			answer, err = AskRunning(ctx, request)
		}
		if err == nil && answer.Retired {
			err = errors.New("an older daemon keeps coming back")
		}
		return answer, err
	}
	return askOnce(ctx, request)
}

// AskGuard gets the guard's verdict on a call, whatever state the daemon is in.
func AskGuard(ctx context.Context, request Request) (Answer, error) {
	request.GuardOnly = true
	return askOnce(ctx, request)
}

// AskInPassing is Ask that leaves no daemon behind where there was none.
func AskInPassing(ctx context.Context, request Request) (Answer, error) {
	if Running(request.Root) {
		return Ask(ctx, request)
	}
	return askOnce(ctx, request)
}

// aliveWithin is how soon a daemon that is not stuck accepts a connection.
const aliveWithin = 2 * time.Second

// AskRunning sends a request only if a daemon is there.
func AskRunning(ctx context.Context, request Request) (Answer, error) {
	c, err := connect(request.Root)
	if err != nil {
		return Answer{}, ErrNoDaemon
	}
	stop := context.AfterFunc(ctx, func() { c.Close() })
	defer stop()
	reply, err := exchange(c, request)
	if err != nil {
		c.Close()
		return Answer{}, err
	}
	return Answer{reply, c}, nil
}

func exchange(c conn, request Request) (reply Reply, err error) {
	_ = c.SetDeadline(time.Now().Add(aliveWithin))
	in := bufio.NewReader(c)
	if err = json.NewEncoder(c).Encode(request); err == nil {
		_, err = in.ReadByte()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return reply, errors.New("the daemon does not answer")
	} else if err != nil {
		return reply, errUnheard
	}
	for {
		_ = c.SetDeadline(time.Now().Add(request.patience()))
		line, err := in.ReadBytes('\n')
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return Reply{}, fmt.Errorf("the daemon gave no answer in %v", request.patience())
		} else if err != nil {
			return Reply{}, errors.New("the daemon died before it answered")
		}
		reply = Reply{}
		if string(line) == "{}\n" { // as most are; a new process is slow to prepare a decoder
			break
		}
		if err := json.Unmarshal(line, &reply); err != nil {
			return reply, err
		} else if reply.Progress == "" {
			break
		} else if request.Progress != nil {
			request.Progress(reply.Progress)
		}
	}
	if request.Stop || reply.Retired {
		_, _ = io.Copy(io.Discard, in) // the connection ends with the process
	}
	return reply, nil
}

func connect(root string) (conn, error) {
	socket, err := fspath.Socket(root)
	if err != nil {
		return nil, err
	}
	return dial(socket)
}

// Running reports whether a daemon listens for a workspace.
func Running(root string) bool {
	c, err := connect(root)
	return err == nil && c.Close() == nil
}

// child prepares a run of `squiggle daemon`. It inherits no variable but the toolchain's.
func child(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Program(), append([]string{"daemon"}, args...)...)
	cmd.Env = ToolchainEnv()
	if os.Getenv("SQUIGGLE_HOME") != "" {
		cmd.Env = append(cmd.Env, "SQUIGGLE_HOME="+fspath.State())
	}
	cmd.Dir = filepath.VolumeName(cmd.Path) + string(filepath.Separator) // so as to keep no folder in use
	return cmd
}

// startDaemon returns once a daemon listens, which may be another caller's.
func startDaemon(root string) error {
	if _, err := fspath.Socket(root); err != nil {
		return err
	}
	cmd := child(context.Background(), "run", root)
	detach(cmd) // its stdio is null: a host drops the reply of a hook whose child holds its pipes
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for giveUp := time.Now().Add(3 * aliveWithin); time.Now().Before(giveUp); time.Sleep(2 * time.Millisecond) {
		if Running(root) {
			return nil
		}
		select {
		case err := <-exited:
			if !Running(root) {
				return errors.Join(ErrNoDaemon, err)
			}
		default:
		}
	}
	return ErrNoDaemon
}

// askOnce has a child serve the request, so that no crash of it can become this process's exit status.
func askOnce(ctx context.Context, request Request) (Answer, error) {
	limit := request.patience()
	if request.Event != nil && request.Event.Kind == TurnStop {
		limit += working // tests may run, and no progress comes this way
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	input, err := json.Marshal(request)
	if err != nil {
		return Answer{}, err
	}
	var stderr strings.Builder
	cmd := child(ctx, "once")
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), &stderr, time.Second
	output, err := cmd.Output()
	if errors.Is(err, os.ErrNotExist) {
		return Answer{}, fmt.Errorf("%s is missing; install both programs in one folder", Program())
	} else if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return Answer{}, fmt.Errorf("%s failed: %w %s", filepath.Base(Program()), err, first)
	}
	var answer Answer
	err = json.Unmarshal(output, &answer.Reply)
	return answer, err
}
