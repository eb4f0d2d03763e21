package read

import (
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// folderBudget is the most bytes for each of the two lists in a folder's answer, subfolders and files.
const folderBudget = 1700

// Folder lists what the folder rel holds: its subfolders with their numbers of files, then its files.
// Ignored files are left out, and so are those that hidden reports. show spells rel for the model.
func Folder(s *workspace.Snapshot, rel string, hidden func(rel string) bool, show func(rel string) string) (string, error) {
	rel = cmp.Or(strings.TrimSuffix(rel, "/"), ".")
	c := contentsOf(s, rel, hidden)
	if c.total == 0 {
		return fmt.Sprintf("%s/ is empty, or all of it is ignored\nhelp: search_code with this path and glob: \"*\" lists ignored files too", show(rel)), nil
	}
	var folders []string
	for _, name := range c.folders {
		folders = append(folders, fmt.Sprintf("%s/ (%s)", name, words.Count(c.filesIn[name], "file")))
	}
	folderList, foldersCut := list(folders, "folder", max(folderBudget, 2*folderBudget-size(c.files)))
	fileList, filesCut := list(c.files, "file", max(folderBudget, 2*folderBudget-len(folderList)))
	out := fmt.Sprintf("%s/ holds %s:%s%s", show(rel), words.Count(c.total, "file"), folderList, fileList)
	if foldersCut || filesCut {
		out += "\nhelp: search_code with this path and a glob lists the rest"
	}
	return out, nil
}

type contents struct {
	folders, files []string // names, in path order
	filesIn        map[string]int
	total          int
}

func contentsOf(s *workspace.Snapshot, rel string, hidden func(string) bool) contents {
	c, prefix := contents{filesIn: map[string]int{}}, rel+"/"
	if rel == "." {
		prefix = ""
	}
	for _, f := range s.Files() {
		below, ok := strings.CutPrefix(f.Path, prefix)
		if !ok || hidden != nil && hidden(f.Path) {
			continue
		}
		c.total++
		if name, _, isDeeper := strings.Cut(below, "/"); !isDeeper {
			c.files = append(c.files, name)
		} else if c.filesIn[name]++; c.filesIn[name] == 1 {
			c.folders = append(c.folders, name)
		}
	}
	return c
}

const indent = "\n  "

// list prints as many rows as fit in room bytes, and counts the rest.
func list(rows []string, noun string, room int) (out string, cut bool) {
	for i, row := range rows {
		if len(out)+len(indent)+len(row) > room {
			return out + indent + "and " + words.Count(len(rows)-i, "more "+noun), true
		}
		out += indent + row
	}
	return out, false
}

func size(rows []string) (bytes int) {
	for _, row := range rows {
		bytes += len(indent) + len(row)
	}
	return bytes
}
