package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/verify/runners"
	"squiggle/internal/words"
)

// quick is the longest that a whole command may take and still be run a fourth time to confirm a verdict.
const quick = 20 * time.Second

// A verdict sorts the failures of a first run.
type verdict struct {
	introduced, old, flaky, unknown []runners.Failure
	why                             string // the first reason for an unknown
	passed                          bool
}

func (v *verdict) markUnknown(why string, failures ...runners.Failure) {
	if len(failures) > 0 {
		v.unknown, v.why = append(v.unknown, failures...), cmp.Or(v.why, why)
	}
}

// classify runs the command, and then only what it takes to tell which failures are new.
func (t *verification) classify(ctx context.Context) (Result, error) {
	first, err := t.runHere(ctx, t.command.Argv)
	if took, soon := t.endedSoonBefore(ctx, err); soon {
		t.progress("running it again")
		if t.command.Unasked { // now that all is built, there is no need to wait as long
			t.command.Timeout = min(t.command.Timeout, (15*time.Second + 4*took).Round(time.Second))
		}
		if first, err = t.runHere(ctx, t.command.Argv); errors.Is(err, errTimeout) {
			return Result{New: []Failure{{Message: err.Error() + ", twice; before the changes it took under a quarter of that"}}}, nil
		}
	}
	if err != nil {
		return Result{}, err
	}
	t.first = first
	if first.passed {
		return t.result(verdict{passed: true}), nil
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
			t.markNew(&v, f)
		}
	} else {
		t.compare(ctx, &v, open, first)
	}
	t.doubtUpgraded(&v)
	if t.command.Unasked {
		t.excuseStrangers(&v)
	}
	result := t.result(v)
	for _, f := range slices.Concat(v.old, v.flaky) {
		if f.Runner != nil && (first.Abandoned || f.Runner.Halted != nil && f.Runner.Halted(f, first.Finished[f.Unit], t.command.Argv)) {
			result.Halted = f.Name()
		}
	}
	return result, nil
}

// endedSoonBefore tells a hang that the changes brought from a command that is just slow.
func (t *verification) endedSoonBefore(ctx context.Context, now error) (took time.Duration, soon bool) {
	if t.before == nil || !errors.Is(now, errTimeout) || t.stillBuilding {
		return 0, false
	}
	ctx, cancel := context.WithTimeout(ctx, t.command.Timeout/4)
	defer cancel()
	base, err := t.baseline(ctx, t.withoutNewFiles(t.command.Argv))
	t.stillBuilding = false
	if err != nil {
		return 0, false
	}
	// The changes may have brought the first tests, or the slow ones.
	newTests := slices.ContainsFunc(t.changed, func(name string) bool { return t.command.Unasked && lang.Of(name).IsTest(name) })
	return base.took, base.passed && base.took < t.command.Timeout/4 && !newTests
}

// dropKnown sets aside what a remembered run of the earlier tree shows to be old.
func (t *verification) dropKnown(v *verdict, failures []runners.Failure) []runners.Failure {
	known := t.baselines.about(t.baselineKey())
	return slices.DeleteFunc(slices.Clone(failures), func(f runners.Failure) bool {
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
func (t *verification) retry(ctx context.Context, v *verdict, failures []runners.Failure) (again []runners.Failure, err error) {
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

// markNew calls a failure new that no earlier tree can explain, unless the place where it ran may be the cause.
func (t *verification) markNew(v *verdict, f runners.Failure) {
	switch missing := noProgram().FindStringSubmatch(f.Message); {
	case t.refused(f) || t.needsService(f):
		v.markUnknown(t.refusal(f), f)
	case missing != nil && f.Test == "":
		v.markUnknown(missing[1]+" is not installed", f)
	default:
		v.introduced = append(v.introduced, f)
	}
}

// compare sorts failures by what the earlier tree does.
func (t *verification) compare(ctx context.Context, v *verdict, failures []runners.Failure, first *run) {
	var asked []runners.Failure
	for _, f := range failures {
		if t.isNewTest(f) {
			t.markNew(v, f)
		} else {
			asked = append(asked, f)
		}
	}
	if len(asked) == 0 {
		return
	}
	priors, err := t.priors(ctx, asked, first)
	if err != nil {
		v.markUnknown("in the tree before the changes "+err.Error(), asked...)
		return
	}
	var unsure []runners.Failure
	for _, f := range asked {
		switch p := priors[f.ID]; {
		case t.refused(f) && (p.failure == nil || f.Test == ""):
			v.markUnknown(t.refusal(f), f)
		case p.failure != nil && f.Runner == nil && t.callsRunner():
			v.markUnknown("no test failed by name, now or before the changes: "+words.Clip(f.Message, maxMessage), f)
		case p.doubt != "":
			v.markUnknown(p.doubt, f)
		case p.failure != nil && sameMessage(*p.failure, f):
			v.old = append(v.old, f)
		default:
			unsure = append(unsure, f)
		}
	}
	t.control(ctx, v, unsure, priors, first.took)
}

func (t *verification) callsRunner() bool {
	runner, _ := runners.Detect(t.command.Argv)
	return runner != nil || t.command.Finder != ""
}

// control runs the present tree in the scratch copy too. Where it does not fail there as it
// does in the workspace, the copy is no fair stand-in, and what the earlier tree did there proves nothing.
func (t *verification) control(ctx context.Context, v *verdict, failures []runners.Failure,
	priors map[runners.ID]prior, took time.Duration) {
	if len(failures) == 0 {
		return
	}
	var control *run
	argv := t.narrow(failures)
	failedBefore := func(f runners.Failure) bool { return priors[f.ID].failure != nil }
	worthIt := took < quick || !slices.Equal(argv, t.command.Argv) || slices.ContainsFunc(failures, failedBefore)
	if worthIt && !t.command.Unasked { // which has run in the copy all along
		t.progress("confirming in a scratch copy")
		control, _ = t.runCopy(ctx, t.present, argv) // without it, the comparison stands
	}
	for _, f := range failures {
		switch before := priors[f.ID].failure; {
		case control != nil && !control.agrees(f, before):
			v.markUnknown("it behaves differently in a scratch copy, so the tree before the changes cannot be tried", f)
		case before != nil:
			v.old = append(v.old, f)
		default:
			v.introduced = append(v.introduced, f)
		}
	}
}

// agrees reports whether a run in the copy fails as f did, and not merely as the earlier tree did there.
func (r *run) agrees(f runners.Failure, before *runners.Failure) bool {
	there, failed := r.failure(f.ID)
	return failed && (before == nil || !sameMessage(there, *before))
}

func (t *verification) result(v verdict) Result {
	names := func(failures []runners.Failure) (names []string) {
		for _, f := range failures {
			names = append(names, cmp.Or(f.Name(), t.command.Name))
		}
		return names
	}
	r := Result{New: t.places.describe(v.introduced), Old: names(v.old), Flaky: names(v.flaky), Unknown: names(v.unknown), Passed: v.passed}
	if i := slices.IndexFunc(v.old, func(f runners.Failure) bool { return t.refused(f) || t.needsService(f) }); i >= 0 {
		r.Hindered = fmt.Sprintf("%s failed before the changes too, but %s", r.Old[i], t.refusal(v.old[i]))
	}
	if len(r.New) == 0 && len(r.Unknown) > 0 {
		r.Unchecked = fmt.Sprintf("%s failed, but %s", words.Some(r.Unknown, 3), v.why)
	}
	r.first, r.Ran, r.Tested, r.Tests = t.first.Report, t.first.Ran, t.first.Tested(), t.follow(v.introduced, t.first.Ran)
	if len(r.New) == 0 && r.Unchecked == "" {
		t.discount(&r, v.old)
	}
	return r
}

// discount keeps a run that tested nothing from counting as a pass, and notes the suites that did not load.
func (t *verification) discount(r *Result, old []runners.Failure) {
	unloaded := slices.IndexFunc(old, func(f runners.Failure) bool { return f.Runner != nil && f.Test == "" })
	cause := func(f runners.Failure) string { return words.Clip(f.Name()+": "+f.Message, maxMessage) }
	switch {
	case unloaded >= 0 && !r.Tested:
		r.Unchecked = "no test ran, as before the changes: " + cause(old[unloaded])
	case t.first.Empty():
		r.Unchecked, r.Passed, r.Unaffected = "no test ran", false, r.Passed && t.command.Related && len(t.first.Finished) == 0
	case t.command.Finder != "" && len(old) > 0 && !t.first.AnyPassed() && !r.Passed:
		r.Unchecked = "no test passes, as before the changes: " + cause(old[0])
	case unloaded >= 0 && r.Hindered == "":
		r.Hindered = "some tests do not load, as before the changes: " + cause(old[unloaded])
	}
}

// These match what systems say when the sandbox is in the way, and not a project's own "permission denied".
var (
	noWrite = lazy.Regexp(`(?i)read-only file system|\bE(?:ROFS|ACCES|PERM)\b|\[Errno (?:1|13|30)\]|` +
		`(?:os error|Os \{ code:) (?:1|13|30)\b|(?:/\S*|bind|connect|socket): (?:permission denied|operation not permitted)`)
	noNetwork = lazy.Regexp(`(?i)network is unreachable|\b(?:ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|in name resolution|` +
		`nodename nor servname|could not resolve host|dial (?:tcp|udp):? lookup|attempting to make an HTTP request|--offline|Got socket error`)
	noService = lazy.Regexp(`(?i)connection refused|ECONNREFUSED|fetch failed|Max retries exceeded`)
)

// noProgram matches a shell that cannot find a program by its bare name.
var noProgram = lazy.Regexp(`sh: (?:(?:line )?\d+: )?([\w.+-]+): (?:command )?not found$`)

// refused reports whether a failure reads as the sandbox's doing.
func (t *verification) refused(f runners.Failure) bool {
	return noWrite().MatchString(f.Message) || !t.command.Network && noNetwork().MatchString(f.Message)
}

// needsService reports whether a test may have wanted a service outside the sandbox, such as a database.
func (t *verification) needsService(f runners.Failure) bool {
	return !t.command.Network && noService().MatchString(f.Message)
}

func (t *verification) refusal(f runners.Failure) string {
	if noWrite().MatchString(f.Message) {
		return "the sandbox may be the cause: it refused a write or a socket"
	}
	return "the sandbox may be the cause: it has no network unless a [[verify]] sets network = true"
}
