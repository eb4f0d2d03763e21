package observe

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
	"squiggle/internal/verify"
	"squiggle/internal/verify/runners"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// Tests enters in the ledger what an agent's own runs of tests have shown, for the gate to use.
type Tests struct{ noop }

// Observe implements Observer.
func (Tests) Observe(r *request.Request, now *workspace.Snapshot) {
	if r.Released {
		r.Agent.UpdateTests(func(t *ledger.Tests) {
			t.Retain(func(f *ledger.FailingTest) bool {
				f.Excused = f.Excused || f.Told
				return !f.Told || !f.Held
			})
		})
	}
	if r.Settings.NoTests || r.Kind != wire.BeforeCall && r.Kind != wire.AfterCall {
		return
	}
	for _, call := range r.Calls {
		in, ok := invocationOf(r, call)
		switch {
		case !ok || call.Background:
		case r.Kind == wire.BeforeCall:
			started := ledger.Digest(call.ID, ledger.Stamp(now))
			r.Agent.UpdateTests(func(t *ledger.Tests) { t.Started = started })
		default:
			enterRun(r, now, call, verify.Sight(now, in, call.Output))
		}
	}
}

var setsVariable = lazy.Regexp(`(?:^|\s)([A-Z][A-Z\d_]*)=`)

// invocationOf finds the command of a line that runs tests in the workspace.
func invocationOf(r *request.Request, call request.Call) (in runners.Invocation, found bool) {
	cutsOutput := func(c *shell.Command) bool {
		return shell.Among(c.Args[0], "head grep rg sed awk cut sort wc") || c.ToFile
	}
	for _, c := range call.Line.Commands {
		next, ok := runners.Invoke(c.Args)
		if !ok || found && next.Runner == "" {
			continue
		}
		dir := strings.Replace(c.Dir, shell.Unknown, cmp.Or(call.Dir, r.Caller.Cwd), 1)
		if next.Dir, ok = r.Rel(fspath.Real(filepath.Clean(dir))); !ok {
			continue
		}
		if in.Runner != "" { // the output is that of several
			next.Partial, next.Filter, next.Operands = true, "", nil
		}
		in, found = next, true
	}
	for _, m := range setsVariable().FindAllStringSubmatch(call.Command, -1) {
		if !shell.Among(m[1], "CI RUST_BACKTRACE NO_COLOR DEBUG") {
			in.Needs = append(in.Needs, m[1])
		}
	}
	in.Partial = in.Partial || slices.ContainsFunc(call.Line.Commands, cutsOutput)
	return in, found
}

func enterRun(r *request.Request, now *workspace.Snapshot, call request.Call, s verify.Sighting) {
	stamp, succeeded := ledger.Stamp(now), !call.Failed && !call.Line.HidesStatus()
	stashed, _ := call.Line.Stash()
	old := len(s.Failed) > 0 && (stashed || unchanged(r, now))
	var failing []ledger.FailingTest
	for _, test := range s.Failed {
		f := ledger.NewFailingTest(now, test)
		f.Stamp, f.Needs, f.Excused = stamp, s.Needs, old
		failing = append(failing, f)
	}
	r.Agent.UpdateTests(func(t *ledger.Tests) {
		t.Retain(func(f *ledger.FailingTest) bool {
			if slices.ContainsFunc(s.Failed, func(test verify.Test) bool { return test.Test == f.Test.Test }) {
				f.Stamp, f.Excused = stamp, f.Excused || old
			}
			return f.Command != "" || stashed || !s.Clears(f.Test, f.Needs, succeeded)
		})
		for _, f := range failing {
			t.Add(f)
		}
		if t.PassedOn != stamp || call.Failed || len(failing) > 0 {
			t.Passes, t.PassedOn = nil, stamp
		}
		const kept = 20
		if s.Clean && !s.Partial && !call.Failed && !stashed && t.Started == ledger.Digest(call.ID, stamp) {
			t.Passes = append(t.Passes[max(0, len(t.Passes)-kept):], s.Invocation)
		}
	})
}

// unchanged reports whether the tree has none of the session's untested changes.
func unchanged(r *request.Request, now *workspace.Snapshot) bool {
	earlier, _ := r.Agent.Unverified()
	for path, f := range earlier {
		if ledger.SumOf(f) != ledger.SumOf(now.File(path)) {
			return false
		}
	}
	return true
}
