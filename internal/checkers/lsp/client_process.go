package lsp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A process is a running server and the connection to it.
type process struct {
	tool     string
	pid      int
	conn     *jsonrpc2.Conn
	timeout  time.Duration
	settings map[string]string
	pushes   mailbox
	activity activity
	// listed is a spec's, and hasListed is closed once the log has matched it.
	listed    lazy.Pattern
	hasListed chan struct{}
	// pulls is set once the server has said that it takes them, be it at its start or later.
	pulls atomic.Bool
	// tokenTypes names the types of its semantic tokens.
	tokenTypes []string
	stderr     tail
	// lowered is set while it has a low priority.
	lowered bool
	// stale reports whether the sandbox that it was started in no longer fits the workspace.
	stale func() bool

	// lifetime ends when the process is being killed, with the reason as its cause.
	lifetime context.Context
	kill     context.CancelCauseFunc
	// exited is closed once the process has ended and its resources are released.
	exited chan struct{}
}

var errStopped = errors.New("the language server was stopped")

// launch starts a server. It ends with ctx, and waits at most timeout for each answer.
func launch(ctx context.Context, site lint.Site, r *spec, program lint.Program, timeout time.Duration) (*process, error) {
	p := &process{tool: r.tool, timeout: timeout, settings: r.settings, exited: make(chan struct{})}
	p.listed, p.hasListed = r.listed, make(chan struct{})
	p.pushes.expect("")
	p.lifetime, p.kill = context.WithCancelCause(ctx)
	p.stale = func() bool { return false }
	if site.View != nil {
		view := site.View()
		p.stale = func() bool { return site.View() != view }
	}
	cmd, release, err := site.Launch(p.lifetime, program)
	if err != nil {
		return nil, p.fail(err)
	}
	cmd.Stderr, cmd.WaitDelay = &p.stderr, time.Second
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err = cmp.Or(errIn, errOut); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		release()
		return nil, p.fail(fmt.Errorf("%s did not start: %w", r.tool, err))
	}
	p.pid = cmd.Process.Pid
	stream := jsonrpc2.NewBufferedStream(pipes{out, in}, jsonrpc2.VSCodeObjectCodec{})
	p.conn = jsonrpc2.NewConn(p.lifetime, stream, p, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go func() {
		_ = cmd.Wait() // Why it ended is told by whoever waits for an answer.
		_ = p.conn.Close()
		release()
		close(p.exited)
	}()
	return p, nil
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// fail kills the process, and gives the first reason that there was to do so.
func (p *process) fail(err error) error {
	p.kill(err)
	return context.Cause(p.lifetime)
}

// stop kills the process and waits for it. A server has nothing to save.
func (p *process) stop() {
	p.kill(errStopped)
	<-p.exited
}

func (p *process) alive() bool {
	select {
	case <-p.conn.DisconnectNotify():
		return false
	default:
		return p.lifetime.Err() == nil
	}
}

// exchange runs a step that waits for the server. A write cannot be
// interrupted, so a timeout or the end of ctx kills the process instead.
// After any error but the server's own refusal, the process is dead.
func (p *process) exchange(ctx context.Context, step func() error) error {
	timer := time.AfterFunc(p.timeout, func() { p.kill(fmt.Errorf("%s gave no answer in %v", p.tool, p.timeout)) })
	defer timer.Stop()
	defer context.AfterFunc(ctx, func() { p.kill(errStopped) })()
	err := step()
	if _, refused := errors.AsType[*jsonrpc2.Error](err); err == nil || refused {
		return err
	}
	if p.lifetime.Err() != nil {
		return context.Cause(p.lifetime)
	}
	p.stop()
	if last := p.stderr.String(); last != "" {
		return fmt.Errorf("%s crashed or broke the protocol: %s", p.tool, last)
	}
	return fmt.Errorf("%s crashed or broke the protocol", p.tool)
}

// call sends a request and decodes its answer. It asks again when the server says to.
func (p *process) call(ctx context.Context, method string, params, result any) error {
	return p.exchange(ctx, func() error {
		for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
			err := p.conn.Call(p.lifetime, method, params, result)
			if !isRefusal(err, codeRequestCancelled) && !isRefusal(err, codeContentModified) && !isRefusal(err, codeServerCancelled) {
				return err
			}
			time.Sleep(pause)
		}
	})
}

func (p *process) notify(ctx context.Context, method string, params any) error {
	return p.exchange(ctx, func() error { return p.conn.Notify(p.lifetime, method, params) })
}

func isRefusal(err error, code int64) bool {
	refusal, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok && refusal.Code == code
}

// Handle takes what the server sends unasked. It runs on the connection's
// reader, so it must not wait for a write.
func (p *process) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params json.RawMessage
	if request.Params != nil {
		params = *request.Params
	}
	var answer []json.RawMessage
	switch request.Method {
	case "textDocument/publishDiagnostics":
		var push publishParams
		if err := json.Unmarshal(params, &push); err != nil {
			p.kill(fmt.Errorf("%s sent malformed diagnostics", p.tool))
			return
		}
		p.pushes.deliver(push)
	case "$/progress", "experimental/serverStatus":
		p.activity.note(params)
	case "window/logMessage":
		if p.listed != nil && p.listed().Match(params) {
			p.listed = nil
			close(p.hasListed)
		}
	case "client/registerCapability":
		if bytes.Contains(params, []byte(`"textDocument/diagnostic"`)) {
			p.pulls.Store(true)
		}
	case "workspace/configuration":
		var asked configurationParams
		_ = json.Unmarshal(params, &asked) // A malformed question has no items.
		for _, item := range asked.Items {
			answer = append(answer, json.RawMessage(cmp.Or(p.settings[item.Section], "{}")))
		}
	}
	if !request.Notif {
		go func() { _ = conn.Reply(ctx, request.ID, answer) }()
	}
}

// A tail keeps the end of what a process writes to it. It is read only once the process has ended.
type tail struct{ text []byte }

func (t *tail) Write(b []byte) (int, error) {
	t.text = append(t.text, b...)
	t.text = t.text[max(len(t.text)-4096, 0):]
	return len(b), nil
}

// String gives the last line that speaks of an error, or else the last line.
func (t *tail) String() string {
	lines := strings.Split(strings.TrimSpace(string(t.text)), "\n")
	slices.Reverse(lines)
	i := slices.IndexFunc(lines, func(line string) bool { return failureWord().MatchString(line) })
	return oneLine(lines[max(i, 0)])
}

var failureWord = lazy.Regexp(`(?i)error|exception[ :.]`)
