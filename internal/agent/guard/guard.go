// Package guard judges what an agent is about to do by what it would lose.
//
// A command is parsed and followed, never run. What it would remove or overwrite
// is then looked up in the repository, so the same words can be harmless on one
// tree and held on another. The guard is a seat belt against accidents, and no
// defence against a hostile model.
package guard

import (
	"context"
	"fmt"
	"os"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/message"
	"squiggle/internal/shell"
)

// A Decision is what the host should do with a call.
type Decision string

const (
	Silent Decision = ""     // leave it to the host's own permissions
	Ask    Decision = "ask"  // the user decides
	Deny   Decision = "deny" // it may not run
)

// A Verdict is a decision with its reasons, each of which has the safe route as its help.
type Verdict struct {
	Decision Decision
	Reason   message.List
}

// A finding is one reason to hold a call.
type finding struct {
	decision   Decision
	text, help string
}

// denial is the finding for an error of the policy.
func denial(err error) finding {
	m := message.From(err)
	return finding{Deny, m.Text, m.Help}
}

// A Judgement is the verdict on a command, with the files to keep if it runs.
type Judgement struct {
	Verdict
	AtRisk []AtRisk
}

// A Scope says where a call is made. All paths are absolute.
type Scope struct {
	Root, Cwd, Home string
	Env             []string       // NAME=value; a variable that is not here is unknown, not empty
	Policy          *access.Policy // nil means the defaults
	Rules           []Rule
	RulesOff        []string // the IDs of default rules
	// Own reports whether all that is uncommitted in a file, named from Root with slashes, is this
	// agent's work. It may discard that, since undo can bring it back.
	Own func(rel string) bool
	// InGit reports whether git is known to have a file's present content. Without it, no file is listed as at risk.
	// Both functions may be nil, and are called from another goroutine.
	InGit func(rel string) bool
}

// The lookups get less time than the verdict, so that they can say what they could not find out.
const (
	lookupTime  = 1700 * time.Millisecond
	verdictTime = 1950 * time.Millisecond
)

// Command judges a shell command, within two seconds whatever it is.
func Command(ctx context.Context, s Scope, line *shell.Line) Judgement {
	return inTime(ctx, func(ctx context.Context) Judgement { return verdict(ctx, s, line) })
}

func inTime(ctx context.Context, decide func(context.Context) Judgement) Judgement {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	done := make(chan Judgement, 1)
	go func() {
		defer func() {
			if p := recover(); p != nil {
				done <- Judgement{Verdict: summary(unjudged(fmt.Errorf("the guard failed: %v", p)))}
			}
		}()
		done <- decide(ctx)
	}()
	select {
	case v := <-done:
		return v
	case <-time.After(verdictTime): // a file system that hangs heeds no context
		return Judgement{Verdict: summary(unjudged(context.DeadlineExceeded))}
	}
}

// verdict follows a line once without looking up what git or find would print,
// and again with that only if it decides what is touched.
func verdict(ctx context.Context, s Scope, line *shell.Line) Judgement {
	j := newJudge(ctx, s)
	j.follow(line)
	if j.skippedOutput && j.wantsDepth {
		j = newJudge(ctx, s)
		j.deep = true
		j.follow(line)
	}
	return j.conclude()
}

// File judges a call of the host's own tools on an absolute path.
func File(s Scope, path string, write bool) Verdict {
	p := newPlaces(s)
	m := p.policy.Marks(path)
	_, err := os.Stat(path)
	switch {
	case write && m.Protect != nil:
		return summary(denial(m.Protect))
	case m.Secret != nil && err == nil: // an edit shows the text around it
		return summary(denial(m.Secret))
	case write && p.isSettings(m, path):
		return summary(changesSettings("this", p.show(path)))
	}
	return Verdict{}
}
