package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/eval/scratch"
	"squiggle/internal/eval/suite"
	"squiggle/internal/message"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// choose keeps the items whose names match some globs. Each glob must match one.
func choose[T any](items []T, name func(T) string, globs []string, kind string) ([]T, error) {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	for _, glob := range globs {
		if !slices.ContainsFunc(names, func(name string) bool { return suite.Matches([]string{glob}, name) }) {
			return nil, message.New("no %s matches %q", kind, glob).
				WithNote("there are %s", words.Some(slices.Compact(slices.Sorted(slices.Values(names))), 25))
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !suite.Matches(globs, name(item)) }), nil
}

func chooseTasks(ctx context.Context, s *suite.Suite, globs []string) (tasks []task, err error) {
	chosen, err := choose(s.Tasks, func(t suite.Task) string { return t.Name }, globs, "task")
	for _, from := range chosen {
		t, err := pin(ctx, from)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, err
}

// plan lists a run's trials. The arms of a pair follow one another and take turns to go
// first, so that a model or a machine that drifts, or a cache that warms, favours none.
func plan(ctx context.Context, s *suite.Suite, o Options) (trials []trial, err error) {
	tasks, err := chooseTasks(ctx, s, o.Tasks)
	if err != nil {
		return nil, err
	}
	arms, err := choose(s.Arms, func(a suite.Arm) string { return a.Name }, o.Arms, "arm")
	if err != nil {
		return nil, err
	}
	build, _ := digest(wire.Version, nil, wire.Program()) // only a folder can fail
	digests := make([]string, len(arms))
	for i, arm := range arms {
		if digests[i], err = armDigest(arm); err != nil {
			return nil, fmt.Errorf("arm %s: %w", arm.Name, err)
		}
	}
	for repeat := range cmp.Or(o.Repeats, s.Repeats) {
		for i, t := range tasks {
			for turn := range arms {
				a := (turn + i + repeat) % len(arms)
				place := 1 + slices.IndexFunc(s.Arms, func(arm suite.Arm) bool { return arm.Name == arms[a].Name })
				trials = append(trials, trial{t, arms[a], place, repeat + 1, Digests{t.digest, digests[a], build}})
			}
		}
	}
	return trials, nil
}

// remaining drops the trials that have a result. It refuses results that were made from anything else.
func remaining(trials []trial, earlier Results) ([]trial, error) {
	tasks, arms := map[string]string{}, map[string]string{}
	for _, t := range trials {
		tasks[t.task.Name], arms[t.arm.Name] = t.digests.OfTask, t.digests.OfArm
	}
	var changed []string
	note := func(what, now, then string) {
		if now != "" && now != then && !slices.Contains(changed, what) {
			changed = append(changed, what)
		}
	}
	done := map[key]bool{}
	for _, r := range earlier.Trials {
		done[r.key()] = r.Outcome != Broken
		if done[r.key()] {
			note("squiggle itself", trials[0].digests.OfBuild, r.OfBuild)
			note("the arm "+r.Arm, arms[r.Arm], r.OfArm)
			note("the task "+r.Task, tasks[r.Task], r.OfTask)
		}
	}
	if len(changed) > 0 {
		return nil, message.New("%s changed since the results in %s were made; nothing was run", words.Some(changed, 4), earlier.Folder).
			WithHelp("remove that folder, or give this run another with --out; `squiggle eval compare` can compare the two")
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return done[t.key()] }), nil
}

// missingProgram finds, before anything is paid for, a program that the trial will not be able to start.
func (t trial) missingProgram() error {
	for _, argv := range append(slices.Clip(t.arm.Setup), t.arm.Command) {
		if _, err := scratch.Find(t.arm.Fill(argv, "")[0], "", t.arm.Environ()); err != nil {
			return message.New("arm %s cannot run: %w", t.arm.Name, err).
				WithHelp("install it, or change the arm; `squiggle eval init` writes a suite to edit")
		}
	}
	for _, argv := range slices.Concat(t.task.Setup, t.task.Verify) {
		if _, err := scratch.Find(argv[0], "", nil); err != nil && (filepath.IsAbs(argv[0]) || !strings.Contains(argv[0], "/")) {
			return message.New("task %s cannot run: %w", t.task.Name, err).WithHelp("install it, or choose other tasks with --task")
		}
	}
	return nil
}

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
