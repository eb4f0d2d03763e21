package access

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/message"
)

// What is written to these runs later, outside every sandbox, so no setting opens them.
var (
	gitInternals = matcherOf([]string{".git", "git~[0-9]"})
	hostSettings = matcherOf(host.Gather(func(h *host.Host) lang.List { return h.Protected.Sealed }))
)

// sealedPlaces lists git's and the hosts' files by where they really are, which need not have a telling name.
func sealedPlaces(s Scope, sources []source) []string {
	places := []string{managedDir}
	for _, source := range sources {
		places = append(places, source.path)
	}
	names := host.Gather(func(h *host.Host) lang.List { return h.Protected.Folders + " " + h.Protected.Files })
	for _, name := range append(slices.DeleteFunc(names, func(name string) bool { return !hostSettings.MatchPath(name, true) }), ".git") {
		places = append(places, filepath.Join(s.Root, name), filepath.Join(s.Project, name))
	}
	for i, place := range places {
		places[i] = fold(resolved(place))
	}
	// A host may keep whole worktrees in its own folder.
	root := fold(resolved(s.Root))
	return slices.DeleteFunc(places, func(place string) bool { return holds(place, root) })
}

func (p *Policy) checkSealed(t target) error {
	given := p.show(t.names[0])
	for _, name := range t.names {
		if gitInternals.MatchPath(canonical(p.show(name)), t.isDir) {
			return message.New("%s belongs to git and is never written by this tool", given).WithHelp("use a git command")
		}
	}
	for _, name := range t.names {
		linked := slices.ContainsFunc(p.sealed, func(place string) bool { return holds(place, fold(name)) })
		if linked || hostSettings.MatchPath(canonical(p.show(name)), t.isDir) {
			return message.New("%s holds settings of an agent host or of git, and is never written by this tool", given).
				WithHelp("tell the user what should change in it")
		}
	}
	return nil
}

// canonical drops from a path what some file system ignores: case, HFS+'s
// invisible characters, and NTFS's stream names and trailing dots and spaces.
func canonical(name string) string {
	parts := strings.Split(strings.TrimPrefix(fold(name), "/"), "/")
	for i, part := range parts {
		part, _, _ = strings.Cut(part, ":")
		parts[i] = strings.TrimRight(strings.Map(dropInvisible, part), ". ")
	}
	return strings.Join(parts, "/")
}

func dropInvisible(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}
