// Package checkers puts together the checkers of one workspace, from its
// settings and each caller's toolchains, and runs them side by side.
//
// Each environment has a toolset of its own. A caller's Set takes each checker from the oldest toolset that agrees
// with the caller's in all that the checker reads. So two terminals that differ in VIRTUAL_ENV share one Go engine.
package checkers

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/lsp"
	"squiggle/internal/config"
	"squiggle/internal/wire"
	"squiggle/lint"
)

// maxToolsets bounds the environments whose checkers stay alive, and maxSessions the sessions whose variables are remembered.
const maxToolsets, maxSessions = 6, 256

// A Pool has the checkers of a workspace, for all its callers. It is safe for concurrent use.
type Pool struct {
	root, cache string
	present     func() lint.Tree
	clone       *clone
	secrets     secretList
	// Each toolset's engine and servers are siblings of these, which check nothing.
	engine  *golang.Engine
	servers *lsp.Pool

	latest  atomic.Pointer[Set]
	closing sync.WaitGroup

	mu       sync.Mutex
	clock    int        // counts the calls of For
	toolsets []*toolset // oldest first
	sessions map[string]session
}

// A session is the environment that was last given for one.
type session struct {
	env      []string
	fromHook bool
	used     int
}

// Open makes a pool. It starts no program.
// present gives the files as they are on disk, and checkers may keep what they like in cache.
func Open(root, cache string, present func() lint.Tree) *Pool {
	p := &Pool{root: root, cache: cache, present: present, clone: newClone(root), sessions: map[string]session{}}
	p.engine, p.servers = golang.New(nil), lsp.NewPool(lint.Site{})
	p.For(wire.ToolchainEnv(), "", false)
	return p
}

// For gives the checkers for a caller's toolchain variables, under the present settings.
//
// A nil env means the session's last one. Hosts strip an MCP server's variables, so those count only until
// the session's hook has given some. With no session id, the session is the one whose hook came last.
func (p *Pool) For(env []string, sessionID string, fromHook bool) *Set {
	settings := config.Load(p.root)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clock++
	own := p.toolsetFor(p.envOf(env, sessionID, fromHook), settings)
	set := &Set{pool: p, own: own, settings: settings, problems: own.problems, engine: p.lender(own, own.engine.Name()).engine}
	for _, c := range own.checkers {
		if i := slices.Index(own.builtin, c); i >= 0 {
			c = p.lender(own, c.Name()).builtin[i]
		}
		set.checkers = append(set.checkers, c)
	}
	if len(p.toolsets) > maxToolsets {
		unused := slices.MinFunc(p.toolsets, func(a, b *toolset) int { return a.used - b.used })
		p.retire(func(t *toolset) bool { return t == unused && t.used < p.clock })
	}
	p.latest.Store(set)
	return set
}

// envOf records a caller's variables, and gives those that count.
func (p *Pool) envOf(env []string, id string, fromHook bool) []string {
	s, known := p.sessions[id]
	if !known {
		s.env = p.sessions[""].env
	}
	if env != nil && (fromHook || !s.fromHook) {
		s.env, s.fromHook = env, fromHook
	}
	s.used = p.clock
	p.sessions[id] = s
	if fromHook {
		p.sessions[""] = s
	}
	if len(p.sessions) > maxSessions {
		maps.DeleteFunc(p.sessions, func(id string, s session) bool { return id != "" && s.used < p.clock-maxSessions/2 })
	}
	return s.env
}

// toolsetFor finds or makes the toolset of an environment. To make one can take git, so the lock is released for that.
func (p *Pool) toolsetFor(env []string, settings *config.Settings) *toolset {
	fits := func(t *toolset) bool { return t.trusted == settings.Trusted && sameVariables(t.site.Env, env, nil) }
	if !slices.ContainsFunc(p.toolsets, fits) {
		p.mu.Unlock()
		made := p.newToolset(env, settings.Trusted)
		p.mu.Lock()
		if !slices.ContainsFunc(p.toolsets, fits) { // or else another caller was quicker, and this one has started nothing
			p.toolsets = append(p.toolsets, made)
		}
	}
	p.retire(func(t *toolset) bool { return t.trusted != settings.Trusted })
	t := p.toolsets[slices.IndexFunc(p.toolsets, fits)]
	t.used = p.clock
	t.configure(settings)
	return t
}

// lender gives the oldest toolset whose built-in checker of a name would do the same as that of own.
func (p *Pool) lender(own *toolset, checker string) *toolset {
	t := p.toolsets[slices.IndexFunc(p.toolsets, func(t *toolset) bool { return t == own || t.agrees(own, checker) })]
	t.used = p.clock
	return t
}

// retire drops some toolsets, and ends their programs in the background.
func (p *Pool) retire(match func(*toolset) bool) {
	p.toolsets = slices.DeleteFunc(p.toolsets, func(t *toolset) bool {
		if !match(t) {
			return false
		}
		checkers := slices.Concat(t.builtin, t.checkers)
		p.closing.Go(func() {
			_ = t.servers.Close() // nothing can be done about a program that will not end
			for _, c := range checkers {
				if closer, ok := c.(io.Closer); ok {
					_ = closer.Close()
				}
			}
		})
		return true
	})
}

// Concerned names the checkers whose results a change to a file can alter. They are the same for every caller.
func (p *Pool) Concerned(path string, generated bool) []string {
	return p.latest.Load().Concerned(path, generated)
}

// NoteDeleted prepares Concerned for files that a tree has lost, whose names alone may not say whom they concern.
func (p *Pool) NoteDeleted(ctx context.Context, tree lint.Tree, paths []string) {
	if len(paths) > 0 {
		p.latest.Load().engine.NoteDeleted(ctx, tree, paths)
	}
}

// Settings gives those that the last call of For read.
func (p *Pool) Settings() *config.Settings { return p.latest.Load().settings }

// Close ends the programs that checkers have started.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.retire(func(*toolset) bool { return true })
	p.mu.Unlock()
	p.closing.Wait()
	return p.servers.Close()
}
