package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// gitState is what the workspace last read from git. Each part is read again
// only when stat shows that its files have moved.
type gitState struct {
	repo   *repository // nil outside git
	index  index
	log    reflog
	synced reflog // the top of log as of the last Sync
	// head is what HEAD names. syncedHead and syncedIndex are as of the last Sync, which was at syncedAt.
	head, syncedHead commit
	syncedIndex      index
	syncedAt         time.Time
	staged           func() map[string]string // reads at its first call
	settings         ignoreSettings
	rules            *rules // those under every .gitignore

	dotGit, headFile, indexFile, logFiles, configFiles, excludeFiles probe
}

// A probe tells whether any of some files has changed.
type probe struct {
	paths  []string
	stamps []stamp // nil before the first look
}

func probeOf(paths ...string) probe { return probe{paths: paths} }

// moved reports whether the files differ from the last look. The first time, they do.
func (p *probe) moved() bool {
	last := p.stamps
	p.stamps = make([]stamp, len(p.paths))
	for i, path := range p.paths {
		p.stamps[i] = stampAt(path)
	}
	return last == nil || !slices.Equal(last, p.stamps)
}

// young reports whether a file could still be rewritten in place unnoticed.
func (p *probe) young() bool {
	return slices.ContainsFunc(p.stamps, func(s stamp) bool { return s.Size > 0 && !s.settledAt(time.Now()) })
}

// update catches up with git, and calls affected with each path that may have
// become ignored or ceased to be.
func (g *gitState) update(root string, affected func(path string)) {
	if g.locate(root) {
		affected(".")
	}
	if g.repo == nil {
		return
	}
	var reading sync.WaitGroup
	logMoved, indexMoved := g.logFiles.moved(), g.indexFile.moved()
	if g.headFile.moved() || logMoved || indexMoved {
		reading.Go(func() { g.head = g.repo.head() })
	}
	if logMoved {
		g.staged = sync.OnceValue(g.repo.listStaged)
		reading.Go(func() { g.log = g.repo.reflog() })
	}
	if g.configFiles.moved() {
		reading.Go(func() {
			g.settings = g.repo.ignoreSettings()
			g.excludeFiles = probeOf(g.settings.excludesFile, filepath.Join(g.repo.commonDir, "info", "exclude"))
		})
	}
	if indexMoved {
		if next, err := g.repo.index(g.indexFile.stamps[0].Mtime); err == nil {
			g.index.diff(next, affected)
			g.staged = sync.OnceValue(g.repo.listStaged)
			g.index = next
		}
	}
	reading.Wait()
	if g.updateRules() {
		affected(".")
	}
}

// locate notices a repository that comes or goes, and reports whether one did.
func (g *gitState) locate(root string) bool {
	if g.dotGit.paths == nil {
		g.dotGit, g.rules = probeOf(filepath.Join(root, ".git")), baseRules(usualBulk(), false)
	}
	if !g.dotGit.moved() {
		return false
	}
	exists := g.dotGit.stamps[0] != stamp{}
	if exists == (g.repo != nil) {
		return false
	}
	var repo *repository
	if exists {
		repo = findRepository(root)
		if repo == nil {
			return false
		}
	}
	*g = gitState{repo: repo, synced: g.synced, dotGit: g.dotGit, rules: baseRules(usualBulk(), false)}
	if repo != nil {
		g.indexFile = probeOf(filepath.Join(repo.gitDir, "index"))
		g.headFile = probeOf(filepath.Join(repo.gitDir, "HEAD"))
		g.logFiles = probeOf(filepath.Join(repo.gitDir, "logs", "HEAD"), filepath.Join(repo.gitDir, "reftable", "tables.list"))
		g.configFiles = probeOf(repo.configFiles()...)
	}
	return true
}

// updateRules reads the exclude files if need be, and reports whether the rules changed.
func (g *gitState) updateRules() bool {
	young := g.excludeFiles.young()
	if !g.excludeFiles.moved() && !young {
		return false
	}
	var all []byte
	for _, path := range g.excludeFiles.paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxText {
			text, _ := os.ReadFile(path) // git too passes over one that it cannot read
			all = append(append(all, bytes.TrimPrefix(text, []byte("\uFEFF"))...), '\n')
		}
	}
	if bytes.Equal(all, g.rules.text) && g.settings.foldCase == g.rules.foldCase {
		return false
	}
	g.rules = baseRules(all, g.settings.foldCase)
	return true
}

// staged gives the files in which the index differs from the last commit, each with its blob there.
func (w *Workspace) staged() map[string]string {
	w.mu.Lock()
	list := w.git.staged
	w.mu.Unlock()
	if list == nil {
		return nil
	}
	return list()
}

// listStaged reads records of the form ":oldmode mode oldoid oid status\0path\0".
func (r *repository) listStaged() map[string]string {
	out, err := r.run("diff-index", "--cached", "-z", "--raw", "--no-renames", "HEAD", "--")
	if err != nil { // there is no commit yet
		out, _ = r.run("diff-index", "--cached", "-z", "--raw", "--no-renames", r.emptyTree, "--")
	}
	staged := map[string]string{}
	for parts := strings.Split(out, "\x00"); len(parts) >= 2; parts = parts[2:] {
		if fields := strings.Fields(parts[0]); len(fields) == 5 {
			staged[parts[1]] = fields[2]
		}
	}
	return staged
}
