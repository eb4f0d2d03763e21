package golang

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	jobs "squiggle/internal/parallel"
)

// A once is a value that is computed by its first user, while the others wait.
type once[T any] struct {
	mu    sync.Mutex
	done  atomic.Bool
	value T
}

func (o *once[T]) get(compute func() T) T {
	if !o.done.Load() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if !o.done.Load() {
			o.value = compute()
			o.done.Store(true)
		}
	}
	return o.value
}

// A memo computes a value once for each key and keeps it.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]*once[V]
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	entry := m.values[key]
	if entry == nil {
		if m.values == nil {
			m.values = map[K]*once[V]{}
		}
		entry = new(once[V])
		m.values[key] = entry
	}
	m.mu.Unlock()
	return entry.get(compute)
}

// versionsKept covers the trees that one comparison looks at, and a dry run.
const versionsKept = 4

// A versionCache keeps the last few versions of each thing, so memory follows the
// size of the project and not the number of edits. An entry is right as long
// as its digest covers all that the computation read.
type versionCache[K comparable, V any] struct {
	mu    sync.Mutex
	slots map[K][]*cachedVersion[V] // most recently used first
}

type cachedVersion[V any] struct {
	digest uint64
	once[V]
}

func (s *versionCache[K, V]) get(slot K, digest uint64, compute func() V) V {
	s.mu.Lock()
	list := s.slots[slot]
	i := slices.IndexFunc(list, func(v *cachedVersion[V]) bool { return v.digest == digest })
	if i < 0 {
		if s.slots == nil {
			s.slots = map[K][]*cachedVersion[V]{}
		}
		list = append(list[:min(len(list), versionsKept-1)], &cachedVersion[V]{digest: digest})
		s.slots[slot], i = list, len(list)-1
	}
	entry := list[i]
	copy(list[1:], list[:i])
	list[0] = entry
	s.mu.Unlock()
	return entry.get(compute)
}

// forget drops a slot, after a failure that its digest does not explain.
func (s *versionCache[K, V]) forget(slot K) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.slots, slot)
}

var seed = maphash.MakeSeed()

// A digest sums a sequence of values.
type digest uint64

func (d *digest) number(n uint64) { *d = digest(maphash.Comparable(seed, [2]uint64{uint64(*d), n})) }

func (d *digest) text(list ...string) {
	for _, s := range list {
		d.number(maphash.String(seed, s))
	}
}

var serials atomic.Uint64

// newSerial gives an object an identity that can go into a digest.
func newSerial() uint64 { return serials.Add(1) }

// parallel calls f for every item, on all processors. It ignores cancellation, since results are cached.
func parallel[T any](items []T, f func(int, T)) {
	jobs.Share(context.Background(), len(items), len(items), func(turns iter.Seq[int]) {
		for i := range turns {
			f(i, items[i])
		}
	})
}

// filter gives the items that pass a test, in a new slice.
func filter[T any](items []T, test func(T) bool) (kept []T) {
	for _, item := range items {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
