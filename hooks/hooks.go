// Package hooks translates between a host's hook payloads and squiggle's events.
//
// Whatever goes wrong here, the agent goes on: a failure becomes one message,
// once, and never an exit status.
package hooks

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/fspath"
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
		if fault := recover(); fault != nil {
			v.fail(out, fmt.Errorf("the hook has a bug: %v", fault))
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
	if v.event.Kind == wire.SessionStart || v.event.Kind == wire.Prompt {
		fspath.Fired(v.caller.Host)
	}
}

// Describe gives a call that is about to run as the caller's hook would, for a replay. own says that the tool is one of squiggle's.
func Describe(caller wire.Caller, tool, input string, own bool) (call wire.Call) {
	p := payload{Cwd: caller.Cwd, toolUse: toolUse{Tool: tool, Input: []byte(input)}}
	if own {
		describeOwn(&call, tool, p.Input)
		return call
	}
	if a, known := adapters[caller.Host]; known {
		return a.call(&p)
	}
	return claude.call(&p)
}

// Abilities are those of the host with a name.
func Abilities(host string) wire.Abilities { return adapters[host].can }

const usage = `Usage: squiggle-hook [--host NAME]

Read one hook payload on standard input, and write one reply or nothing. The exit
status is always 0. A host runs this, once ` + "`squiggle install`" + ` has wired it.
`

// answers are for a user, who sends no payload.
var answers = map[string]string{"--help": usage, "-h": usage, "--version": "squiggle-hook version " + wire.Version + "\n"}

// wiring tells apart the settings and plugins that may each run the hook for one event.
func wiring() string {
	parts := append([]string{os.Getenv("CLAUDE_PLUGIN_ROOT"), os.Getenv("PLUGIN_ROOT")}, os.Args...)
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
		v.encode = func(reply wire.Reply) []byte { return toClaude("", reply) }
	}
	_, _ = out.Write(v.encode(v.failure(err))) // there is nobody else to tell
}
