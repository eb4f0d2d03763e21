package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"

	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
)

// Digests identify all that a trial was made from, so that unlike trials are never mixed.
type Digests struct {
	OfTask  string `json:"task"`
	OfArm   string `json:"arm"`
	OfBuild string `json:"squiggle"`
}

// digest sums up a description, some folders, and those of some paths that are files.
func digest(description string, folders []fs.FS, paths ...string) (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, description)
	for i, folder := range folders {
		err := scratch.Walk(folder, func(f scratch.File) error {
			_, err := fmt.Fprintf(sum, "%d %q %o %x\n", i, f.Path, f.Mode, sha256.Sum256(f.Data))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil {
			fmt.Fprintf(sum, "%x\n", sha256.Sum256(text))
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil)), nil
}

// A task is one whose sources have been looked at.
type task struct {
	suite.Task
	tree   string // git's id of the folder at the commit, which a branch can no longer move
	digest string
}

func pin(ctx context.Context, from suite.Task) (t task, err error) {
	t.Task = from
	if t.Repo != "" {
		t.tree, err = scratch.Resolve(ctx, t.Repo, t.Commit)
	}
	if err == nil {
		t.digest, err = digest(fmt.Sprintf("%q %q %q %q %q %q", t.Prompt, t.Setup, t.Verify, t.Protect, t.Timeout, t.tree),
			[]fs.FS{t.Start, t.Hidden})
	}
	if err != nil {
		return t, fmt.Errorf("task %s: %w", t.Name, err)
	}
	return t, nil
}

func armDigest(a suite.Arm) (string, error) {
	return digest(fmt.Sprintf("%q %q %q %q", a.Command, a.Setup, a.Env, a.Settings), []fs.FS{a.Files}, a.Inputs()...)
}
