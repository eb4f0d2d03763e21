package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// remove takes note that a command deletes a name, with all under it if recursive.
func (j *judge) remove(c *shell.Command, word string, recursive bool) {
	path := c.Path(word)
	switch {
	case word == "" || len(path) > maxPath:
		return
	case !shell.Known(path):
		j.removeUnknown(c, path, recursive)
		return
	}
	path = entry(path)
	if info, err := os.Lstat(path); err == nil && info.IsDir() && !recursive {
		return
	}
	if strings.ContainsAny(path, "*?[") && !fspath.Exists(path) { // the shell's glob cannot see what the line moved there
		for _, d := range slices.Clone(j.tree.copies) {
			if matched, _ := filepath.Match(path, d.to); matched {
				j.destroy(c, "delete", d.to)
			}
		}
	}
	j.changeTree(c, path)
	// Out there, the command may see what the guard does not: it may run as another user.
	if recursive && !fspath.Exists(path) && !under(j.tree.folders, path) && len(j.tree.contents(path)) == 0 && j.zoneOf(path) == outside {
		j.askOutside(c, "delete", path)
	}
	j.destroy(c, "delete", path)
}

// removeUnknown takes each unknown part of a path for any name.
func (j *judge) removeUnknown(c *shell.Command, path string, recursive bool) {
	j.change(c, path)
	// A name that the line made is known by its known parts.
	if _, made := j.tree.written[path]; (made || j.tree.folders[path]) && strings.Trim(filepath.Base(path), shell.Unknown) != "" {
		return
	}
	path = strings.TrimRight(path, "/*")
	if isArtifact(path[strings.LastIndex(path, shell.Unknown):], true) {
		return
	}
	j.wantsDepth = true
	switch dir, _ := filepath.Split(path[:strings.Index(path, shell.Unknown)]); {
	case dir == "":
		j.askUnknown(c, "delete a path")
	case path[len(dir):] == shell.Unknown && recursive:
		j.remove(c, dir, true)
	default:
		pattern := strings.ReplaceAll(filepath.ToSlash(path[len(dir):]), shell.Unknown, "*")
		matches, _ := doublestar.Glob(os.DirFS(dir), strings.ReplaceAll(pattern, "**", "*"), doublestar.WithNoFollow())
		for _, match := range matches {
			if shell.Known(match) && j.ctx.Err() == nil {
				j.remove(c, dir+match, recursive)
			}
		}
	}
}

var disk = lazy.Regexp(`^/dev/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|mapper/|md\d)`)

// Write takes note of text that is sent to a file.
func (j *judge) Write(c *shell.Command, path string, appends bool, content shell.Stream) {
	switch {
	case disk().MatchString(path):
		j.ask(c, "overwrite the disk "+path, "write to a file instead")
		return
	case isDevice(path) || len(path) > maxPath:
		return
	}
	j.change(c, path)
	j.wantsDepth = j.wantsDepth || !shell.Known(path) && !appends && content.Text == "" // it empties files that a listing may name
	path = followed(path)
	if fspath.IsDir(path) {
		return
	}
	switch before, made := j.tree.written[path]; {
	case appends && made && len(before.Text) < shell.MaxSize:
		before.Text += content.Text
		j.tree.written[path] = before
	case appends && (fspath.Exists(path) || len(j.tree.contents(path)) > 0):
	default:
		j.replace(c, path, isAuthored(content) || j.isRelayed(content, path) || isRecalled(c, content, path))
		j.tree.written[path] = content
	}
	for _, g := range j.printers("diff", content) {
		g.saveDiff()
	}
	for _, source := range content.Whole {
		source = followed(source)
		if source != path && shell.Known(source) && !fspath.IsDir(source) {
			j.tree.copy(c.Step, source, filepath.Join(path, filepath.Base(source))) // as in an archive
		}
	}
}

func isDevice(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/") || strings.HasPrefix(path, "/proc/") ||
		strings.HasPrefix(path, "/sys/")
}

// isAuthored reports whether content is a new text for a file, as the host's Write tool would be given.
func isAuthored(content shell.Stream) bool {
	text := strings.TrimSpace(content.Text)
	return content.Typed && text != "" || shell.Known(text) && strings.Contains(text, "\n")
}

// isDerived reports whether content was made from the file that it replaces.
func isDerived(content shell.Stream, path string) bool {
	return slices.ContainsFunc(content.Sources, func(source string) bool { return followed(source) == path })
}

// isRecalled reports whether content may be what a substitution made of the file, before that was emptied.
func isRecalled(c *shell.Command, content shell.Stream, path string) bool {
	return !shell.Known(content.Text) && isDerived(shell.Stream{Sources: c.Recalled}, path)
}

// isRelayed reports whether content was made from a file that the line derived from the one that it replaces.
func (j *judge) isRelayed(content shell.Stream, path string) bool {
	return slices.ContainsFunc(content.Sources, func(source string) bool {
		return followed(source) != path && isDerived(j.tree.written[followed(source)], path)
	})
}

// replace takes note that a file gets other content. In the workspace, an edit loses nothing.
func (j *judge) replace(c *shell.Command, path string, edit bool) {
	if !edit || j.zoneOf(path) != inside || j.isPrecious(path) {
		j.destroy(c, "overwrite", path)
	} else {
		j.targets = append(j.targets, target{c: c, path: path, destroys: true})
	}
}

// destroy takes note that what is at a name is gone, and has it looked up.
func (j *judge) destroy(c *shell.Command, verb, path string) {
	for _, origin := range j.tree.remove(path) {
		j.wantsDepth = j.wantsDepth || j.carriedUnknown
		j.later(func() {
			j.assess(c, verb, origin)
			unlinks := verb == "delete" && c.Args[0] != "shred"
			j.targets = append(j.targets, target{c: c, path: origin, unlinks: unlinks, destroys: !j.tree.kept(origin)})
		})
	}
}

func (j *judge) askOutside(c *shell.Command, verb, path string) {
	j.ask(c, verb+" "+j.show(path)+", which is outside the workspace",
		"keep to the workspace and temporary folders, or have the user do it")
}

func (j *judge) askVital(c *shell.Command, path string) {
	what := "holds the workspace"
	if path == j.home {
		what = "is the home folder"
	} else if !fspath.Within(j.root, path) {
		what = "holds the home folder"
	}
	j.ask(c, "delete "+j.show(path)+", which "+what, "name only what should go")
}
