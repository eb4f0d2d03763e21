package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/host/install"
	"squiggle/internal/lang"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
	"squiggle/internal/verify"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// Tools lists the programs that a workspace's files call for, whether or not they are installed.
func Tools(root string) (list []checkers.Status, err error) {
	limited, err := withCheckers(root, func(set *checkers.Set, tree *workspace.Snapshot) { list = set.Statuses(ownCode{tree}) })
	if limited != "" {
		err = message.New("only named files are checked here: %s", limited).WithHelp("run this in a project")
	}
	return slices.DeleteFunc(list, func(e checkers.Status) bool { return e.Program+e.Blocked.Text == "" }), err
}

// withCheckers calls use with a workspace's checkers and files, or else says why its files are not listed.
func withCheckers(root string, use func(*checkers.Set, *workspace.Snapshot)) (limited string, err error) {
	ws, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		return "", err
	}
	defer ws.Close()
	if why := ws.Limited(); why != "" {
		return why, nil
	}
	tree, _ := ws.Sync()
	pool := checkers.Open(root, fspath.Cached(filepath.Join(fspath.StateOf(root), "check-cache")), func() lint.Tree { return tree })
	defer pool.Close()
	use(pool.For(nil, "", false), tree)
	return "", nil
}

// checkers also adds what holds a stop to the section of the project.
func (s *section) checkers(ctx context.Context, root string, project *section) {
	limited, err := withCheckers(root, func(set *checkers.Set, tree *workspace.Snapshot) {
		s.statuses(set, ownCode{tree})
		project.gate(ctx, tree, set.Site())
	})
	if err != nil {
		s.add(Problem, "files", err.Error(), "run this in a project that you can read")
	} else if limited != "" {
		s.add(Note, "files", "only named files are checked here: "+limited, "run this in a project to see its checkers")
	}
}

func (s *section) statuses(set *checkers.Set, tree lint.Tree) {
	for _, problem := range set.Problems() {
		s.add(Problem, "settings", problem, "fix that setting")
	}
	list := slices.DeleteFunc(set.Statuses(tree), func(e checkers.Status) bool { return e.Optional })
	for _, note := range set.Withheld() {
		s.add(Problem, "trust", note, "run `squiggle trust`, or install your own copy in its place")
	}
	rare, said := rarity(tree, list), map[string]bool{}
	first := func(text string) bool { // Two checkers can need one program.
		defer func() { said[text] = true }()
		return text != "" && !said[text]
	}
	for _, e := range list {
		files := e.Language + ", as in " + e.Example + ": "
		if first(e.Blocked.Text) {
			status := Problem
			if rare(e) {
				status = Note
			}
			help := fmt.Sprintf("%s; or disable %q in %s", cmp.Or(e.Blocked.Help, "fix that"), e.Checker, config.FileName)
			s.add(status, e.Checker, files+e.Blocked.Text, help)
		} else if first(e.Program) {
			s.add(OK, e.Checker, e.Language+": "+install.Show(e.Program), "")
		}
		if first(e.Gap.Text) {
			s.add(Note, e.Checker, files+e.Gap.Text, e.Gap.Help)
		}
	}
	if len(list) == 0 {
		s.add(Note, "files", "no file here is in a language that needs a checker", "")
	}
}

// ownCode leaves out test data and the hosts' folders where install puts TypeScript. Their languages are not the project's.
type ownCode struct{ lint.Tree }

func (t ownCode) Folders() []string {
	return slices.DeleteFunc(slices.Clone(t.Tree.Folders()), func(dir string) bool {
		top, _, below := strings.Cut(dir, "/")
		return rules.HoldsSamples(dir) || below && slices.ContainsFunc(host.All, func(h *host.Host) bool { return h.Protected.Folders.Has(top) })
	})
}

// rarity gives a test for a language in which a project has only a stray script or sample. Its missing checker is no problem.
func rarity(tree lint.Tree, list []checkers.Status) func(checkers.Status) bool {
	const share = 20 // it has less than a twentieth of the files of the commonest
	files, most := map[string]int{}, 0
	for _, folder := range tree.Folders() {
		for _, f := range tree.List(folder) {
			files[path.Ext(f.Path)]++
		}
	}
	for _, e := range list {
		most = max(most, files[path.Ext(e.Example)])
	}
	return func(e checkers.Status) bool { return files[path.Ext(e.Example)]*share < most }
}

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
