package lsp

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"squiggle/internal/memory"
	"squiggle/internal/priority"
	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// A Pool runs the language servers of one workspace. It is safe for concurrent use.
type Pool struct {
	site lint.Site
	limits

	// lifetime ends with Close, and takes every process with it.
	lifetime context.Context
	end      context.CancelFunc

	*slots
	// scratch is read-locked while a server runs that is in no slot.
	scratch sync.RWMutex
}

// slots has the servers of a pool and its siblings.
type slots struct {
	mu    sync.Mutex
	byKey map[slotKey]*slot
	// trimDue is set while a trim is scheduled.
	trimDue atomic.Bool
}

type slotKey struct {
	pool   *Pool
	server string
}

type limits struct {
	// servers and memory, in bytes, bound the servers that are kept between checks.
	servers int
	memory  int64
	// timeout is the longest wait for one answer, and idle that for a server's next use.
	timeout, idle time.Duration
	// backOff is the pause after a second failure in a row. It doubles with each further one.
	backOff time.Duration
}

// A slot is the place of one server, running or not.
type slot struct {
	pool *Pool
	// used is guarded by the pool's lock, and the rest by the slot's.
	used time.Time

	mu        sync.Mutex
	server    *server
	idleTimer *time.Timer
	idleAt    time.Time
	failures  int
	failure   error
	retryAt   time.Time
}

// NewPool makes a pool, which starts each server when it is first needed.
func NewPool(site lint.Site) *Pool { return newPool(site, &slots{byKey: map[slotKey]*slot{}}) }

// Sibling makes a pool for another environment. The limits hold for the servers of all siblings together.
func (p *Pool) Sibling(site lint.Site) *Pool { return newPool(site, p.slots) }

func newPool(site lint.Site, shared *slots) *Pool {
	p := &Pool{site: site, slots: shared}
	p.limits = limits{servers: 6, memory: 6 << 30, timeout: 2 * time.Minute, idle: 15 * time.Minute, backOff: 2 * time.Second}
	p.lifetime, p.end = context.WithCancel(context.Background())
	return p
}

// Close ends the pool's own servers and waits for them.
func (p *Pool) Close() error {
	p.end()
	for _, s := range p.byRecency() {
		if s.pool == p {
			s.mu.Lock()
			s.stopServer()
			s.mu.Unlock()
		}
	}
	p.mu.Lock()
	maps.DeleteFunc(p.byKey, func(key slotKey, _ *slot) bool { return key.pool == p })
	p.mu.Unlock()
	p.scratch.Lock()
	defer p.scratch.Unlock()
	return nil
}

// A view is a tree to show a server, while the disk is in some state.
type view struct {
	tree lint.Tree
	disk disk
	// overlay has texts that stand in for ignored files.
	overlay map[string][]byte
}

// use runs work with a spec's server, which is work's alone.
func (c *checker) use(ctx context.Context, r *spec, v view, work func(*server) error) error {
	p := c.pool
	s := p.slot(c.slotKey(r))
	trim := p.trimSoon
	defer func() { trim() }()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.server != nil && (!s.server.alive() || s.server.outdated(r, v.disk)) {
		s.stopServer()
	}
	var err error
	if s.server == nil {
		if time.Now().Before(s.retryAt) {
			return fmt.Errorf("%w; it keeps failing, and will be started again later", s.failure)
		}
		s.server, err = p.start(ctx, c.lang, r, v.disk.tree.Root(), v.disk)
		trim = p.trim
	}
	if err == nil && s.server.lowered && !priority.IsLow(ctx) {
		s.server.lowered = false
		priority.Restore(s.server.pid)
	}
	if err == nil {
		if err = s.server.show(ctx, v); err == nil {
			err = work(s.server)
		}
	}
	p.recordUse(s, err)
	return err
}

// useCopy runs work with a server of its own, on a scratch copy of a tree.
func (c *checker) useCopy(ctx context.Context, r *spec, v view, work func(*server) error) error {
	c.pool.scratch.RLock()
	defer c.pool.scratch.RUnlock()
	site, tree := c.pool.site, lint.Rewritten(v.tree, v.overlay)
	copied, err := scratch.Make(ctx, site, scratch.Options{
		Dir: filepath.Join(site.Cache, "lsp", url.QueryEscape(c.lang.name)+".copy"), Tree: tree,
		Secrets: site.SecretNames(), Packages: true,
		Files: slices.Concat(
			lint.Matching(tree, tree.Folders(), c.Concerns), c.lang.differences(tree, site.Present()), slices.Collect(maps.Keys(v.overlay)),
		),
	})
	if err != nil {
		return err
	}
	defer copied.Close()
	moved := *r
	if r.relocate != nil {
		r.relocate(&moved, tree.Root(), copied.Root)
	}
	s, err := c.pool.start(ctx, c.lang, &moved, copied.Root, disk{tree: tree})
	if err != nil {
		return err
	}
	defer s.stop()
	return work(s)
}

func (p *Pool) slot(server string) *slot {
	key := slotKey{p, server}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKey[key] == nil {
		p.byKey[key] = &slot{pool: p}
	}
	p.byKey[key].used = time.Now()
	return p.byKey[key]
}

// running reports whether a slot's server is up, or busy starting.
func (p *Pool) running(key string) bool {
	s := p.slot(key)
	if !s.mu.TryLock() {
		return true
	}
	defer s.mu.Unlock()
	return s.server != nil
}

// recordUse records how a use of a slot ended.
func (p *Pool) recordUse(s *slot, err error) {
	if err != nil && (s.server == nil || !s.server.alive()) {
		s.stopServer()
		s.failures++
		if s.failures > 1 {
			s.failure, s.retryAt = err, time.Now().Add(p.backOff<<min(s.failures-2, 7))
		}
		return
	}
	s.failures = 0
	if s.idleTimer == nil {
		s.idleTimer = time.AfterFunc(p.idle, s.stopIfIdle)
	}
	s.idleAt = time.Now().Add(p.idle)
	s.idleTimer.Reset(p.idle)
}

// stopServer stops a slot's server. The caller holds the slot's lock.
func (s *slot) stopServer() {
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	if s.server != nil {
		s.server.stop()
		s.server = nil
	}
}

// stopIfIdle stops a slot's server unless it has been used since its time was set.
func (s *slot) stopIfIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !time.Now().Before(s.idleAt) {
		s.stopServer()
	}
}

func (p *Pool) byRecency() []*slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.SortedFunc(maps.Values(p.byKey), func(a, b *slot) int { return b.used.Compare(a.used) })
}

// trimSoon keeps a trim, which takes milliseconds to measure the servers, out of the wait for an answer.
func (p *Pool) trimSoon() {
	if p.trimDue.CompareAndSwap(false, true) {
		time.AfterFunc(time.Second, func() {
			p.trimDue.Store(false)
			p.trim()
		})
	}
}

// trim stops the least recently used servers that are beyond the limits.
func (p *Pool) trim() {
	count, total := 0, int64(0)
	for _, s := range p.byRecency() {
		if !s.mu.TryLock() {
			count++
			continue
		}
		if s.server != nil {
			size := memory.Resident(s.server.pid)
			if count < p.servers && total+size <= p.memory {
				count, total = count+1, total+size
			} else {
				s.stopServer()
			}
		}
		s.mu.Unlock()
	}
}
