// Package repomap draws the map of a folder: what is where, what is used most, and how it is built and tested.
//
// A map follows from the files and the budget alone. Work is bounded by counts and not by
// time, so the same files always give the same map. Nothing is run.
package repomap

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// Budgets of a map, in bytes.
const (
	LeastBudget   = 1000
	DefaultBudget = 4000
)

// A Scope is what may be mapped, and how its reader sees paths.
type Scope struct {
	Snapshot *workspace.Snapshot
	// Hidden files are not read, named or counted.
	Hidden func(rel string) bool
	Show   func(rel string) string
	// More says how to get what was cut, and Ignored how to see files that git ignores.
	More, Ignored string
}

// maxFile is the size past which a file is taken for data, and not read.
const maxFile = 512 << 10

// text gives a file's text with plain line ends, or "" if it is not there to be read.
// A link is not followed, since what it leads to may be hidden.
func (s Scope) text(name string) string {
	f := s.Snapshot.File(name)
	if f == nil || f.Ignored || f.Size > maxFile || f.Mode&fs.ModeSymlink != 0 || s.Hidden(name) {
		return ""
	}
	raw, _ := f.Text()
	text, _, _ := textfile.Decode(raw)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func (s Scope) has(name string) bool {
	f := s.Snapshot.File(name)
	return f != nil && !f.Ignored && !s.Hidden(name)
}

// show spells a path so that it stays on its line.
func (s Scope) show(rel string) string { return words.Path(s.Show(rel)) }

// Draw maps the folder rel in at most budget bytes, or LeastBudget.
func Draw(ctx context.Context, s Scope, rel string, budget int) (string, error) {
	top := buildTree(s, path.Clean(rel))
	if top.total == 0 {
		return message.Message{Text: s.show(top.path) + "/ is empty, or all of it is ignored", Help: s.Ignored}.Error(), nil
	}
	found := readSources(ctx, s, top)
	if err := ctx.Err(); err != nil {
		return "", err
	}
	budget = max(budget, LeastBudget)
	m := message.Message{Text: heading(s, top, found, budget), Help: s.More}
	room := budget - len(m.Error())

	// Folders come first, but leave some room for the rest, which then takes what they did not need.
	symbols := symbolList(s, top, found, room/5)
	files, _ := fileList(top, found, room/8)
	folders, foldersCut := folderList(s, top, found, budget/DefaultBudget, room-len(symbols)-len(files))
	files, filesCut := fileList(top, found, room-len(folders)-len(symbols))
	symbols = symbolList(s, top, found, min(room-len(folders)-len(files), room/4))
	if !foldersCut && !filesCut {
		m.Help = ""
	}
	m.Text += folders + files + symbols
	return words.Clip(m.Error(), budget), nil // which cuts only where the folder's own path is very long
}

// heading says what the folder is, and how to build, test and start it.
func heading(s Scope, top *folder, found *sources, budget int) string {
	text := fmt.Sprintf("%s/ holds %s", s.show(top.path), words.Count(top.total, "file"))
	if names := top.languages(); len(names) > 0 {
		text += " (" + strings.Join(names, ", ") + ")"
	}
	if about := purpose(s, top); about != "" {
		text += ": " + clip(about, min(budget/16, 300))
	}
	build, test := commands(s, top)
	text += line("build: ", build, "; ", "", budget/16) + line("test: ", test, "; ", "", budget/16)
	var starts []string
	for _, name := range entryPoints(s, top, found) {
		starts = append(starts, s.show(name))
	}
	return text + line("entry points: ", starts, ", ", "", budget/12)
}

// line lists as many items as fit in room bytes, and counts the rest. It is empty if none fits.
func line(head string, items []string, separator, noun string, room int) string {
	fitted, size := 0, len("\n")+len(head)
	for i, item := range items {
		size += len(item)
		if size > room {
			break
		}
		if size+len(more(len(items)-i-1, noun)) <= room {
			fitted = i + 1
		}
		size += len(separator)
	}
	if fitted == 0 {
		return ""
	}
	return "\n" + head + strings.Join(items[:fitted], separator) + more(len(items)-fitted, noun)
}

func more(n int, noun string) string {
	switch {
	case n == 0:
		return ""
	case noun == "":
		return fmt.Sprintf(" and %d more", n)
	}
	return " and " + words.Count(n, "more "+noun)
}

// clip makes a text one line, and cuts it after a word.
func clip(text string, most int) string {
	text = words.Line(text, most)
	if cut, ok := strings.CutSuffix(text, "…"); ok {
		if i := strings.LastIndexByte(cut, ' '); i > most/2 {
			return strings.TrimRight(cut[:i], ",;:") + "…"
		}
	}
	return text
}
