package guide

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
)

// An instruction file is a host's own kind of guide. The host loads it when one of its file tools touches a path that it
// is for, but not when a shell command does, and other hosts do not load it at all.

// folderFiles are about their folders. Of several in one, the host's own counts, or else the first.
var folderFiles = host.InstructionFiles()

// ruleFolders hold files whose front matter says which paths they are about.
var ruleFolders = host.Gather(func(h *host.Host) string { return h.Loads.Rules })

// innerFolders can hold the file of the folder above them.
var innerFolders = host.Gather(func(h *host.Host) string { return h.Loads.Inner })

// instructionKind gives a file's entry in folderFiles or ruleFolders, and the folder that it is about. The root's own files have none.
func instructionKind(name string) (kind, folder string) {
	if ext := path.Ext(name); ext != ".md" && ext != ".mdc" || lang.IsForeign(name) {
		return "", ""
	}
	for _, rules := range ruleFolders {
		if above, _, ok := strings.Cut("/"+name, "/"+rules+"/"); ok {
			return rules, path.Clean("." + above)
		}
	}
	if folder = path.Dir(name); slices.Contains(innerFolders, path.Base(folder)) {
		folder = path.Dir(folder)
	}
	if folder == "." || !slices.Contains(folderFiles, path.Base(name)) {
		return "", ""
	}
	return path.Base(name), folder
}

// parseInstructions gives nil for a file that no path calls for. One that is broken is the host's business.
func parseInstructions(name string, raw []byte) *Guide {
	g := &Guide{Path: name}
	g.kind, g.folder = instructionKind(name)
	text, _, _ := textfile.Decode(raw)
	optIn := slices.ContainsFunc(host.All, func(h *host.Host) bool { return h.Loads.OptIn && h.Loads.Rules == g.kind })
	body, always := string(text), !optIn
	if fields, fault := frontMatter(body); fault == nil {
		body = strings.SplitN(body, "---", 3)[min(2, strings.Count(body, "---"))]
		for _, f := range fields {
			switch f.key {
			case "alwaysapply":
				always = strings.HasPrefix(f.value().raw, "true")
			case "globs", "paths":
				f.key = Paths.String()
				fallthrough
			case "description":
				_ = g.take(f) // what was read before a fault stands
			}
		}
	}
	if body = strings.Join(strings.Fields(body), " "); body == "" || len(g.patterns) == 0 && !always {
		return nil
	}
	if len(body) <= maxDescription {
		g.Description = words.Line(body, maxDescription)
	} else {
		g.Description = cmp.Or(g.Description, "it has instructions for these files") + "; read it before you go on"
	}
	if len(g.patterns) == 0 || always && optIn {
		glob := strings.TrimPrefix(Escape(g.folder)+"/**", "./")
		g.implied, g.Triggers, g.patterns = g.folder, []Trigger{{Paths, glob, 1}}, []pattern{{Paths, glob}}
	}
	return g
}

// A Session is what decides which instruction files a host loads by itself.
type Session struct {
	host.Loads
	// Start is the folder of the workspace in which the host started.
	Start string
	// Has reports whether the workspace has a file.
	Has func(name string) bool
}

func (s Session) reads(kind string) bool {
	return kind == s.File || kind == s.Rules || kind == s.Fallback && !s.Has(s.File) && !s.Has(path.Join(s.Inner, s.File))
}

// Loaded gives the instruction files that a host has shown by itself, as its own tools read or edited some files.
func (l *Library) Loaded(s Session, opened []string) []*Guide {
	if !s.OnOpen || len(opened) == 0 {
		return nil
	}
	return l.Match(Activity{Paths: opened}, math.MaxInt, func(g *Guide) bool { return g.kind != "" && s.reads(g.kind) })
}

// Needs reports whether a guide can be news to the host's model.
func (s Session) Needs(g *Guide) bool {
	atStart := g.implied == "." && g.kind != "" || g.implied != "" && strings.HasPrefix(s.Start+"/", g.implied+"/")
	if g.kind == "" {
		_, in := skillScope(g.Path)
		return !atStart || !s.Skills.Has(in)
	}
	if !slices.Contains(folderFiles, g.kind) {
		return !atStart || !s.reads(g.kind)
	}
	present := slices.DeleteFunc(slices.Clone(folderFiles), func(kind string) bool { return kind != g.kind && !s.Has(path.Join(g.folder, kind)) })
	return present[max(slices.Index(present, s.File), 0)] == g.kind && (!atStart || !s.reads(g.kind))
}
