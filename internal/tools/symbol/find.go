package symbol

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/message"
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
	m := message.Message{Notes: s.notChecked(slices.Concat(unchecked, d.Unchecked))}
	room := budget - len(m.Error()) - sideBudget
	// The definition and the related types get less room when there are uses to list too.
	share := room / 2
	if references {
		share = room / 4
	}
	m.Text = strings.Join(slices.Concat(
		s.definitions(s.visible(d.Definitions), share),
		s.related("implemented by:", d.ImplementedBy, file, share*2/3),
		s.related("implements:", d.Implements, file, share/3),
	), "\n")
	if references {
		s.addReferences(&m, d.References, file, room-len(m.Text))
	}
	return strings.TrimSpace(m.Error()), nil
}

// definitions quotes the first definition, and gives the places of those for other builds.
func (s Scope) definitions(all []lint.Symbol, room int) []string {
	if len(all) == 0 {
		return nil
	}
	first, how := all[0], "read the file at that place"
	signature := list(clipLines(first.Signature), room*2/3, how)
	text := s.listed(all[:1])[0] + signature
	if first.Doc != "" {
		text += "\ndoc:" + list(clipLines(first.Doc), room-len(signature)-len("\ndoc:"), how)
	}
	var others []string
	for _, sym := range all[1:] {
		line, _, _ := strings.Cut(sym.Signature, "\n")
		others = append(others, s.place(sym.At)+": "+clip(line))
	}
	return append([]string{text}, section("also declared at:", others, sideBudget/2, "search_code finds them")...)
}

// clipLines splits a text, and shortens only the lines that are far too long.
func clipLines(text string) []string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = words.Clip(line, 4*lineBudget)
	}
	return lines
}

func (s Scope) related(heading string, all []lint.Symbol, file string, room int) []string {
	visible := s.visible(all)
	slices.SortStableFunc(visible, func(x, y lint.Symbol) int { return remoteness(x.At, file) - remoteness(y.At, file) })
	return section(heading, s.listed(visible), room, "those in file_path come first")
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

func (s Scope) addReferences(m *message.Message, all []lint.Place, file string, room int) {
	places := slices.DeleteFunc(slices.Clone(all), func(p lint.Place) bool { return s.hidden(p.Path) })
	slices.SortStableFunc(places, func(x, y lint.Place) int { return remoteness(x, file) - remoteness(y, file) })
	if len(places) == 0 {
		m.Text += "\nno references"
	} else {
		m.Text += fmt.Sprintf("\n%s in %s:", words.Count(len(places), "reference"), words.Count(len(tally(places, s.show)), "file"))
	}
	quoted, fitted := fill(s.quote(places, room), room-sideBudget/2)
	m.Text += quoted
	if rest := places[fitted:]; len(rest) > 0 {
		groups := tally(rest, func(p string) string {
			if remoteness(lint.Place{Path: p}, file) > 0 {
				p = path.Dir(p)
			}
			return s.show(p)
		})
		m.Text += fmt.Sprintf("\n%d more are in:", len(rest)) + list(groups, sideBudget*2/3, `search_code with output "files" finds them`)
		m.Help = "send one of those as file_path to list its references first; search_code pages through a single file"
	}
	if len(places) < len(all) {
		m.Notes = slices.Insert(m.Notes, 0, "more are in files that may not be read")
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
			text := []byte(lines[p.Line-1])
			start := max(0, min(p.Col-lineBudget/2, len(text)-lineBudget))
			line += ": " + strings.TrimSpace(words.Window(text, start, lineBudget))
		}
		quoted, room = append(quoted, line), room-len(line)
	}
	return quoted
}
