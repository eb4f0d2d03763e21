package access

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/message"
)

const settingsFile = ".squiggle.toml"

// Marks are what squiggle's own settings and defaults say of a path. The host's rules play no part.
type Marks struct {
	Secret   error // the refusal to read it, or nil
	Protect  error // the refusal to write it, or nil
	Settings bool  // it decides what squiggle does, or whether a host calls it
}

// Marks looks an absolute path up under each name that its links give it.
func (p *Policy) Marks(path string) Marks {
	path = filepath.Clean(path)
	t, err := p.locate(path)
	if err != nil {
		t = target{names: []string{path}}
	}
	return p.marks(t)
}

// NameMarks is Marks for a file's name alone, as when a link is itself removed.
func (p *Policy) NameMarks(path string) Marks { return p.marks(target{names: []string{path}}) }

// MayProtect reports whether anything at or under a folder can be protected.
func (p *Policy) MayProtect(dir string) bool { return len(p.protect.touching(dir)) > 0 }

func (p *Policy) marks(t target) (m Marks) {
	for _, name := range t.names {
		folded := fold(name)
		if why := p.secrecy(name, folded, t.isDir); why != "" {
			m.Secret = message.New("%s is secret and is never read: %s", p.show(t.names[0]), why).
				WithHelp("go on without its contents, or ask the user for the one fact that you need")
		}
		if g := p.protect.matchName(folded, false); g != nil {
			m.Protect = message.New("%s is protected and is never written: [guard] protect has %q", p.show(t.names[0]), g.text).
				WithHelp("leave it as it is, and tell the user what should change in it")
		}
		m.Settings = m.Settings || p.isHookSettings(folded)
	}
	return m
}

// secrecy says why a name is secret, or returns "".
func (p *Policy) secrecy(name, folded string, isDir bool) string {
	if g := p.secret.matchName(folded, false); g != nil {
		return fmt.Sprintf("[guard] secret has %q", g.text)
	}
	if k := p.kindOf(folded); k != nil && !isDir && k.holdsOnDisk(name) {
		return k.why
	}
	return ""
}

// kindOf gives the kind of secret that a file is or may be by default, or nil.
func (p *Policy) kindOf(folded string) *kind {
	// The folders above the workspace say nothing about what is in it.
	if k := kindOf(strings.TrimPrefix(folded, p.folded+"/")); k != nil && p.public.matchName(folded, false) == nil {
		return k
	}
	return nil
}

func (p *Policy) checkMarks(t target, write bool) error {
	m := p.marks(t)
	switch {
	case m.Secret != nil || !write:
		return m.Secret
	case m.Protect != nil:
		return m.Protect
	case slices.ContainsFunc(t.names, func(name string) bool { return path.Base(canonical(name)) == settingsFile }),
		fold(t.real) == p.ownSettings:
		return message.New("%s holds squiggle's settings, and is never written by this tool", p.show(t.names[0])).
			WithHelp("tell the user what should change in it")
	}
	return nil
}

// hookSettings is the part of hostSettings that can turn a hook off, and squiggle's own file.
var hookSettings = matcherOf(append(host.Gather(func(h *host.Host) lang.List { return h.Protected.Switches }), settingsFile))

func (p *Policy) isHookSettings(folded string) bool {
	if slices.Contains(p.settingsFiles, folded) {
		return true
	}
	rel := strings.TrimPrefix(folded, p.folded)
	return strings.Contains(rel, "/.") && hookSettings.MatchPath(strings.TrimPrefix(rel, "/"), false)
}

// loadMarks takes in the scope's globs, and finds where the settings files really are.
func (p *Policy) loadMarks(sources []source) {
	globs := func(text string) rules { return rule{text: text, glob: true}.anchored(p.root, path.Clean("/"+text)) }
	for _, text := range p.scope.Protect {
		p.protect = append(p.protect, globs(text)...)
	}
	for _, text := range p.scope.Secret {
		if rest, ok := strings.CutPrefix(text, "!"); ok {
			p.public = append(p.public, globs(rest)...)
		} else {
			p.secret = append(p.secret, globs(text)...)
		}
	}
	p.ownSettings = fold(resolved(filepath.Join(p.root, settingsFile)))
	p.settingsFiles = []string{p.ownSettings}
	for _, s := range sources {
		p.settingsFiles = append(p.settingsFiles, fold(resolved(s.path)))
	}
}
