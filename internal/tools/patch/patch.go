// Package patch reads the patches of Codex's apply_patch, and works out where Codex will put their hunks.
// It writes nothing.
package patch

import (
	"strings"
	"unicode"
)

// An Update is the part of a patch that changes one file that exists.
type Update struct {
	Path  string // as written
	Hunks []Hunk
}

// A Hunk replaces some lines. Old and New both have its lines of context.
type Hunk struct {
	// Anchor is the text after "@@": a line that comes before the hunk.
	Anchor   string
	Old, New []string
	// AtEnd is set if Old must end the file.
	AtEnd bool
	// context has the index in Old and in New of each line of context.
	context []pair
}

type pair struct{ old, now int }

// Updates gives those of a patch. It leaves out a file that the patch names twice, since the disk does not show
// what the second part will meet. It gives none for a patch that is malformed, or is meant for another machine.
func Updates(text string) []Update {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n")
	if len(lines) < 2 || strings.TrimSpace(lines[0]) != "*** Begin Patch" || strings.TrimSpace(lines[len(lines)-1]) != "*** End Patch" {
		return nil
	}
	p := parser{named: map[string]int{}}
	for _, line := range lines[1 : len(lines)-1] {
		if !p.read(line) {
			return nil
		}
	}
	var updates []Update
	for _, u := range p.updates {
		for _, h := range u.Hunks {
			if len(h.Old)+len(h.New) == 0 {
				return nil
			}
		}
		if p.named[clean(u.Path)] == 1 {
			updates = append(updates, u)
		}
	}
	return updates
}

func clean(path string) string { return strings.TrimPrefix(path, "./") }

type parser struct {
	updates []Update
	named   map[string]int
	section string // the header that the lines are under
}

const updateHeader = "*** Update File"

// read takes one line, and reports whether it may stand there.
func (p *parser) read(line string) bool {
	bare := strings.TrimRightFunc(line, unicode.IsSpace)
	if p.section != updateHeader {
		bare = strings.TrimSpace(bare)
	}
	switch header, path, _ := strings.Cut(bare, ": "); {
	case header == updateHeader:
		p.updates = append(p.updates, Update{Path: path})
		fallthrough
	case header == "*** Add File" || header == "*** Delete File":
		p.section = header
		p.named[clean(path)]++
		return true
	case p.section != updateHeader:
		return p.section == "*** Add File" && strings.HasPrefix(line, "+")
	case header == "*** Move to":
		p.named[clean(path)]++
		return len(p.updates[len(p.updates)-1].Hunks) == 0
	}
	return p.updates[len(p.updates)-1].read(line, bare)
}

func (u *Update) read(line, bare string) bool {
	if anchor, ok := strings.CutPrefix(bare+" ", "@@ "); ok {
		u.Hunks = append(u.Hunks, Hunk{Anchor: strings.TrimSuffix(anchor, " ")})
		return true
	}
	if len(u.Hunks) == 0 {
		u.Hunks = []Hunk{{}}
	}
	switch h := &u.Hunks[len(u.Hunks)-1]; {
	case h.AtEnd:
		return bare == ""
	case bare == "*** End of File":
		h.AtEnd = true
	case line == "" || line[0] == ' ':
		context := strings.TrimPrefix(line, " ")
		h.context = append(h.context, pair{len(h.Old), len(h.New)})
		h.Old, h.New = append(h.Old, context), append(h.New, context)
	case line[0] == '-':
		h.Old = append(h.Old, line[1:])
	case line[0] == '+':
		h.New = append(h.New, line[1:])
	default:
		return false
	}
	return true
}
