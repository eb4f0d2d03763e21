package checkers

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
	"squiggle/lint"
)

// The search for secrets goes from the top down. One that took longer than quickSearch is
// not repeated in full until searchShare times as long has passed, so that no step waits for it.
const (
	fullSearch, quickSearch = 5 * time.Second, 50 * time.Millisecond
	searchShare             = 50
)

// A secretList is the last search for secret files, which the checkers of one step share.
type secretList struct {
	mu       sync.Mutex
	files    []string
	tree     lint.Tree
	policy   *access.Policy
	at       time.Time
	nextFull time.Time
}

// secretFiles lists those of the workspace and, for a linked worktree, of the main checkout.
func (p *Pool) secretFiles() []string {
	home, _ := os.UserHomeDir()
	tree, policy := p.present(), access.Load(access.Scope{Root: p.root, Home: home, Secret: p.Settings().Guard.Secret})
	l := &p.secrets
	l.mu.Lock()
	defer l.mu.Unlock()
	if tree == l.tree && policy == l.policy && time.Since(l.at) < time.Second {
		return l.files
	}
	start, limit := time.Now(), fullSearch
	if start.Before(l.nextFull) {
		limit = quickSearch
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	files, _ := policy.SecretFiles(ctx)
	for _, other := range fspath.Worktrees(p.root)[1:] {
		if info, err := os.Stat(filepath.Join(other, ".git")); err == nil && info.IsDir() {
			more, _ := policy.SecretFilesIn(ctx, other)
			files = append(files, more...)
		}
	}
	if ctx.Err() != nil {
		files = append(files, l.files...)
	}
	if took := time.Since(start); limit == fullSearch && took > quickSearch {
		l.nextFull = time.Now().Add(searchShare * took)
	}
	l.files, l.tree, l.policy, l.at = slices.Compact(slices.Sorted(slices.Values(files))), tree, policy, time.Now()
	return l.files
}
