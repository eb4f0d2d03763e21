package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"squiggle/internal/verify/outcome"
	"squiggle/internal/words"
)

// quick is the longest that a whole command may take and still be run a fourth time to confirm a verdict.
const quick = 20 * time.Second

// A verdict sorts the failures of a first run.
type verdict struct {
	fresh, old, flaky, unknown []outcome.Failure
	why                        string // the first reason for an unknown
	passed                     bool
}

func (v *verdict) doubt(why string, failures ...outcome.Failure) {
	if len(failures) > 0 {
		v.unknown, v.why = append(v.unknown, failures...), cmp.Or(v.why, why)
	}
}

// judge runs the command, and then as little more as will sort its failures.
func (t *trial) judge(ctx context.Context) (Result, error) {
	first, err := t.runHere(ctx, t.command.Argv)
	if errors.Is(err, errLate) && t.endedSoonBefore(ctx) {
		t.progress("running it again")
		if first, err = t.runHere(ctx, t.command.Argv); errors.Is(err, errLate) {
			return Result{New: []Failure{{Message: err.Error() + ", twice; before the changes it took under a quarter of that"}}}, nil
		}
	}
	if err != nil || first.passed {
		return Result{Passed: err == nil}, err
	}
	var v verdict
	open := first.Failures
	if t.before != nil {
		open = t.dropKnown(&v, open)
	}
	// A criterion such as a grep says the same twice.
	if len(open) > 0 && (t.before != nil || open[0].Runner != nil) {
		if open, err = t.retry(ctx, &v, open); err != nil {
			return Result{}, fmt.Errorf("it failed, and when run again %w", err)
		}
	}
	if t.before == nil {
		for _, f := range open {
			t.blame(&v, f)
		}
	} else {
		t.compare(ctx, &v, open, first)
	}
	result := t.result(v)
	for _, f := range slices.Concat(v.old, v.flaky) {
		if f.Runner != nil && f.Runner.Halted != nil && f.Runner.Halted(f, first.Finished[f.Unit], t.command.Argv) {
			result.Halted = f.Name()
		}
	}
	return result, nil
}

// endedSoonBefore tells a hang that the changes brought from a command that is just slow.
func (t *trial) endedSoonBefore(ctx context.Context) bool {
	if t.before == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, t.command.Timeout/4)
	defer cancel()
	base, err := t.baseline(ctx, t.withoutNewFiles(t.command.Argv))
	return err == nil && base.passed && base.took < t.command.Timeout/4
}

// dropKnown sets aside what a remembered run of the earlier tree shows to be old.
func (t *trial) dropKnown(v *verdict, failures []outcome.Failure) []outcome.Failure {
	known := t.baselines.about(t.baselineKey())
	return slices.DeleteFunc(slices.Clone(failures), func(f outcome.Failure) bool {
		old := f.Test != "" && slices.ContainsFunc(known, func(base *run) bool {
			prior, ok := base.failure(f.ID)
			return ok && sameMessage(prior, f)
		})
		if old {
			v.old = append(v.old, f)
		}
		return old
	})
}

// retry gives the failures that come again.
func (t *trial) retry(ctx context.Context, v *verdict, failures []outcome.Failure) (again []outcome.Failure, err error) {
	t.progress("running what failed again")
	second, err := t.runHere(ctx, t.narrow(failures))
	if err != nil {
		return nil, err
	}
	v.passed = second.passed && len(v.old) == 0
	for _, f := range failures {
		if _, failed := second.failure(f.ID); !failed && second.reached(f) {
			v.flaky = append(v.flaky, f)
		} else {
			again = append(again, f)
		}
	}
	return again, nil
}

// blame calls a failure new that no earlier tree can speak to, unless the place where it ran may be the cause.
func (t *trial) blame(v *verdict, f outcome.Failure) {
	switch missing := noProgram.FindStringSubmatch(f.Message); {
	case t.refused(f) || t.unserved(f):
		v.doubt(t.refusal(f), f)
	case missing != nil && f.Test == "":
		v.doubt(missing[1]+" is not installed", f)
	default:
		v.fresh = append(v.fresh, f)
	}
}

// compare sorts failures by what the earlier tree does.
func (t *trial) compare(ctx context.Context, v *verdict, failures []outcome.Failure, first *run) {
	var asked []outcome.Failure
	for _, f := range failures {
		if t.isNewTest(f) {
			t.blame(v, f)
		} else {
			asked = append(asked, f)
		}
	}
	if len(asked) == 0 {
		return
	}
	priors, err := t.priors(ctx, asked, first)
	if err != nil {
		v.doubt("in the tree before the changes "+err.Error(), asked...)
		return
	}
	var unsure []outcome.Failure
	for _, f := range asked {
		switch p := priors[f.ID]; {
		case t.refused(f) && (p.failure == nil || f.Test == ""):
			v.doubt(t.refusal(f), f)
		case p.failure != nil && f.Runner == nil && t.callsRunner():
			v.doubt("no test failed by name, now or before the changes: "+clip(f.Message, maxMessage), f)
		case p.doubt != "":
			v.doubt(p.doubt, f)
		case p.failure != nil && sameMessage(*p.failure, f):
			v.old = append(v.old, f)
		default:
			unsure = append(unsure, f)
		}
	}
	t.control(ctx, v, unsure, priors, first.took)
}

func (t *trial) callsRunner() bool {
	runner, _ := outcome.Detect(t.command.Argv)
	return runner != nil
}

// control runs the present tree in the scratch copy too. Where it does not fail there as it
// does in the workspace, the copy is no fair stand-in, and what the earlier tree did there proves nothing.
func (t *trial) control(ctx context.Context, v *verdict, failures []outcome.Failure, priors map[outcome.ID]prior, took time.Duration) {
	if len(failures) == 0 {
		return
	}
	var control *run
	argv := t.narrow(failures)
	if took < quick || !slices.Equal(argv, t.command.Argv) || slices.ContainsFunc(failures, func(f outcome.Failure) bool { return priors[f.ID].failure != nil }) {
		t.progress("confirming in a scratch copy")
		control, _ = t.runCopy(ctx, t.present, argv) // without it, the comparison stands
	}
	for _, f := range failures {
		switch before := priors[f.ID].failure; {
		case control != nil && !control.agrees(f, before):
			v.doubt("it behaves differently in a scratch copy, so the tree before the changes cannot be tried", f)
		case before != nil:
			v.old = append(v.old, f)
		default:
			v.fresh = append(v.fresh, f)
		}
	}
}

// agrees reports whether a run in the copy fails as f did, and not merely as the earlier tree did there.
func (r *run) agrees(f outcome.Failure, before *outcome.Failure) bool {
	there, failed := r.failure(f.ID)
	return failed && (before == nil || !sameMessage(there, *before))
}

func (t *trial) result(v verdict) Result {
	names := func(failures []outcome.Failure) (names []string) {
		for _, f := range failures {
			names = append(names, cmp.Or(f.Name(), t.command.Name))
		}
		return names
	}
	r := Result{New: t.places.describe(v.fresh), Old: names(v.old), Flaky: names(v.flaky), Unknown: names(v.unknown), Passed: v.passed}
	if i := slices.IndexFunc(v.old, func(f outcome.Failure) bool { return t.refused(f) || t.unserved(f) }); i >= 0 {
		r.Hindered = fmt.Sprintf("%s failed before the changes too, but %s", r.Old[i], t.refusal(v.old[i]))
	}
	if len(r.New) == 0 && len(r.Unknown) > 0 {
		r.Unchecked = fmt.Sprintf("%s failed, but %s", words.Some(r.Unknown, 3), v.why)
	}
	return r
}
