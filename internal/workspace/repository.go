package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/workspace/git"
)

// gitTimeout ends a git that hangs, as on a dead network mount.
const gitTimeout = 30 * time.Second

// A repository is the git worktree at a workspace's root.
//
// Only commands that never look into the worktree's files are run on it: status
// and diff would start the filters that its configuration names.
type repository struct {
	root      string
	gitDir    string // this worktree's own
	commonDir string // shared by linked worktrees
	emptyTree string // its id, in the repository's hash
}

// findRepository returns nil unless root is the top of a worktree that git can read.
func findRepository(root string) *repository {
	r := &repository{root: root}
	out, err := r.run("rev-parse", "--is-inside-work-tree", "--show-cdup", "--git-dir", "--git-common-dir", "--show-object-format")
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 6 || lines[0] != "true" || lines[1] != "" {
		return nil
	}
	r.gitDir, r.commonDir = r.abs(lines[2]), r.abs(lines[3])
	r.emptyTree = objectID("tree", nil, lines[4] == "sha256")
	return r
}

func (r *repository) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.root, path)
}

func (r *repository) run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := git.Command(ctx, r.root, args...)
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}

// ignoreSettings are the parts of git's configuration that bear on ignoring.
type ignoreSettings struct {
	excludesFile string
	foldCase     bool
}

func (r *repository) ignoreSettings() ignoreSettings {
	settings := ignoreSettings{excludesFile: userGitFile("ignore")}
	out, _ := r.run("config", "-z", "--type=path", "--get-regexp", `^core\.(excludesfile|ignorecase)$`) // fails if neither is set
	for entry := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(entry, "\n"); key {
		case "core.excludesfile":
			settings.excludesFile = r.abs(value)
		case "core.ignorecase":
			settings.foldCase = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
	return settings
}

// configFiles lists where ignoreSettings usually come from.
func (r *repository) configFiles() []string {
	files := []string{filepath.Join(r.commonDir, "config")}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		return append(files, global)
	}
	home, _ := os.UserHomeDir()
	return append(files, filepath.Join(home, ".gitconfig"), userGitFile("config"))
}

func userGitFile(name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", name)
}
