package doctor

import (
	"context"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/sandbox"
	"squiggle/internal/verify"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// gate says what holds a stop in a project. It runs nothing.
func (s *section) gate(ctx context.Context, tree *workspace.Snapshot, site lint.Site) {
	settings := config.Load(tree.Root())
	if settings.Limits.Holds == 0 {
		s.add(Note, "stop", "nothing holds a stop, since holds = 0", "")
		return
	}
	var suites []string
	for _, v := range settings.Verify {
		if v.Trusted {
			suites = append(suites, "[[verify]] "+v.Name)
		}
	}
	const own = "a [[verify]] entry in " + config.FileName + " can run them"
	_, noSandbox := sandbox.Available()
	for _, c := range foundTests(ctx, tree, site) {
		_, installed := site.Find(path.Clean(c.Dir), c.Argv[0])
		switch refusal := verify.Refused(filepath.Join(fspath.StateOf(tree.Root()), "cache"), c.Name); {
		case settings.NoTests:
			s.add(Note, "tests", c.Name+" is not run at a stop, since [tests] has enabled = false", "")
		case noSandbox != nil:
			s.add(Note, "tests", c.Name+" is not run at a stop, since there is no sandbox", own)
		case !installed:
			s.add(Note, "tests", c.Name+" is not run at a stop, since "+c.Argv[0]+" is not installed", "install it")
		case len(refusal.Tries) > 0:
			s.add(Note, "tests", "some of "+c.Name+" is left out for now: "+refusal.Why, "")
		default:
			suites = append(suites, c.Name)
		}
	}
	if len(suites) == 0 {
		s.add(Note, "stop", "a stop is held for new errors and an unmet goal; squiggle runs no tests here", "if there are tests, "+own)
		return
	}
	s.add(OK, "stop", "a stop is held for new errors, an unmet goal, and new failures of "+words.Some(suites, 8), "")
}

// foundTests gives the commands that a change to every test would run, as far as the files alone show.
func foundTests(ctx context.Context, tree *workspace.Snapshot, site lint.Site) []verify.Command {
	site.Launch = func(context.Context, lint.Program) (*exec.Cmd, func(), error) { return nil, nil, errors.ErrUnsupported }
	files := lint.Matching(tree, slices.DeleteFunc(slices.Clone(tree.Folders()), lang.IsForeign), func(name string) bool {
		return lang.IsManifest(name) || lang.Of(name).Kind == lang.Code && lang.Of(name).IsTest(name)
	})
	return verify.Affected(ctx, site, files)
}
