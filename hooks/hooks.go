// Package hooks translates between a host's hook payloads and squiggle's events.
//
// Whatever goes wrong here, the agent goes on: a failure becomes one message,
// once, and never an exit status.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"squiggle/internal/place"
	"squiggle/internal/wire"
)

// maxPayload is far above the largest file that a host's tools will write.
const maxPayload = 64 << 20

// Run reads one payload and writes one reply, or nothing. args may name the
// host, as --host NAME. The caller must exit with status 0 whatever happens,
// since hosts take other statuses as orders to block the agent.
func Run(args []string, in io.Reader, out io.Writer) {
	var v visit
	defer func() {
		if fault := recover(); fault != nil {
			v.fail(out, fmt.Errorf("the hook has a bug: %v", fault))
		}
	}()
	payload, err := io.ReadAll(io.LimitReader(in, maxPayload+1))
	if len(payload) > maxPayload {
		_, _ = io.Copy(io.Discard, in) // a host that cannot finish writing reports an error
		err = fmt.Errorf("a hook payload is over the limit of %d MiB", maxPayload>>20)
	}
	if os.Getenv("SQUIGGLE_OFF") == "1" {
		return
	}
	if err == nil {
		v, err = parse(args, payload)
	}
	if err == nil && v.event.Kind != "" {
		err = v.answer(out)
	}
	if err != nil {
		v.fail(out, err)
	}
}

// A visit is one run of a hook, in no host's terms.
type visit struct {
	event  wire.Event
	caller wire.Caller
	// announce is set when the event comes before a call of one of our MCP tools.
	announce bool
	// encode gives the host's form of a reply. It is nil until the payload is understood.
	encode func(wire.Reply) []byte
}

func parse(args []string, payload []byte) (visit, error) {
	var host string
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, "--host="); ok {
			host = value
		} else if arg == "--host" && i+1 < len(args) {
			host = args[i+1]
		}
	}
	if host != "" && host != "claude" {
		return visit{}, fmt.Errorf("the host %q is not supported; the only one is claude", host)
	}
	return parseClaude(payload, host == "")
}

// answer sends the event to each workspace that it concerns, and merges their replies.
func (v *visit) answer(out io.Writer) error {
	project := wire.Project()
	v.caller.Cwd = place.Real(v.caller.Cwd)
	home := place.Root(v.caller.Cwd, project)
	v.resolvePaths(home)
	roots := v.workspaces(home, project)

	answers, errs := make([]wire.Answer, len(roots)), make([]error, len(roots))
	ask := func(i int) {
		request := wire.NewRequest(roots[i])
		c := &request.Caller
		c.Session, c.Agent, c.Cwd, c.Mode, c.Hooked = v.caller.Session, v.caller.Agent, v.caller.Cwd, v.caller.Mode, true
		request.Event = &v.event
		if v.event.Kind == wire.SessionEnd && !wire.Running(roots[i]) && os.Getenv("SQUIGGLE_DAEMON") != "off" {
			return // not worth starting one; the session's claims lapse
		}
		if answers[i], errs[i] = wire.Ask(context.Background(), request); answers[i].Failed {
			errs[i], answers[i].Reply = errors.New(answers[i].Text), wire.Reply{}
		}
	}
	var others sync.WaitGroup
	for i := 1; i < len(roots); i++ {
		others.Go(func() { ask(i) })
	}
	ask(0)
	others.Wait()

	reply := wire.Reply{Allow: answers[0].Allow && roots[0] == home}
	for _, a := range answers {
		reply.Text, reply.Person, reply.Hold = join(reply.Text, a.Text), join(reply.Person, a.Person), reply.Hold || a.Hold
	}
	if v.announce {
		reply.Allow = v.announceCall(reply.Allow) && reply.Allow
	}
	if err := errors.Join(errs...); err != nil {
		failure := v.failure(err)
		reply.Text, reply.Person = join(reply.Text, failure.Text), join(reply.Person, failure.Person)
	}
	if _, err := out.Write(v.encode(reply)); err == nil {
		for _, a := range answers {
			a.Delivered()
		}
	}
	return nil
}

// resolvePaths makes the calls' paths absolute. Our tools' are relative to the workspace, and the host's to the agent.
func (v *visit) resolvePaths(home string) {
	for i := range v.event.Calls {
		call, base := &v.event.Calls[i], v.caller.Cwd
		if v.announce || call.Own {
			base = home
		}
		for j, path := range call.Paths {
			if !filepath.IsAbs(path) {
				call.Paths[j] = filepath.Join(base, path)
			}
		}
		if call.Missed != nil && len(call.Paths) > 0 {
			call.Missed.Path = call.Paths[0]
		}
	}
}

// workspaces gives those that the event concerns, the agent's own first. An event
// that ends something goes to all in which the session has worked.
func (v *visit) workspaces(home, project string) []string {
	roots := []string{home}
	for _, call := range v.event.Calls {
		for _, path := range call.Paths {
			if call.Reach != wire.NamedFiles {
				continue
			}
			if root, ok := place.Holding(filepath.Dir(place.Real(path)), project); ok && !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	all := place.Visit(v.caller.Session, project, roots)
	switch v.event.Kind {
	case wire.SessionStart, wire.BeforeCall:
		return roots
	case wire.AfterCall: // a command may have moved the agent out of the workspace where it began
		if !slices.ContainsFunc(v.event.Calls, func(c wire.Call) bool { return c.Reach == wire.AnyFiles }) {
			return roots
		}
	case wire.SessionEnd:
		place.Leave(v.caller.Session)
	}
	for _, root := range all {
		if !slices.Contains(roots, root) && (v.event.Kind == wire.TurnStop || wire.Running(root)) {
			roots = append(roots, root)
		}
	}
	return roots
}

// announceCall tells the MCP server whose call is coming, and from where. It reports whether that worked.
func (v *visit) announceCall(approved bool) bool {
	caller := v.caller
	caller.Call, caller.Hooked, caller.Approved = v.event.Calls[0].ID, true, approved
	record, err := json.Marshal(caller)
	return err == nil && place.PutCall(caller.Call, record) == nil
}

// failure words an error of ours, unless the session has heard it already.
func (v *visit) failure(err error) (reply wire.Reply) {
	scope := v.caller.Session
	if scope == "" {
		scope = strconv.Itoa(time.Now().YearDay())
	}
	text := "squiggle: not checked: " + strings.ReplaceAll(err.Error(), "\n", "; ")
	if place.FirstTime("person" + scope + text) {
		reply.Person = text
	}
	// The model hears of it where it would take silence for a clean result.
	if (v.event.Kind == wire.AfterCall || v.event.Kind == wire.AfterBatch) && place.FirstTime("model"+scope+text) {
		reply.Text = text + "\nhelp: run the compiler yourself before you finish"
	}
	return reply
}

func (v *visit) fail(out io.Writer, err error) {
	if v.encode == nil {
		v.encode = func(reply wire.Reply) []byte { return encodeClaude("", reply) }
	}
	_, _ = out.Write(v.encode(v.failure(err))) // there is nobody else to tell
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
}
