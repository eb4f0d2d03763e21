package repomap

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"squiggle/internal/words"
)

// Widths of the parts of a row, in bytes.
const (
	purposeWidth = 90
	namesWidth   = 70
)

// A layout writes the folders' rows.
type layout struct {
	Scope
	found *sources
	about map[*folder]string
	names map[*folder][]string // of files
	place map[*folder]int      // in the order in which folders get a row

	rows      int // how many do
	filesRoom int // bytes for the names of the files in each folder of code
}

// folderList gives rows to as many folders as fit, and reports whether some have none.
// Folders that are aside are opened to the given depth only.
func folderList(s Scope, top *folder, found *sources, asideDepth, room int) (text string, cut bool) {
	if len(top.subs) == 0 {
		return "", false
	}
	l := layout{Scope: s, found: found, about: map[*folder]string{}, names: map[*folder][]string{}, place: map[*folder]int{}}
	order, whole := ranked(top, asideDepth)
	for i, f := range order {
		l.place[f] = i
	}
	write := func(rows, filesRoom int) string {
		l.rows, l.filesRoom = rows, filesRoom
		return "\nfolders (files in each):" + l.below(top, "  ", room/5)
	}
	const leastRow = 10
	most := min(len(order), room/leastRow)
	if len(write(most, 0)) > room {
		return write(sort.Search(most, func(n int) bool { return len(write(n+1, 0)) > room }), 0), true
	}
	const widest = 8 * namesWidth
	for filesRoom := widest; filesRoom >= namesWidth; filesRoom /= 2 {
		if text := write(most, filesRoom); len(text) <= room {
			return text, !whole || most < len(order)
		}
	}
	return write(most, 0), !whole || most < len(order)
}

// ranked orders the folders by their priority for a row, and reports whether all have one. Those at the top come first, unless
// they are the dot folders of tools, then those with the most code. A folder never comes before the one that holds it.
func ranked(top *folder, asideDepth int) (list []*folder, whole bool) {
	const first = 1 << 30
	priority, whole := map[*folder]int{}, true
	var collect func(f *folder, depth, limit int)
	collect = func(f *folder, depth, limit int) {
		for _, sub := range f.subs {
			switch sub = sub.end(); {
			case depth == 0 && (sub.weight > 0 || !strings.HasPrefix(strings.TrimPrefix(sub.path, top.path+"/"), ".")):
				priority[sub] = first + sub.weight
			case sub.weight > 0:
				priority[sub] = min(limit, max(1, 4*sub.weight/(depth+1)))
			case f.aside && depth >= asideDepth:
				whole = false
				continue
			default:
				priority[sub] = -depth
			}
			list = append(list, sub)
			collect(sub, depth+1, priority[sub])
		}
	}
	collect(top, 0, first)
	slices.SortStableFunc(list, func(a, b *folder) int { return cmp.Or(priority[b]-priority[a], b.total-a.total) })
	return list, whole
}

func (l *layout) hasRow(f *folder) bool {
	place, ok := l.place[f.end()]
	return ok && place < l.rows
}

// below writes the rows of a folder's subfolders, and names those that have none in about width bytes.
func (l *layout) below(f *folder, indent string, width int) string {
	var b strings.Builder
	var others []*folder
	for _, sub := range f.subs {
		if l.hasRow(sub) {
			b.WriteString(l.row(sub.end(), indent))
		} else {
			others = append(others, sub)
		}
	}
	if len(others) > 0 {
		named := line(indent+"also ", f.namesOf(others), " ", "folder", width)
		b.WriteString(cmp.Or(named, "\n"+indent+words.Count(len(others), "more folder")))
	}
	return b.String()
}

// row gives a folder's purpose, or failing that some of what it holds, and then the rows below it.
func (l *layout) row(f *folder, indent string) string {
	if _, known := l.about[f]; !known {
		l.about[f] = ""
		if path.Base(f.path) != "src" || l.about[f.parent] == "" { // which would say the same again
			l.about[f] = clip(purpose(l.Scope, f), purposeWidth)
		}
		for _, file := range byUse(f.files, l.found) {
			l.names[f] = append(l.names[f], words.Path(path.Base(file.Path)))
		}
	}
	about, open, files := l.about[f], slices.ContainsFunc(f.subs, l.hasRow), ""
	if f.weight > 0 {
		files = line(indent+"  ", l.names[f], " ", "file", l.filesRoom)
	}
	if about == "" && !open && files == "" {
		about = strings.TrimPrefix(line("", append(f.namesOf(f.subs), l.names[f]...), " ", "", namesWidth), "\n")
	}
	text := strings.TrimSuffix(fmt.Sprintf("\n%s%s/ (%d): %s", indent, l.show(f.path), f.total, about), ": ") + files
	if open {
		text += l.below(f, indent+"  ", 2*namesWidth)
	}
	return text
}

// namesOf names folders from f, those with the most code first.
func (f *folder) namesOf(folders []*folder) (names []string) {
	for _, sub := range slices.SortedFunc(slices.Values(folders), heavierFirst) {
		names = append(names, words.Path(strings.TrimPrefix(sub.path, f.path+"/"))+"/")
	}
	return names
}
