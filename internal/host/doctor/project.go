package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func (s *section) programs(ctx context.Context) {
	if _, err := install.FindPrograms(); err != nil {
		s.fail("programs", err)
	} else {
		s.add(OK, "programs", fmt.Sprintf("version %s, in %s", wire.Version, install.Show(filepath.Dir(wire.Program()))), "")
	}
	if other, err := exec.LookPath("squiggle"); err == nil && fspath.Real(other) != fspath.Real(wire.Program()) {
		if version := versionOf(ctx, other); version != "" && version != wire.Version {
			s.add(Problem, "version", fmt.Sprintf("%s, the first on PATH, is version %s", install.Show(other), version),
				"remove the older of the two")
		}
	}
	if os.Getenv("SQUIGGLE_OFF") == "1" {
		s.add(Problem, "off", "SQUIGGLE_OFF is 1, so hooks do nothing in a host started from here", "unset it")
	}
}

func (s *section) state() {
	dir := fspath.State()
	for !fspath.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	f, err := os.CreateTemp(dir, ".squiggle-doctor-")
	if err != nil {
		s.add(Problem, "state", fmt.Sprintf("the state folder %s cannot be written: %v", install.Show(fspath.State()), errors.Unwrap(err)),
			"make it writable, or set SQUIGGLE_HOME to another")
		return
	}
	f.Close()
	os.Remove(f.Name())
	s.add(OK, "state", "state is kept in "+install.Show(fspath.State()), "")
}

// settings covers the sandbox and trust, which decide what may run.
func (s *section) settings(root string) {
	review := config.NewReview(root)
	switch how, err := sandbox.Available(); {
	case err == nil:
		s.add(OK, "sandbox", "linters and tests run in the sandbox: "+how, "")
	case review.Trusted:
		s.add(Note, "sandbox", fmt.Sprintf("there is no sandbox (%v), and this trusted project's tools run without one", err), "")
	default:
		s.add(Problem, "sandbox", fmt.Sprintf("there is no sandbox (%v), so linters, language servers and tests do not run", err),
			"`squiggle trust` lets them run without one")
	}
	switch {
	case len(review.Waiting) > 0:
		s.add(Problem, "trust", fmt.Sprintf("%s has %s waiting for approval", config.FileName, words.Count(len(review.Waiting), "setting")),
			"run `squiggle trust`")
	case review.Trusted:
		s.add(OK, "trust", install.Show(root)+" is trusted", "")
	default:
		s.add(OK, "trust", "no setting in "+install.Show(root)+" waits for approval", "")
	}
}

func (s *section) daemon(ctx context.Context, root string) {
	if _, err := fspath.Socket(root); err != nil {
		s.add(Problem, "daemon", fmt.Sprintf("no daemon can run, so every step starts cold: %v", err), "remove that folder")
		return
	}
	request := wire.NewRequest(root)
	request.Status = true
	answer, err := wire.AskRunning(ctx, request)
	answer.Delivered()
	status := cmp.Or(answer.Daemon, &wire.DaemonStatus{Version: "0.1"})
	fact := fmt.Sprintf("the daemon is version %s, with process id %d", status.Version, status.Pid)
	switch {
	case errors.Is(err, wire.ErrNoDaemon):
		s.add(OK, "daemon", "no daemon is running; the first event starts one", "")
	case err != nil:
		s.add(Problem, "daemon", err.Error(), "end the process `squiggle daemon run "+root+"`")
	case status.Version != wire.Version:
		s.add(Problem, "daemon", fact+", and this is "+wire.Version,
			"run `squiggle daemon stop`; if it comes back so, a host is wired to that version")
	default:
		s.add(OK, "daemon", fact, "")
	}
}

// checkers also adds what holds a stop to the section of the project.
func (s *section) checkers(ctx context.Context, root string, project *section) {
	ws, err := workspace.Open(root, workspace.Options{Sweep: true})
	if err != nil {
		s.add(Problem, "files", err.Error(), "run this in a project that you can read")
		return
	}
	defer ws.Close()
	if why := ws.Limited(); why != "" {
		s.add(Note, "files", "only named files are checked here: "+why, "run this in a project to see its checkers")
		return
	}
	tree, _ := ws.Sync()
	pool := checkers.Open(root, filepath.Join(fspath.StateOf(root), "check-cache"), func() lint.Tree { return tree })
	defer pool.Close()
	set := pool.For(nil, "", false)
	for _, problem := range set.Problems() {
		s.add(Problem, "settings", problem, "fix that setting")
	}
	list := set.Statuses(ownCode{tree})
	for _, note := range set.Withheld() {
		s.add(Problem, "trust", note, "run `squiggle trust`, or install your own copy in its place")
	}
	project.gate(ctx, tree, set.Site())
	rare := rarity(ownCode{tree}, list)
	for _, e := range list {
		files := e.Language + ", as in " + e.Example + ": "
		if e.Blocked.Text != "" {
			status := Problem
			if rare(e) {
				status = Note
			}
			help := fmt.Sprintf("%s; or disable %q in %s", cmp.Or(e.Blocked.Help, "fix that"), e.Checker, config.FileName)
			s.add(status, e.Checker, files+e.Blocked.Text, help)
		} else if e.Program != "" {
			s.add(OK, e.Checker, e.Language+": "+install.Show(e.Program), "")
		}
		if e.Gap.Text != "" {
			s.add(Note, e.Checker, files+e.Gap.Text, e.Gap.Help)
		}
	}
	if len(list) == 0 {
		s.add(Note, "files", "no file here is in a language that needs a checker", "")
	}
}

// ownCode leaves out test data and Claude Code's folder, where install puts TypeScript. Their languages are not the project's.
type ownCode struct{ lint.Tree }

func (t ownCode) Folders() []string {
	return slices.DeleteFunc(slices.Clone(t.Tree.Folders()), func(dir string) bool {
		return rules.HoldsSamples(dir) || strings.HasPrefix(dir, ".claude/")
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
