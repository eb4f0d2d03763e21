package doctor

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/internal/workspace/git"
)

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
