// Package access decides which paths squiggle's tools may read and write.
//
// Hooks and MCP servers run outside the host's path rules, so those rules are
// applied here, as Claude Code applies them to its own Read and Edit. Where
// the host's answer cannot be known, the narrower one is given.
package access

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/message"
)

// A Scope says where a request comes from. All paths are absolute.
type Scope struct {
	Root      string   // the workspace
	Project   string   // where the host started (CLAUDE_PROJECT_DIR); "" means Root
	Home      string   // the user's home folder
	ConfigDir string   // CLAUDE_CONFIG_DIR, or ""
	Added     []string // more folders that the host added, such as MCP roots

	// Protect and Secret are doublestar globs from Root, for paths that are never written and
	// never read. In Secret, "!glob" takes back what is secret by default.
	Protect, Secret []string
}

// A Policy is the rules of one scope at one time. It is safe for concurrent use.
// Its errors are complete messages for an agent, and never quote a file.
type Policy struct {
	scope  Scope
	root   string // with links resolved
	folded string // root as rules see it

	folders []grant  // where tools may go, besides root
	sealed  []string // where links at the usual places of .git and of settings lead

	denyRead, denyWrite rules
	hiding              rules // those of denyRead that can apply under root

	commands []commandRule

	protect, secret, public rules
	ownSettings             string   // where the workspace's .squiggle.toml really is, folded
	settingsFiles           []string // the same, and the host's

	listings sync.Map // of SecretFiles, by folder

	// The rest bears only on Approves.
	askRead, askWrite rules
	allowWrite        rules
	// broken says that a settings file could not be read in full.
	broken bool
}

// A grant is a folder that the host works in.
type grant struct {
	given, real string
	// needsTrust marks what a project's own settings say, which the host
	// ignores until the user has trusted the project.
	needsTrust bool
}

// Read returns a path with its links resolved, if a tool may read it. The file need not exist.
func (p *Policy) Read(path string) (real string, err error) {
	t, err := p.check(path, false)
	return t.real, err
}

// Write returns a path with its links resolved, if a tool may write it. The file need not exist.
func (p *Policy) Write(path string) (real string, err error) {
	t, err := p.check(path, true)
	return t.real, err
}

// A target is a path under each of its names.
type target struct {
	real  string
	names []string // from the given one to the real one, a link at a time
	isDir bool
}

func (p *Policy) check(path string, write bool) (target, error) {
	t, err := p.locate(path)
	if err != nil {
		return target{}, err
	}
	given := p.show(t.names[0])
	if p.Base(t.real) == "" {
		return target{}, p.outside(t)
	}
	if r := p.denyRead.match(t); r != nil {
		return target{}, p.denied(given, "read", r)
	}
	if err := p.checkMarks(t, write); err != nil {
		return target{}, err
	}
	if !write {
		return t, nil
	}
	if r := p.denyWrite.match(t); r != nil {
		return target{}, p.denied(given, "written", r)
	}
	return t, p.checkSealed(t)
}

func (p *Policy) locate(path string) (target, error) {
	if !filepath.IsAbs(path) || strings.ContainsRune(path, 0) {
		return target{}, message.New("%q is not an absolute path", path).WithHelp("send a path under %s", p.root)
	}
	path = filepath.Clean(path)
	names, err := unlink(path)
	if err != nil {
		return target{}, message.New("%s cannot be resolved: %w", p.show(path), err).WithHelp("send the path of the file itself")
	}
	t := target{real: names[len(names)-1], names: names}
	t.isDir = fspath.IsDir(t.real)
	return t, nil
}

// Base returns the allowed folder that holds a path from Read or Write, for
// os.OpenRoot. It returns "" if there is none.
func (p *Policy) Base(real string) string {
	if fspath.Within(real, p.root) {
		return p.root
	}
	for _, g := range p.folders {
		if fspath.Within(real, g.real) && p.honours(g.needsTrust) {
			return g.real
		}
	}
	return ""
}

// Hidden reports whether a file, named relative to the workspace, may not be
// quoted. It follows no links, so a link must pass Read as well.
func (p *Policy) Hidden(rel string) bool {
	folded := p.folded + "/" + fold(rel)
	return p.hiding.matchName(folded, false) != nil || p.secrecy(p.root+string(filepath.Separator)+rel, folded, false) != ""
}

// HiddenAt reports whether Read would refuse a path of a known type whose folder has its links resolved, at less cost.
func (p *Policy) HiddenAt(path string, kind fs.FileMode) bool {
	if !kind.IsDir() && !kind.IsRegular() {
		_, err := p.Read(path)
		return err != nil
	}
	folded := fold(path)
	return p.Base(path) == "" || p.denyRead.matchName(folded, kind.IsDir()) != nil || p.secrecy(path, folded, kind.IsDir()) != ""
}

func (p *Policy) outside(t target) error {
	m := message.New("%s is outside the workspace %s", t.real, p.root)
	if given := t.names[0]; given != t.real {
		m = message.New("%s leads through a link to %s, outside the workspace %s", p.show(given), t.real, p.root)
	}
	if slices.ContainsFunc(p.folders, func(g grant) bool { return fspath.Within(t.real, g.real) }) {
		return m.WithNote("the project's settings add its folder, but the project is not trusted").
			WithHelp("ask the user to trust the project in %s", host.Default.Title)
	}
	return m.WithHelp("use a path in the workspace, or ask the user to add the folder to permissions.additionalDirectories")
}

func (p *Policy) denied(path, verb string, r *rule) error {
	return message.New("%s may not be %s: %s denies %s", path, verb, p.show(r.source), r.text).
		WithHelp("go on without it, or ask the user to change that rule")
}

// show words a path for a message.
func (p *Policy) show(path string) string {
	if rel, ok := fspath.Rel(p.root, path); ok && rel != "." {
		return rel
	}
	return path
}
