// Package repo asks git what a repository holds that is nowhere else.
//
// It only reads: it takes no lock, stays off the network, and starts none of
// the programs that a repository's configuration names.
package repo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace/git"
)

// A Repo is a worktree. It remembers its answers, so it serves one verdict.
type Repo struct {
	Root string

	ctx     context.Context
	answers map[string]string
	err     error
}

// Open calls no git.
func Open(ctx context.Context, root string) *Repo {
	return &Repo{Root: root, ctx: ctx, answers: map[string]string{}}
}

// ErrGit is wrapped by each failure of git.
var ErrGit = errors.New("git")

// Err returns the first failure of git, after which answers are empty.
func (r *Repo) Err() error { return r.err }

// git returns what a command prints.
func (r *Repo) git(env []string, args ...string) string {
	key := strings.Join(args, "\x00")
	if out, ok := r.answers[key]; ok || r.err != nil {
		return out
	}
	r.answers[key], r.err = r.run("", env, args)
	return r.answers[key]
}

// run takes exit status 1 for git's "no", and not for a failure.
func (r *Repo) run(input string, env, args []string) (string, error) {
	cmd := git.Command(r.ctx, r.Root, append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Env = slices.Concat(cmd.Env, env, []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.Root)})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if err != nil && (cmd.ProcessState.ExitCode() != 1 || r.ctx.Err() != nil) {
		return "", fmt.Errorf("%w %s: %w: %s", ErrGit, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

func (r *Repo) lines(args ...string) []string {
	return strings.FieldsFunc(r.git(nil, args...), func(c rune) bool { return c == '\n' })
}

func (r *Repo) line(args ...string) string { return strings.TrimSpace(r.git(nil, args...)) }

func records(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

func (r *Repo) settings() []string { return records(r.git(nil, "config", "-z", "--list")) }

// Config returns a setting, or "". The section and the name in key are in lower case.
func (r *Repo) Config(key string) (value string) {
	for _, setting := range r.settings() {
		if v, ok := strings.CutPrefix(setting, key+"\n"); ok {
			value = v
		}
	}
	return value
}

// noFilters returns the variables that turn off each configured filter, which git status would run.
func (r *Repo) noFilters() (env []string) {
	for _, setting := range r.settings() {
		if key, _, _ := strings.Cut(setting, "\n"); strings.HasPrefix(key, "filter.") {
			n := len(env) / 2
			env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", n))
		}
	}
	if len(env) == 0 {
		return nil
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(env)/2))
}

// abs gives the path of a name from git, which on macOS may be in another Unicode form than the disk has.
func (r *Repo) abs(rel string) string {
	path := filepath.Join(r.Root, filepath.FromSlash(rel))
	if utf8.RuneCountInString(rel) < len(rel) {
		return fspath.Stored(path)
	}
	return path
}

// rel gives git's name for a path under the root.
func (r *Repo) rel(path string) string { return filepath.ToSlash(path[len(r.Root)+1:]) }
