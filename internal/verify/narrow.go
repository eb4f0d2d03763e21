package verify

import (
	"slices"

	"squiggle/internal/verify/runners"
)

// maxNarrow is the most tests, or suites, that a command is narrowed to.
const maxNarrow = 50

// keepGoing keeps a runner from giving up at an old failure, which would hide new ones.
func keepGoing(argv []string) []string {
	runner, start := runners.Detect(argv)
	if runner == nil || runner.KeepGoing == "" || slices.Contains(argv, runner.KeepGoing) {
		return argv
	}
	return slices.Insert(slices.Clone(argv), start, runner.KeepGoing)
}

// narrow gives arguments that run the tests which failed, and perhaps more, where the runner allows it.
func (t *verification) narrow(failures []runners.Failure) []string {
	argv := t.command.Argv
	runner, start := runners.Detect(argv)
	var names, suites []string
	for _, f := range failures {
		if f.Runner != runner {
			return argv
		}
		names, suites = append(names, f.SourceName()), append(suites, f.Suite)
	}
	names, suites = slices.Compact(slices.Sorted(slices.Values(names))), slices.Compact(slices.Sorted(slices.Values(suites)))
	if runner == nil || runner.Narrow == nil || len(names) == 0 || len(suites) > maxNarrow {
		return argv
	}
	if len(names) > maxNarrow || names[0] == "" {
		names = nil
	}
	if args := runner.Narrow(argv[start:], suites, names); args != nil {
		return slices.Concat(argv[:start], args)
	}
	return argv
}
