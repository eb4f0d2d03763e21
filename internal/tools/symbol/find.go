package symbol

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/words"
	"squiggle/lint"
)

// Find describes the symbol that a name means. If file is not empty, it is a
// file or folder that declares or uses the symbol, and what is in it is listed first.
func Find(ctx context.Context, s Scope, name, file string, references bool) (string, error) {
	sym, unchecked, err := s.choose(ctx, name, file)
	if err != nil {
		return "", err
	}
	d, err := s.Source.Describe(ctx, s.Tree, sym, references)
	if err != nil {
		return "", err
	}
	var a, tail answer
	s.notChecked(&tail, slices.Concat(unchecked, d.Unchecked))
	room := budget - tail.text.Len() - sideBudget
	// The definition and the related types get less room when there are uses to list too.
	share := room / 2
	if references {
		share = room / 4
	}
	s.definitions(&a, s.visible(d.Definitions), share)
	s.related(&a, "implemented by", d.ImplementedBy, file, share*2/3)
	s.related(&a, "implements", d.Implements, file, share/3)
	if references {
		s.references(&a, d.References, file, room-a.text.Len())
	}
	return strings.TrimSpace(a.text.String() + tail.String()), nil
}

// definitions quotes the first definition, and gives the places of those for other builds.
func (s Scope) definitions(a *answer, list []lint.Symbol, room int) {
	if len(list) == 0 {
		return
	}
	first, how := list[0], "read the file at that place"
	a.line("%s: %s %s", s.place(first.At), first.Kind, first.Name)
	before := a.text.Len()
	a.list(clipLines(first.Signature), room*2/3, how)
	if first.Doc != "" {
		a.line("doc:")
		a.list(clipLines(first.Doc), room-(a.text.Len()-before), how)
	}
	var others []string
	for _, sym := range list[1:] {
		line, _, _ := strings.Cut(sym.Signature, "\n")
		others = append(others, s.place(sym.At)+": "+clip(line))
	}
	heading := "also declared at:"
	if path.Ext(first.At.Path) == ".go" {
		heading = "in other builds:"
	}
	if len(others) > 0 {
		a.line("%s", heading)
		a.list(others, sideBudget/2, "search_code finds them")
	}
}

// clipLines splits a text, and shortens only the lines that are far too long.
func clipLines(text string) []string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		if len(line) > 4*lineBudget {
			lines[i] = clip(line)
		}
	}
	return lines
}

func (s Scope) related(a *answer, heading string, list []lint.Symbol, file string, room int) {
	if list = s.visible(list); len(list) == 0 {
		return
	}
	slices.SortStableFunc(list, func(x, y lint.Symbol) int { return remoteness(x.At, file) - remoteness(y.At, file) })
	lines := make([]string, len(list))
	for i, sym := range list {
		lines[i] = fmt.Sprintf("%s: %s %s", s.place(sym.At), sym.Kind, sym.Name)
	}
	a.line("%s:", heading)
	a.list(lines, room, "those in file_path come first")
}

// remoteness is 0 for a place within a file or directly in a folder, 1 for one further down, and else 2.
func remoteness(p lint.Place, file string) int {
	switch {
	case p.Path == file || path.Dir(p.Path) == file:
		return 0
	case strings.HasPrefix(p.Path, file+"/"):
		return 1
	}
	return 2
}

func (s Scope) references(a *answer, all []lint.Place, file string, room int) {
	places := slices.DeleteFunc(slices.Clone(all), func(p lint.Place) bool { return s.hidden(p.Path) })
	slices.SortStableFunc(places, func(x, y lint.Place) int { return remoteness(x, file) - remoteness(y, file) })
	if len(places) == 0 {
		a.line("no references")
	} else {
		a.line("%s in %s:", words.Count(len(places), "reference"), words.Count(len(tally(places, s.show)), "file"))
	}
	if rest := places[a.fill(s.quote(places, room), room-sideBudget/2):]; len(rest) > 0 {
		groups := tally(rest, func(p string) string {
			if remoteness(lint.Place{Path: p}, file) > 0 {
				p = path.Dir(p)
			}
			return s.show(p)
		})
		a.line("%d more are in:", len(rest))
		a.list(groups, sideBudget*2/3, "search_code with output \"files\" finds them")
		a.line("help: send one of those as file_path to list its references first; search_code pages through a single file")
	}
	if len(places) < len(all) {
		a.line("note: more are in files that may not be read")
	}
}

// quote gives places with their source lines, until they are more than room can hold.
func (s Scope) quote(places []lint.Place, room int) (quoted []string) {
	var lines []string
	for i, p := range places {
		if room < 0 {
			break
		}
		if i == 0 || p.Path != places[i-1].Path {
			text, _ := s.Tree.Read(p.Path) // the place alone is still of use
			lines = strings.Split(string(text), "\n")
		}
		line := s.place(p)
		if 0 < p.Line && p.Line <= len(lines) {
			line += ": " + clipAround(lines[p.Line-1], p.Col-1)
		}
		quoted, room = append(quoted, line), room-len(line)
	}
	return quoted
}
