package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/access"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/shell"
	"squiggle/internal/words"
)

// places are the folders that decide what a path is worth. All have their links resolved.
type places struct {
	root, home string
	policy     *access.Policy
	temps      []string // the first is where mktemp works
	caches     []string
	state      func() string // squiggle's own folder, which has its approvals
}

// homeCaches hold what tools fetch or build again.
const homeCaches = `.cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .local/share/pnpm/store .yarn/cache
	.bun/install/cache go/pkg go/bin .cargo/registry .cargo/git .gradle/caches .m2/repository .nuget/packages .ccache
	AppData/Local/npm-cache AppData/Local/go-build AppData/Local/pip/cache AppData/Local/Yarn/Cache AppData/Local/pnpm/store`

func newPlaces(s Scope) *places {
	p := &places{root: fspath.Real(s.Root), policy: s.Policy}
	if p.policy == nil {
		p.policy = access.Load(access.Scope{Root: s.Root, Home: s.Home})
	}
	p.state = sync.OnceValue(func() string { return fspath.Real(fspath.State()) })
	if s.Home != "" {
		p.home = fspath.Real(s.Home)
		for dir := range strings.FieldsSeq(homeCaches) {
			p.caches = append(p.caches, filepath.Join(p.home, dir))
		}
	}
	for _, pair := range s.Env {
		switch name, dir, _ := strings.Cut(pair, "="); {
		case !filepath.IsAbs(dir) || fspath.Within(p.home, filepath.Clean(dir)):
		case name == "TMPDIR":
			p.temps = append(p.temps, fspath.Real(dir))
		case shell.Among(name, "XDG_CACHE_HOME GOCACHE GOMODCACHE CARGO_TARGET_DIR"):
			p.caches = append(p.caches, fspath.Real(dir))
		}
	}
	p.temps = append(p.temps, fspath.Real(os.TempDir()), "/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp",
		"/private/var/folders")
	return p
}

// A zone says who answers for a path.
type zone int

const (
	outside zone = iota
	inside       // the workspace, another worktree of its repository, or a folder that the host added
	scratch      // temporary folders and caches
	vital        // it is or holds the workspace or the home folder
)

func (p *places) zoneOf(path string) zone {
	switch {
	case p.home != "" && fspath.Within(p.home, path), path != p.root && fspath.Within(p.root, path):
		return vital
	case slices.ContainsFunc(p.caches, func(dir string) bool { return fspath.Within(path, dir) && !fspath.Within(p.root, dir) }):
		return scratch
	case fspath.Within(path, p.root):
		return inside
	}
	if root, ok := fspath.Holding(path, ""); ok && root != p.home && fspath.SameRepository(root, p.root) {
		return inside
	}
	inHome := p.home != "" && fspath.Within(path, p.home)
	for _, dir := range p.temps {
		if fspath.Within(path, dir) && path != dir && (!inHome || dir != p.home && fspath.Within(dir, p.home)) {
			return scratch
		}
	}
	if base := p.policy.Base(path); base != "" && base != path && !fspath.Within(p.home, base) {
		return inside
	}
	return outside
}

func (p *places) show(path string) string {
	if rel, ok := fspath.Rel(p.root, path); ok && path != p.root {
		path = rel
	}
	return words.Line(path, 120)
}

func (p *places) isSettings(m access.Marks, path string) bool {
	return m.Settings || fspath.Within(path, p.state()) && !fspath.Within(path, p.root)
}

// followed gives the file that a path leads to.
func followed(path string) string {
	if len(path) > maxPath || !shell.Known(path) || !filepath.IsAbs(path) { // as /dev/null is not on Windows
		return path
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return fspath.Stored(real)
	}
	return fspath.Real(path)
}

// entry gives the name that a path stands for, which may be a link.
func entry(path string) string {
	dir, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." || shell.Known(path) && !filepath.IsAbs(path) {
		return followed(path)
	}
	dir = followed(dir)
	return filepath.Join(dir, fspath.StoredName(dir, name))
}

// maxPath is the longest path that any system takes.
const maxPath = 4096

func isRepository(dir string) bool { return fspath.Exists(filepath.Join(dir, ".git")) }

const (
	// What has these names, or that of a cache, is made by tools, whether or not git ignores it.
	artifactNames   = "node_modules .venv .DS_Store Thumbs.db nohup.out a.out"
	artifactEndings = ".pyc .pyo .o .class .log .tmp .swp .pid .rej .orig .prof .tsbuildinfo .egg-info"
	// These are taken for build output only where git cannot be asked.
	outputNames = "build dist out target coverage tmp temp .cache venv _build"
)

// isArtifact reports whether a path's name, or that of a folder on its way, says that a tool made it.
func isArtifact(rel string, withOutput bool) bool {
	for name := range strings.SplitSeq(filepath.ToSlash(rel), "/") {
		if lang.IsCache(name) || shell.Among(name, artifactNames) || shell.Among(filepath.Ext(name), artifactEndings) ||
			withOutput && shell.Among(name, outputNames) {
			return true
		}
	}
	return false
}
