package verify

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/verify/runners"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A prior is what the earlier tree says of a test that fails now. If it is zero, the test did not fail.
type prior struct {
	failure *runners.Failure
	doubt   string
}

// priors asks the earlier tree about some of a run's failures.
func (t *verification) priors(ctx context.Context, failures []runners.Failure, now *run) (map[runners.ID]prior, error) {
	priors := map[runners.ID]prior{}
	for range 2 { // the second gets past an old crash
		argv := t.narrow(failures)
		mayHaveMoved := func(f runners.Failure) bool { return t.inNewSuite(f) || t.arrived(f) || t.renamed(f) }
		if slices.ContainsFunc(failures, mayHaveMoved) {
			argv = t.command.Argv
		}
		base, err := t.baseline(ctx, t.withoutNewFiles(argv), failures...)
		if err != nil {
			return nil, err
		}
		var unreached []runners.Failure
		for _, f := range failures {
			switch earlier, failed := t.counterpart(base, f, now); {
			case f.Runner == nil && len(now.Finished) == 0 && len(base.Finished) > 0: // it no longer gets as far as the tests
				priors[f.ID] = prior{}
			case failed && base.leaked:
				priors[f.ID] = prior{doubt: "a scratch copy of the tree before the changes loads the changed files"}
			case failed && f.Runner == nil && now.ErrorLines > base.ErrorLines:
				priors[f.ID] = prior{doubt: "it names no test, and failed before the changes too, though with fewer errors"}
			case failed:
				priors[f.ID] = prior{failure: &earlier}
			case base.reached(f) || t.inNewSuite(f) && !base.Cut:
				priors[f.ID] = prior{}
			default:
				priors[f.ID] = prior{doubt: "the tree before the changes does not get that far"}
				unreached = append(unreached, f)
			}
		}
		failures = unreached
		if len(failures) == 0 || slices.Equal(t.narrow(failures), argv) {
			break
		}
	}
	return priors, nil
}

func (r *run) failure(id runners.ID) (runners.Failure, bool) {
	if i := slices.IndexFunc(r.Failures, func(f runners.Failure) bool { return f.ID == id }); i >= 0 {
		return r.Failures[i], true
	}
	return runners.Failure{}, false
}

// reached reports whether a run got far enough to have shown a failure.
func (r *run) reached(f runners.Failure) bool {
	if r.passed || r.Cut || f.Runner == nil {
		return r.passed
	}
	return r.Finished[f.Unit] || f.Test == "" && slices.ContainsFunc(r.Failures, func(other runners.Failure) bool {
		// A suite in which a test ran was built, and some runners load every file before they give up.
		return other.Runner == f.Runner && (other.Suite == f.Suite || f.Runner.LoadsAllFirst && other.Unit == f.Unit)
	})
}

// counterpart finds the failure of an earlier run that accounts for f.
func (t *verification) counterpart(base *run, f runners.Failure, now *run) (runners.Failure, bool) {
	if same, ok := base.failure(f.ID); ok {
		return same, true
	}
	for _, old := range base.Failures {
		switch {
		case f.Runner == nil: // with no name, any failure may be the same
			return old, true
		case old.Runner != f.Runner:
		case old.Suite == f.Suite && old.Test == "": // it did not even build
			return old, true
		case f.Within(old), old.Within(f) && sameMessage(old, f):
			return old, true
		default:
			if _, still := now.failure(old.ID); !still && t.became(old, f) {
				return old, true
			}
		}
	}
	return runners.Failure{}, false
}

// volatile matches what differs from one run to the next.
var volatile = lazy.Regexp(`0x[0-9a-f]+|\S*squiggle-run-\S*|\b[\d.]+ ?[nµm]?s\b|\b\d{5,}\b|\d\d:\d\d:\d\d\S*`)

func sameMessage(a, b runners.Failure) bool {
	return a.Message == b.Message || volatile().ReplaceAllString(a.Message, "") == volatile().ReplaceAllString(b.Message, "")
}

// sources gives the files of a tree in which a test may be written.
func (t *verification) sources(tree *workspace.Snapshot, f runners.Failure) []string {
	if dir := t.places.folderOf(f.Runner, f.Suite); dir != "" {
		return lint.Matching(tree, []string{dir}, func(file string) bool { return lang.Of(file).Kind == lang.Code })
	}
	file := t.places.file(f.Suite, "")
	if file == "" && f.Runner != nil {
		file, _ = t.places.locate(f)
	}
	if file == "" || tree.File(file) == nil {
		return nil
	}
	return []string{file}
}

// inNewSuite reports whether a failure is in a package or test file that the changes added.
func (t *verification) inNewSuite(f runners.Failure) bool {
	if t.places.folderOf(f.Runner, f.Suite) == "" && t.places.file(f.Suite, "") == "" {
		return false
	}
	return len(t.sources(t.present, f)) > 0 && len(t.sources(t.before, f)) == 0
}

// isNewTest reports whether the changes wrote a test, so that there is no need to try the earlier tree.
func (t *verification) isNewTest(f runners.Failure) bool {
	return t.arrived(f) && !t.mentions(t.before, t.changed, f) && !t.renamed(f)
}

// arrived reports whether a test is written where it was not before.
func (t *verification) arrived(f runners.Failure) bool {
	return f.Test != "" && t.mentions(t.present, t.sources(t.present, f), f) && !t.mentions(t.before, t.sources(t.before, f), f)
}

func (t *verification) mentions(tree *workspace.Snapshot, files []string, f runners.Failure) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		version := tree.File(file)
		if version == nil || version.Size > maxSource {
			return false
		}
		text, err := t.text(version)
		return err != nil || bytes.Contains(text, []byte(f.SourceName()))
	})
}

// maxSource is the size past which a file is not searched for a test's name.
const maxSource = 4 << 20

// text reads a version once, however many tests have failed.
func (t *verification) text(f *workspace.File) (text []byte, err error) {
	text, ok := t.texts[f]
	if !ok {
		if text, err = f.Text(); err == nil {
			t.texts[f] = text
		}
	}
	return text, err
}

// withoutNewFiles takes from a runner's arguments the files that the earlier tree lacks, at which it would give up.
func (t *verification) withoutNewFiles(argv []string) []string {
	runner, start := runners.Detect(argv)
	if runner == nil {
		return argv
	}
	return slices.Concat(argv[:start], slices.DeleteFunc(slices.Clone(argv[start:]), func(arg string) bool {
		name, _, _ := strings.Cut(path.Join(t.command.Dir, arg), "::")
		return slices.Contains(t.changed, name) && t.before.File(name) == nil
	}))
}
