package repomap

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"slices"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// byUse puts first the files that a newcomer would open first.
func byUse(files []*workspace.File, found *sources) []*workspace.File {
	class := func(name string) int {
		switch base := path.Base(name); {
		case isReadme(base) || lang.IsManifest(base) || slices.Contains(landmarks, base):
			return 0
		case isSource(base):
			return 1
		case base[0] != '.' && lang.Of(base).Kind != lang.Code:
			return 2
		}
		return 3
	}
	return slices.SortedStableFunc(slices.Values(files), func(a, b *workspace.File) int {
		return cmp.Or(class(a.Path)-class(b.Path), found.uses(b.Path)-found.uses(a.Path))
	})
}

var landmarks = append(host.InstructionFiles(), "CONTRIBUTING.md", "ARCHITECTURE.md", "Makefile", "justfile")

// fileList names the folder's own files, with what each declares if there is room, and reports whether it leaves some out.
func fileList(top *folder, found *sources, room int) (text string, cut bool) {
	var names, plain []string
	var rows strings.Builder
	for _, f := range byUse(top.files, found) {
		name := words.Path(path.Base(f.Path))
		names = append(names, name)
		if declared := found.declaredIn(f.Path); len(declared) == 0 || len(top.subs) > 0 && found.uses(f.Path) == 0 {
			plain = append(plain, name)
		} else if rows.Len() <= room {
			rows.WriteString("\n  " + name + ": " + words.Some(declared, 4))
		}
	}
	if rows.Len() > 0 {
		text = strings.TrimRight("\nfiles: "+strings.Join(plain, " "), " ") + rows.String()
		if len(text) <= room {
			return text, false
		}
	}
	text = "\nfiles: " + strings.Join(names, " ")
	if len(names) == 0 {
		return "", false
	} else if len(text) <= room {
		return text, false
	}
	return cmp.Or(line("files: ", names, " ", "file", room), "\nfiles: "+fmt.Sprint(len(names))), true
}

// symbolList gives the most used symbols. A few from each folder come before more from any, and before what a subfolder keeps to itself.
func symbolList(s Scope, top *folder, found *sources, room int) string {
	head := "\nmost referenced (files that use each):"
	if found.read < found.all {
		head = fmt.Sprintf("\nmost referenced (files that use each, in a sample of %d of %d):", found.read, found.all)
	}
	var first, later []*symbol
	perFolder := map[string]int{}
	for _, sym := range found.ranked {
		dir, most := path.Dir(sym.file), found.ranked[0].uses
		private := path.Ext(sym.file) == ".go" && !token.IsExported(sym.name) && dir != top.path
		if private || sym.uses*15 < most || perFolder[dir] >= 3 && sym.uses*2 < most {
			later = append(later, sym)
		} else {
			first, perFolder[dir] = append(first, sym), perFolder[dir]+1
		}
	}
	row := func(sym *symbol) string {
		return fmt.Sprintf("\n  %s:%d: %s %s (%d)", s.show(sym.file), sym.line, sym.kind, sym.name, sym.uses)
	}
	var chosen []*symbol
	room -= len(head)
	for _, sym := range append(first, later...) {
		room -= len(row(sym))
		if room < 0 {
			break
		}
		chosen = append(chosen, sym)
	}
	if len(chosen) == 0 {
		return ""
	}
	for _, sym := range slices.SortedFunc(slices.Values(chosen), mostUsedFirst) {
		head += row(sym)
	}
	return head
}
