package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/config"
	"squiggle/internal/eval/scratch"
	"squiggle/internal/host"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
)

// A replayCopy is the scratch copy of a recorded workspace.
type replayCopy struct {
	*scratch.Copy
	// root is the workspace as the trace names it, and source the one on this machine that it is copied from.
	root, source string
	note         func(string)
	// checkedOut is set when changes that git made are staged.
	checkedOut bool
}

// newReplayCopy takes as its source the first of some workspaces that has the base's commit.
func newReplayCopy(ctx context.Context, root string, base trace.Base, sources []string, note func(string)) (s *replayCopy, err error) {
	if base.Unknown != "" {
		return nil, fmt.Errorf("the files that the session started from in %s are not known: %s", config.Visible(root),
			config.Visible(base.Unknown))
	}
	s = &replayCopy{root: root, source: root, note: note}
	if base.Commit != "" {
		i := slices.IndexFunc(sources, func(source string) bool {
			_, err := scratch.Resolve(ctx, source, base.Commit)
			return err == nil
		})
		if i < 0 {
			return nil, message.New("the session started from commit %.12s, which neither this repository nor %s has",
				config.Visible(base.Commit), config.Visible(root)).WithHelp("replay it from a clone that has that commit")
		}
		s.source = sources[i]
	}
	if s.Copy, err = scratch.New("squiggle-replay-"); err != nil {
		return nil, err
	}
	if err = s.Init(ctx); err == nil {
		err = s.rebase(ctx, base)
	}
	if err == nil {
		err = errors.Join(s.copyPackages(ctx), s.copyUserSettings(ctx))
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// settings are the files of a project that the copy has as they are today, whatever the trace says.
var settings = []string{
	config.FileName, ".squiggle", path.Join(ruled.ProjectFolder, ruled.HooksFile), path.Join(ruled.ProjectFolder, ruled.LocalHooksFile),
}

// ruled says where the permission rules are.
var ruled = host.Default.Wiring

func isSetting(name string) bool {
	return slices.ContainsFunc(settings, func(setting string) bool {
		return strings.HasPrefix(strings.ToLower(path.Clean(name))+"/", setting+"/")
	})
}

// rebase makes the tree that of a base's commit, as a checkout would.
func (s *replayCopy) rebase(ctx context.Context, base trace.Base) error {
	if base.Unknown != "" {
		s.note("the trace has a gap, in which files may have changed")
		return nil
	}
	for _, args := range [][]string{{"add", "-A"}, {"rm", "-qrf", "--ignore-unmatch", "."}} {
		if _, err := s.Git(ctx, args...); err != nil {
			return err
		}
	}
	if base.Commit != "" {
		if err := s.Checkout(ctx, s.source, base.Commit); err != nil {
			return err
		}
	}
	for _, name := range settings {
		if err := s.Mirror(s.source, name); err != nil {
			return err
		}
	}
	return s.CommitAll(ctx, "checkout")
}

// copyPackages copies the installed packages, which no trace has and checkers need.
// A link would lead tools back into the user's own files.
func (s *replayCopy) copyPackages(ctx context.Context) error {
	ignored, _ := scratch.Ignored(ctx, s.source) // a workspace that is gone has none
	var excluded strings.Builder
	for _, name := range ignored {
		name = path.Clean(name)
		if slices.Contains([]string{"node_modules", ".venv", "venv", "vendor"}, path.Base(name)) {
			if err := s.Mirror(s.source, name); err != nil {
				return err
			}
			excluded.WriteString("/" + name + "\n")
		}
	}
	return s.Put(scratch.File{Path: ".git/info/exclude", Mode: 0o644, Data: []byte(excluded.String())})
}

// copyUserSettings gives the copy the user's own settings, and no more trust than its source has.
func (s *replayCopy) copyUserSettings(ctx context.Context) error {
	text, err := os.ReadFile(config.UserFile())
	if err == nil {
		err = os.WriteFile(filepath.Join(s.Home, filepath.Base(config.UserFile())), text, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch review := config.NewReview(s.source); {
	case len(review.Waiting) > 0:
		s.note(config.FileName + " has entries that wait for `squiggle trust`, so none that needs it was used")
	case review.Trusted:
		return s.Run(ctx, scratch.Program{Argv: []string{wire.Program(), "trust", "--yes"}})
	}
	return nil
}

// apply makes a change. One that cannot be made is noted, since most such files concern no checker.
func (s *replayCopy) apply(ctx context.Context, c *trace.Change) {
	if isSetting(c.Path) {
		return
	}
	if err := c.Apply(s.Tree); err != nil {
		s.note(fmt.Sprintf("left out: the change to %q: %v", c.Path, err))
	} else if c.By == trace.ByGit {
		_, _ = s.Git(ctx, "--literal-pathspecs", "add", "-Af", "--", c.Path) // git knows nothing of a file that came and went
		s.checkedOut = true
	}
}

func isCommit(c *shell.Command) bool {
	verb, _ := c.Git()
	return verb == "commit"
}

// moveHead moves HEAD where the session's moved, which the guard and the choice of whose change it is depend on.
func (s *replayCopy) moveHead(ctx context.Context, r trace.Record) error {
	if s.checkedOut {
		s.checkedOut = false
		if err := s.CommitAs(ctx, "checkout"); err != nil {
			return err
		}
	}
	committed := func(c trace.Call) bool {
		return !c.Failed && slices.ContainsFunc(shell.Read(c.Command).Commands, isCommit)
	}
	if r.Kind != trace.AfterCall || r.Away || !slices.ContainsFunc(r.Calls, committed) {
		return nil
	}
	return s.CommitAll(ctx, "commit")
}
