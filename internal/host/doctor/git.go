package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/words"
	"squiggle/internal/workspace/git"
)

// GitFault says why a workspace that is a repository has to be treated as a plain folder. fact is empty if it does not.
func GitFault(ctx context.Context, root string) (fact, help string) {
	if !fspath.Exists(filepath.Join(root, ".git")) {
		return "", ""
	}
	_, err := git.Command(ctx, root, "rev-parse", "--git-dir").Output()
	if err == nil {
		return "", ""
	}
	failed, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		return "this is a git repository, and git cannot be run", "put git on PATH"
	}
	said, _, _ := strings.Cut(string(failed.Stderr), "\n")
	return fmt.Sprintf("git cannot read this repository (%s)", words.Line(said, 200)), "run `git status` here, and do as it says"
}
