package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/host/install"
	"squiggle/internal/message"
	"squiggle/internal/sandbox"
	"squiggle/internal/wire"
	"squiggle/internal/words"
	"squiggle/internal/workspace/git"
)

func (s *section) programs(ctx context.Context) {
	if _, err := install.FindPrograms(); err != nil {
		s.fail("programs", err)
	} else {
		s.add(OK, "programs", fmt.Sprintf("version %s, in %s", wire.Version, install.Show(filepath.Dir(wire.Program()))), "")
	}
	if other := wire.OnPath(); other != "" && fspath.Real(other) != fspath.Real(wire.Program()) {
		if version := versionOf(ctx, other); version != "" && version != wire.Version {
			s.add(Problem, "version", fmt.Sprintf("%s, the first on PATH, is version %s", install.Show(other), version),
				"remove the older of the two")
		}
	}
	if wire.Command() != "squiggle" {
		s.add(Note, "path", "your terminal does not find squiggle by its name", "add "+filepath.Dir(wire.Program())+" to the start of PATH")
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
		s.add(Problem, "sandbox", fmt.Sprintf("there is no sandbox (%v), so tests and the tools that run a project's code are off", err),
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

// GitProblem says why a workspace that is a repository has to be treated as a plain folder, if it does.
func GitProblem(ctx context.Context, root string) error {
	if !fspath.Exists(filepath.Join(root, ".git")) {
		return nil
	}
	_, err := git.Command(ctx, root, "rev-parse", "--git-dir").Output()
	if failed, ran := errors.AsType[*exec.ExitError](err); ran {
		said, _, _ := strings.Cut(string(failed.Stderr), "\n")
		return message.New("git cannot read this repository (%s)", words.Line(said, 200)).
			WithHelp("run `git status` here, and do as it says")
	} else if err != nil {
		return message.New("this is a git repository, and git cannot be run").WithHelp("put git on PATH")
	}
	return nil
}
