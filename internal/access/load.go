package access

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/fspath"
)

// maxCached is well above the scopes that one daemon serves at a time.
const maxCached = 64

// cache holds policies by scope. An entry is right while its settings files have the same bytes.
var cache = struct {
	sync.Mutex
	entries map[string]cached
}{entries: map[string]cached{}}

type cached struct {
	sources []source
	policy  *Policy
}

// Load returns the present policy of a scope. It is cheap enough for every request.
func Load(s Scope) *Policy {
	s.Project = cmp.Or(s.Project, s.Root)
	end := []string{"\x01"}
	key := strings.Join(slices.Concat([]string{s.Root, s.Project, s.Home, s.ConfigDir}, s.Added, end, s.Protect, end, s.Secret), "\x00")
	sources := readSources(s)

	cache.Lock()
	defer cache.Unlock()
	entry := cache.entries[key]
	if !slices.Equal(entry.sources, sources) {
		if len(cache.entries) >= maxCached {
			clear(cache.entries)
		}
		entry = cached{sources, newPolicy(s, sources)}
		cache.entries[key] = entry
	}
	return entry.policy
}

func newPolicy(s Scope, sources []source) *Policy {
	p := &Policy{scope: s, root: resolved(s.Root), sealed: sealedPlaces(s, sources)}
	for _, dir := range append([]string{s.Project}, s.Added...) {
		p.addFolder(dir, false)
	}
	parsed := make([]settings, len(sources))
	managedOnly := false
	for i, source := range sources {
		var ok bool
		parsed[i], ok = source.parse()
		p.broken = p.broken || !ok
		managedOnly = managedOnly || source.layer == managed && parsed[i].ManagedRulesOnly
		if source.layer < workspace {
			for _, dir := range parsed[i].Permissions.AdditionalDirectories {
				p.addFolder(s.expand(dir), source.layer == project)
			}
		}
	}
	for i, source := range sources {
		p.restrict(source, parsed[i])
		if source.layer == managed || source.layer < workspace && !managedOnly {
			p.permit(source, parsed[i])
		}
	}
	p.folded, p.hiding = fold(p.root), p.denyRead.touching(p.root)
	p.loadMarks(sources)
	return p
}

func (p *Policy) addFolder(dir string, needsTrust bool) {
	if filepath.IsAbs(dir) {
		p.folders = append(p.folders, grant{fspath.Stored(filepath.Clean(dir)), resolved(dir), needsTrust})
	}
}

// expand makes an entry of additionalDirectories absolute, if it can.
func (s Scope) expand(dir string) string {
	switch {
	case dir == "" || filepath.IsAbs(dir):
		return dir
	case dir != "~" && !strings.HasPrefix(dir, "~/"):
		return filepath.Join(s.Project, dir)
	case s.Home == "":
		return ""
	default:
		return filepath.Join(s.Home, dir[1:])
	}
}

// anchors returns where the host starts the patterns of a settings file.
func (p *Policy) anchors(s source) anchors {
	a := anchors{source: s.path, needsTrust: s.layer == project, home: p.scope.Home, relative: bothForms(p.scope.Project)}
	switch s.layer {
	case user:
		a.slash = []string{filepath.Dir(s.path)}
	case workspace:
		a.slash = []string{p.scope.Root}
	case mainCheckout:
		a.slash = []string{p.scope.Project, p.scope.Root, filepath.Dir(filepath.Dir(s.path))}
	default:
		a.slash = []string{p.scope.Project}
	}
	return a
}

// restrict takes in a file's deny and ask rules.
func (p *Policy) restrict(s source, parsed settings) {
	a := p.anchors(s)
	dirs := []string{p.scope.Root}
	for _, g := range p.folders {
		dirs = append(dirs, g.given)
	}
	a.relative = bothForms(dirs...)
	// A worktree holds copies of the files that the project's rules name.
	if s.layer != user && !fspath.Within(resolved(p.scope.Project), p.root) {
		a.slash = append(a.slash, p.scope.Root)
	}
	deny, ask := parsed.Permissions.Deny, parsed.Permissions.Ask
	p.restrictCommands(s, deny, "denies")
	p.restrictCommands(s, ask, "asks about")
	p.denyRead = append(p.denyRead, a.compile(deny, asDeny, "Read")...)
	p.askRead = slices.Concat(p.askRead, a.compile(ask, anyDepth, "Read"), a.compile(deny, anyDepth, "Read"))
	p.askWrite = append(p.askWrite, a.compile(deny, anyDepth, "Read")...)
	for _, tool := range []string{"Edit", "Write"} {
		p.denyWrite = append(p.denyWrite, a.compile(deny, asDeny, tool)...)
		p.askWrite = slices.Concat(p.askWrite, a.compile(ask, anyDepth, tool), a.compile(deny, anyDepth, tool))
	}
}

// permit takes in a file's allow rules. A wildcard for the tool's name allows nothing.
func (p *Policy) permit(s source, parsed settings) {
	allow := slices.DeleteFunc(parsed.Permissions.Allow, func(text string) bool {
		return text != "Edit" && !strings.HasPrefix(text, "Edit(")
	})
	p.allowWrite = append(p.allowWrite, p.anchors(s).compile(allow, asAllow, "Edit")...)
}
