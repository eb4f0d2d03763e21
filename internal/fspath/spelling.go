package fspath

import (
	"encoding/hex"
	"path/filepath"
	"runtime"
	"strings"
)

// Stored spells a clean, absolute path as its folders list it. Many file systems take a name in any case or Unicode
// form, and Windows also takes a short name, so only paths in this spelling can be compared. Links are not resolved,
// and what does not exist stays as it is.
func Stored(path string) string {
	dir, name := filepath.Split(path)
	if name == "" || dir == "" || knownToBeStored(path) {
		return Native(path)
	}
	dir = Stored(filepath.Clean(dir))
	return filepath.Join(dir, StoredName(dir, name))
}

// Real makes a path absolute, resolves its links and gives it its Stored spelling, as far as it exists.
// Junctions count as links, by a setting in go.mod.
func Real(path string) string {
	path, _ = filepath.Abs(Native(path))
	real, err := filepath.EvalSymlinks(path)
	switch parent := filepath.Dir(path); {
	case err == nil && runtime.GOOS == "windows": // where it has looked up each name already
		return real
	case err == nil:
		return Stored(real)
	case parent != path:
		parent = Real(parent)
		return filepath.Join(parent, StoredName(parent, filepath.Base(path)))
	}
	return path
}

// FromURI gives the path, with slashes, of a file: URI, and any other text as it is. Package net/url would slow the hook's start.
func FromURI(uri string) string {
	rest, isURI := strings.CutPrefix(uri, "file:")
	if !isURI {
		return uri
	}
	pieces := strings.Split(strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//"), "%")
	for i, piece := range pieces[1:] {
		if decoded, err := hex.DecodeString(piece[:min(len(piece), 2)]); err == nil && piece != "" {
			pieces[i+1] = string(decoded) + piece[2:]
		} else {
			pieces[i+1] = "%" + piece
		}
	}
	path := strings.Join(pieces, "")
	if len(path) > 2 && path[0] == '/' && filepath.VolumeName(path[1:3]) != "" {
		return path[1:]
	}
	return path
}
