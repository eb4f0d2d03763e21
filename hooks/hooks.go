// Package hooks translates between a host's hook payloads and squiggle's events.
//
// Whatever goes wrong here, the agent goes on: a failure becomes one message,
// once, and never an exit status.
package hooks

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// Run reads one payload and writes one reply, or nothing. args may name the
// host, as --host NAME. The caller must exit with status 0 whatever happens,
// since hosts take other statuses as orders to block the agent.
func Run(args []string, in io.Reader, out io.Writer) {
	if len(args) == 1 && answers[args[0]] != "" {
		_, _ = io.WriteString(out, answers[args[0]])
		return
	}
	var v visit
	defer func() {
		if err := bug(recover()); err != nil {
			v.fail(out, err)
		}
	}()
	data, err := readPayload(in)
	if os.Getenv("SQUIGGLE_OFF") == "1" {
		return
	}
	if err == nil {
		v, err = parse(args, data)
	}
	if err != nil {
		v.fail(out, err)
	} else if v.mend != nil {
		v.answerMend(out)
	} else if v.event.Kind != "" {
		v.event.Digest, v.event.Wiring = digest(data), wiring()
		v.answer(out)
	}
	// A plugin may get its programs only in the middle of its first turn.
	if v.event.Kind == wire.SessionStart || v.event.Kind == wire.Prompt || v.event.Kind == wire.TurnStop {
		fspath.Fired(v.caller.Host)
	}
}

// bug gives the error for what recover returned, or nil.
func bug(fault any) error {
	if fault == nil {
		return nil
	}
	return fmt.Errorf("the hook has a bug: %v", fault)
}

const usage = `Usage: squiggle-hook [--host NAME]

Read one hook payload on standard input, and write one reply or nothing. The exit
status is always 0. A host runs this, once ` + "`squiggle install`" + ` has wired it.
`

// answers are for a user, who sends no payload.
var answers = map[string]string{"--help": usage, "-h": usage, "--version": "squiggle-hook version " + wire.Version + "\n"}

// wiring tells apart the settings and plugins that may each run the hook for one event.
func wiring() string {
	parts := slices.Clone(os.Args)
	for _, h := range host.All {
		parts = append(parts, os.Getenv(h.Plugin.Root))
	}
	return digest([]byte(strings.Join(parts, "\x00")))
}

// A visit is one run of a hook, in no host's terms.
type visit struct {
	event  wire.Event
	caller wire.Caller
	// announce, before a call of one of our MCP tools, is the key by which the server will look for its caller.
	announce string
	// compacted is set if the host has summarised the conversation since the last event, and has no event for that.
	compacted bool
	// mend is set, in place of an event, to an edit that the host could not place.
	mend *wire.Replacement
	// encode gives the host's form of a reply. It is nil until the payload is understood.
	encode func(wire.Reply) []byte
}

// failure words an error of ours, unless the session has heard it already.
func (v *visit) failure(err error) (reply wire.Reply) {
	scope := v.caller.Session
	if scope == "" {
		scope = strconv.Itoa(time.Now().YearDay())
	}
	m := message.Message{Code: message.NotChecked, Text: "not checked: " + strings.ReplaceAll(err.Error(), "\n", "; ")}
	if fspath.FirstTime("user" + scope + m.Text) {
		reply.User = message.List{m}
	}
	// The model hears of it where it would take silence for a clean result.
	if (v.event.Kind == wire.AfterCall || v.event.Kind == wire.AfterBatch) && fspath.FirstTime("model"+scope+m.Text) {
		reply.Model = message.List{m.WithHelp("run the compiler yourself before you finish")}
	}
	return reply
}

func (v *visit) fail(out io.Writer, err error) {
	if v.encode == nil {
		v.encode = func(reply wire.Reply) []byte { return toNested(new(payload), reply) }
	}
	_, _ = out.Write(v.encode(v.failure(err))) // there is nobody else to tell
}

// answerMend writes the texts with which the edit will apply, or nothing, which is also what any failure comes to.
func (v *visit) answerMend(out io.Writer) {
	root := v.locate()
	v.mend.Path = absolute(v.caller.Cwd, v.mend.Path)
	if holder, ok := fspath.Holding(filepath.Dir(fspath.Real(v.mend.Path)), v.caller.Project); ok {
		root = holder
	}
	request := v.request(root)
	request.Mend = v.mend
	answer, err := wire.Ask(context.Background(), request)
	defer answer.Delivered()
	if err != nil || answer.Mended == nil {
		return
	}
	_, _ = out.Write(marshal(struct { // unheard, the edit stays a miss
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
		Told string `json:"told"`
	}{answer.Mended.Old, answer.Mended.New, answer.Output()}))
}
