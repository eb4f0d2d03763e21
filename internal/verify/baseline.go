package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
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
	key  baselineKey
	argv []string // as narrowed
	run  *run
}

// A baselineKey stands for a tree and a command.
type baselineKey [sha256.Size]byte

func (t *trial) baselineKey() baselineKey {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %t\n", t.command.Argv, t.command.Dir, t.command.Report, t.command.Network)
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

func (b *baselines) get(key baselineKey, argv []string) *run {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entry := range b.entries {
		if entry.key == key && slices.Equal(entry.argv, argv) {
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

// baseline gives a run of the earlier tree.
func (t *trial) baseline(ctx context.Context, argv []string) (*run, error) {
	key := t.baselineKey()
	if r := t.baselines.get(key, argv); r != nil {
		return r, nil
	}
	t.progress("running the tests as they were before the changes")
	r, err := t.runCopy(ctx, t.before, argv)
	if err == nil && !r.leaked && (r.passed || r.namesATest()) {
		t.baselines.put(baseline{key, argv, r})
	}
	return r, err
}

func (r *run) namesATest() bool {
	for _, f := range r.Failures {
		if f.Test != "" {
			return true
		}
	}
	return false
}
