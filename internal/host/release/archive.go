package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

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
	// With the programs at hand, the hosts need no launcher between.
	packaged := manifest.Packaged(manifest.Programs{
		Hook: manifest.Executable("libexec/squiggle-hook", system), Server: manifest.Executable("libexec/squiggle", system),
	}, o.Owner)
	plugins := slices.Sorted(maps.Keys(packaged))
	everywhere, programs := append([]string{""}, plugins...), []string{""}
	for _, folder := range plugins {
		programs = append(programs, folder+"libexec/")
		for name, data := range packaged[folder] {
			list = append(list, entry{name: folder + name, data: data, mode: 0o644})
		}
	}
	add(take(built, "squiggle*", 0o755, programs...))
	add(take(built, noticesFile, 0o644, everywhere...))
	if o.License != "" {
		add(take(repository, licenseFiles, 0o644, everywhere...))
	}
	for _, pattern := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/*.*"} {
		add(take(repository, pattern, 0o644, ""))
	}
	add(take(repository, "skills/*/SKILL.md", 0o644, plugins...))
	slices.SortFunc(list, func(a, b entry) int {
		return strings.Compare(a.linkTo+"\x00"+a.name, b.linkTo+"\x00"+b.name) // links last
	})
	return list, err
}

const (
	noticesFile  = "THIRD_PARTY_NOTICES.txt"
	licenseFiles = "LICENSE*"
)

func isLicense(name string) bool {
	matched, _ := path.Match(licenseFiles, name)
	return matched
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-.]\w+)*$`)

// notices gives the licences of Go and of each module that is linked into a target's programs.
func notices(t target) ([]byte, error) {
	const form = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{"\t"}}{{.Dir}}{{end}}{{else}}Go{{"\t"}}{{.Root}}{{end}}`
	out, err := t.goCommand("list", "-deps", "-f", form, "./cmd/...").Output()
	if err != nil {
		return nil, err
	}
	text := []byte("squiggle includes the following software.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(out)))) {
		name, dir, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		entries, _ := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return e.IsDir() || !noticeName.MatchString(e.Name()) || strings.HasSuffix(e.Name(), ".go")
		})
		if dir != "" && len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence in %s", name, dir)
		}
		for _, e := range entries {
			notice, err := os.ReadFile(filepath.Join(dir, e.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s: %s ====\n\n%s", name, e.Name(), notice)
		}
	}
	return text, nil
}

// stamp is every entry's time, so that the clock does not reach the bytes.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// tarOf stores the copies of a program as hard links.
func tarOf(top string, files []entry) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	for _, f := range files {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: top + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.data)),
			ModTime: stamp}
		if f.linkTo != "" {
			header.Typeflag, header.Linkname, header.Size, f.data = tar.TypeLink, top+"/"+f.linkTo, 0, nil
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}

func zipOf(top string, files []entry) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		header := &zip.FileHeader{Name: top + "/" + f.name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode)
		file, err := w.CreateHeader(header)
		if err == nil {
			_, err = file.Write(f.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
