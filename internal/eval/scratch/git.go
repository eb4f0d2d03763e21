package scratch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
	"squiggle/internal/words"
)

// ownGit keeps the user's hooks, signing and filters from the copy's repository.
var ownGit = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=squiggle", "GIT_AUTHOR_EMAIL=squiggle@localhost", "GIT_COMMITTER_NAME=squiggle",
	"GIT_COMMITTER_EMAIL=squiggle@localhost",
}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	noBackgroundWork := []string{"-c", "core.fsmonitor=false", "-c", "maintenance.auto=false", "-c", "gc.auto=0"}
	cmd := exec.CommandContext(ctx, "git", append(noBackgroundWork, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, words.Line(stderr.String(), 300))
	}
	return string(out), nil
}

// Git runs git in the copy's own repository.
func (c *Copy) Git(ctx context.Context, args ...string) (string, error) {
	return git(ctx, c.Tree, append([]string{"GIT_DIR=.git"}, ownGit...), args...)
}

// Init makes the tree a repository. It comes before anything runs there, which would else find one above it.
func (c *Copy) Init(ctx context.Context) error {
	_, err := git(ctx, c.Tree, ownGit, "-c", "init.defaultBranch=main", "init", "-q", "--template=")
	return err
}

// Commit commits all that is in the tree, and keeps the repository as it then is for Changes.
func (c *Copy) Commit(ctx context.Context) error {
	if err := c.CommitAll(ctx, "commit"); err != nil {
		return err
	}
	return os.CopyFS(c.Beside("git"), os.DirFS(filepath.Join(c.Tree, ".git")))
}

// CommitAll is CommitAs for all that is in the tree.
func (c *Copy) CommitAll(ctx context.Context, command string) error {
	if _, err := c.Git(ctx, "add", "-A"); err != nil {
		return err
	}
	return c.CommitAs(ctx, command)
}

// CommitAs commits what is staged. The reflog has it as the work of the given command of git's.
func (c *Copy) CommitAs(ctx context.Context, command string) error {
	env := append([]string{"GIT_DIR=.git", "GIT_REFLOG_ACTION=" + command}, ownGit...)
	_, err := git(ctx, c.Tree, env, "commit", "-q", "--allow-empty", "--no-verify", "-m", "Start")
	return err
}

// Changes puts the repository back as Commit left it, whatever was done to it since, and gives the tree's diff.
// Secret files are only named.
func (c *Copy) Changes(ctx context.Context) (string, error) {
	fspath.RemoveAll(filepath.Join(c.Tree, ".git"))
	if err := os.MkdirAll(c.Tree, 0o755); err != nil {
		return "", err
	}
	if err := os.Rename(c.Beside("git"), filepath.Join(c.Tree, ".git")); err != nil {
		return "", err
	}
	_, _ = c.Git(ctx, "add", "-A", "--intent-to-add", "--ignore-errors") // a nested repository is left out of the diff
	names, err := c.Git(ctx, "diff", "HEAD", "--no-renames", "--name-only", "-z")
	if err != nil {
		return "", err
	}
	args, withheld := []string{"diff", "HEAD", "--", "."}, ""
	for name := range strings.SplitSeq(names, "\x00") {
		before := func() ([]byte, error) {
			text, err := c.Git(ctx, "show", "HEAD:"+name)
			return []byte(text), err
		}
		after := func() ([]byte, error) { return os.ReadFile(filepath.Join(c.Tree, name)) }
		if access.SecretWith(name, before) || access.SecretWith(name, after) {
			args = append(args, ":(exclude,literal)"+name)
			withheld += fmt.Sprintf("# the change to the secret file %q is left out\n", name)
		}
	}
	diff, err := c.Git(ctx, args...)
	return withheld + diff, err
}

// Resolve gives the id of the tree that a folder of a repository had at a commit.
func Resolve(ctx context.Context, folder, commit string) (string, error) {
	id, err := git(ctx, folder, nil, "rev-parse", "--verify", "--end-of-options", commit+":./")
	return strings.TrimSpace(id), err
}

// Ignored lists the ignored files and topmost ignored folders of another repository. A folder ends in a slash.
func Ignored(ctx context.Context, folder string) ([]string, error) {
	list, err := git(ctx, folder, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 }), err
}

// Checkout writes a tree of another repository into the copy, without its history.
// That repository lends its objects, and nothing in it is written or run.
func (c *Copy) Checkout(ctx context.Context, folder, tree string) error {
	objects, err := git(ctx, folder, nil, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	env := append([]string{"GIT_INDEX_FILE=" + c.Beside("index"), "GIT_OBJECT_DIRECTORY=" + strings.TrimSuffix(objects, "\n")}, ownGit...)
	if _, err := git(ctx, c.Tree, env, "read-tree", "--end-of-options", tree); err != nil {
		return err
	}
	_, err = git(ctx, c.Tree, env, "checkout-index", "--all", "--force")
	return err
}
