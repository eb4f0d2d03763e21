package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"squiggle/internal/verify/runners"
)

// keptBaselines is how many runs of earlier trees a Runner remembers.
const keptBaselines = 16

// baselines remembers runs of earlier trees. An entry is right while the ignored
// files stay as they were, so a run that names no test, as when a dependency is missing, is not kept.
type baselines struct {
	mu      sync.Mutex
	entries []baseline // the oldest first
}

type baseline struct {
	key   baselineKey
	argv  []string // as narrowed
	asked map[runners.ID]bool
	run   *run
}

// A baselineKey stands for a tree and a command.
type baselineKey [sha256.Size]byte

func (t *verification) baselineKey() baselineKey {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %q %t\n", t.command.Argv, t.command.Env, t.command.Dir, t.command.Report, t.command.Network)
	for _, f := range t.before.Files() {
		// An earlier text may be given a new version each time that it is asked for.
		if now := t.present.File(f.Path); now == nil || now.Version != f.Version {
			if sum, err := f.Sum(); err == nil {
				fmt.Fprintln(h, f.Path, sum)
				continue
			}
		}
		fmt.Fprintln(h, f.Path, f.Version)
	}
	return baselineKey(h.Sum(nil))
}

// about gives the remembered runs of a key, however they were narrowed.
func (b *baselines) about(key baselineKey) (runs []*run) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entry := range b.entries {
		if entry.key == key {
			runs = append(runs, entry.run)
		}
	}
	return runs
}

// get gives a run with these arguments, or else one that reached all of some tests.
func (b *baselines) get(key baselineKey, argv []string, asked []runners.Failure) *run {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entry := range b.entries {
		unanswered := func(f runners.Failure) bool { return !entry.asked[f.ID] || !entry.run.reached(f) }
		if entry.key == key && (slices.Equal(entry.argv, argv) || len(asked) > 0 && !slices.ContainsFunc(asked, unanswered)) {
			return entry.run
		}
	}
	return nil
}

func (b *baselines) put(entry baseline) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries = append(b.entries[max(len(b.entries)+1-keptBaselines, 0):], entry)
}

// baseline gives a run of the earlier tree, for the sake of some failures.
func (t *verification) baseline(ctx context.Context, argv []string, asked ...runners.Failure) (*run, error) {
	key := t.baselineKey()
	if r := t.baselines.get(key, argv, asked); r != nil {
		return r, nil
	}
	t.progress("running the tests as they were before the changes")
	r, err := t.runCopy(ctx, t.before, argv)
	if err == nil && !r.leaked && (r.passed || r.namesATest()) {
		entry := baseline{key, argv, map[runners.ID]bool{}, r}
		for _, f := range asked {
			entry.asked[f.ID] = true
		}
		t.baselines.put(entry)
	}
	return r, err
}

func (r *run) namesATest() bool {
	return slices.ContainsFunc(r.Failures, func(f runners.Failure) bool { return f.Test != "" })
}
