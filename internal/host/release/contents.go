package main

import (
	"errors"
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

// take gives the files that match a pattern, in each of some folders. It is an error if none does.
func take(from fs.FS, pattern string, mode fs.FileMode, folders ...string) (list []entry, err error) {
	names, _ := fs.Glob(from, pattern)
	if len(names) == 0 {
		return nil, &fs.PathError{Op: "find", Path: pattern, Err: fs.ErrNotExist}
	}
	for _, name := range names {
		data, err := fs.ReadFile(from, name)
		if err != nil {
			return nil, err
		}
		list = append(list, entry{name: folders[0] + name, data: data, mode: mode})
		for _, folder := range folders[1:] {
			list = append(list, entry{folder + name, data, mode, folders[0] + name})
		}
	}
	return list, nil
}

// contents lays out an archive. A host copies a plugin's folder, so each has its own programs and licences.
func contents(repository, built fs.FS, system string, o owner) (list []entry, err error) {
	add := func(more []entry, failure error) { list, err = append(list, more...), errors.Join(err, failure) }
	const plugin, extension = "plugin/", "gemini-extension/"
	add(take(built, "squiggle*", 0o755, "", plugin+"libexec/", extension+"libexec/"))
	add(take(built, noticesFile, 0o644, "", plugin, extension))
	if o.License != "" {
		add(take(repository, licenseFiles, 0o644, "", plugin, extension))
	}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.*"} {
		add(take(repository, pattern, 0o644, ""))
	}
	add(take(repository, "skills/*/SKILL.md", 0o644, plugin, extension))
	// With the programs at hand, the hosts need no launcher between.
	programs := manifest.Programs{
		Hook: manifest.Executable("libexec/squiggle-hook", system), Server: manifest.Executable("libexec/squiggle", system),
	}
	manifests := map[string]map[string][]byte{plugin: manifest.Plugin(programs, o.Owner), extension: manifest.Extension(programs)}
	for folder, files := range manifests {
		for name, data := range files {
			list = append(list, entry{name: folder + name, data: data, mode: 0o644})
		}
	}
	slices.SortFunc(list, func(a, b entry) int {
		return strings.Compare(a.linkTo+"\x00"+a.name, b.linkTo+"\x00"+b.name) // links last
	})
	return list, err
}
