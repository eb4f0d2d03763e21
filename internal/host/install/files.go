package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/workspace/atomicwrite"
	"squiggle/internal/workspace/blob"
)

// maxSettings is far above the largest .claude.json, which holds a history.
const maxSettings = 64 << 20

// A file is as it was when read. One that is missing is empty.
type file struct {
	path, real string
	exists     bool
	mode       fs.FileMode
	raw        []byte
	text       string
	encoding   textfile.Encoding
}

func readFile(path string) (f file, err error) {
	f = file{path: path, real: fspath.Real(path)}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, deadLink(path)
	case err != nil:
		return f, err
	case !info.Mode().IsRegular():
		return f, fmt.Errorf("%s is not a regular file", Show(path))
	case info.Size() > maxSettings:
		return f, fmt.Errorf("%s is over the limit of %d MiB", Show(path), maxSettings>>20)
	}
	if f.raw, err = os.ReadFile(path); err != nil {
		return f, err
	}
	text, encoding, err := textfile.Decode(f.raw)
	f.exists, f.mode, f.text, f.encoding = true, info.Mode(), string(text), encoding
	return f, f.locate(err)
}

var errDeadLink = errors.New("is a link to nothing")

// deadLink names the link, if it is one, for which a file does not exist and cannot be made.
func deadLink(path string) error {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		} else if _, err := os.Readlink(path); err == nil {
			return fmt.Errorf("%s %w", Show(path), errDeadLink)
		}
	}
	return nil
}

// locate puts the file's name, and any line, before an error about its text.
func (f file) locate(err error) error {
	if e, ok := errors.AsType[*syntaxError](err); ok && e.line > 0 {
		return fmt.Errorf("%s:%d: %w", Show(f.path), e.line, e)
	} else if err != nil {
		return fmt.Errorf("%s: %w", Show(f.path), err)
	}
	return nil
}

// write replaces the file that a link leads to, and not the link.
func (f file) write(raw []byte, mode fs.FileMode) atomicwrite.Write {
	base := filepath.Dir(f.real)
	if missing := missingFolders(f.real); len(missing) > 0 {
		base = filepath.Dir(missing[len(missing)-1])
	}
	return atomicwrite.Write{Base: base, Path: f.real, Before: f.raw, After: raw, Create: !f.exists, Mode: mode}
}

// missingFolders lists those that have to be made for a file, the innermost first.
func missingFolders(path string) (list []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir) && !fspath.Exists(dir); dir = filepath.Dir(dir) {
		list = append(list, dir)
	}
	return list
}

// Show shortens a path in the home folder.
func Show(path string) string {
	if dir := home(); len(dir) > 1 && fspath.Within(path, dir) {
		return "~" + strings.TrimPrefix(path, dir)
	}
	return path
}

func digest(text string) string { return blob.Sum([]byte(text)) }

// A record is what uninstall needs in order to restore each file exactly. Without it, uninstall still removes what is squiggle's.
type record struct {
	Version int `json:"version"`
	// Files go by their real paths.
	Files map[string]entry `json:"files"`
	// Folders are those that install made.
	Folders []string `json:"folders,omitempty"`
}

type entry struct {
	// Original is the text without squiggle, and Created is set if install made the file.
	Original string `json:"original"`
	Created  bool   `json:"created,omitempty"`
	// Written is the digest of the text as it was last left.
	Written string `json:"written"`
}

const recordVersion = 1

// readRecord takes a damaged record for none.
func readRecord() (r record, f file, err error) {
	if f, err = readFile(filepath.Join(fspath.State(), "install.json")); err != nil && !f.exists {
		return r, f, err
	}
	damaged := json.Unmarshal(f.raw, &r) != nil
	if r.Version > recordVersion {
		return r, f, message.New("%s was written by a newer squiggle; nothing was changed", Show(f.path)).WithHelp("run that one")
	}
	if damaged || r.Files == nil {
		r = record{Files: map[string]entry{}}
	}
	r.Version = recordVersion
	return r, f, nil
}
