package main

import (
	"io/fs"
	"slices"
	"strings"

	"squiggle/internal/host/manifest"
)

// An entry is a file of an archive.
type entry struct {
	name string
	data []byte
	mode fs.FileMode
	// linkTo, if set, names an earlier entry with the same bytes.
	linkTo string
}

// contents lays out an archive. A host copies a plugin's folder, so each has its own programs.
func contents(repository, built fs.FS, system string) (list []entry, err error) {
	// take adds the files that match a pattern, to each of some folders.
	take := func(from fs.FS, pattern string, mode fs.FileMode, folders ...string) {
		names, _ := fs.Glob(from, pattern)
		if len(names) == 0 && err == nil {
			err = &fs.PathError{Op: "find", Path: pattern, Err: fs.ErrNotExist}
		}
		for _, name := range names {
			data, readErr := fs.ReadFile(from, name)
			if readErr != nil {
				err = readErr
			}
			list = append(list, entry{name: folders[0] + name, data: data, mode: mode})
			for _, folder := range folders[1:] {
				list = append(list, entry{folder + name, data, mode, folders[0] + name})
			}
		}
	}
	const plugin, extension = "plugin/", "gemini-extension/"
	take(built, "squiggle*", 0o755, "", plugin+"libexec/", extension+"libexec/")
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.*"} {
		take(repository, pattern, 0o644, "")
	}
	take(repository, "skills/*/SKILL.md", 0o644, plugin, extension)
	take(repository, manifest.Launcher.Hook, 0o755, plugin)
	take(repository, manifest.ModuleFile, 0o644, plugin)

	// With the programs at hand, the hosts need no launcher between.
	programs := manifest.Programs{
		Hook: manifest.Executable("libexec/squiggle-hook", system), Server: manifest.Executable("libexec/squiggle", system),
	}
	for folder, files := range map[string]map[string][]byte{plugin: manifest.Plugin(programs), extension: manifest.Extension(programs)} {
		for name, data := range files {
			list = append(list, entry{name: folder + name, data: data, mode: 0o644})
		}
	}
	slices.SortFunc(list, func(a, b entry) int {
		return strings.Compare(a.linkTo+"\x00"+a.name, b.linkTo+"\x00"+b.name) // links last
	})
	return list, err
}
