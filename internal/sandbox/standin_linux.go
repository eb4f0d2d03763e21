package sandbox

import (
	"encoding/json"
	"path/filepath"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

// jsonValue matches a string with the colon that makes it a key, or a number.
var jsonValue = lazy.Regexp(`"(?:[^"\\]|\\.)*"(?:\s*:)?|-?\d[\d.eE+-]*`)

// standIn gives what a program reads in place of a secret file of the project. That is nothing,
// but JSON keeps its keys, since a type checker takes the type of an imported file from them.
func standIn(file string) []byte {
	if filepath.Ext(file) != ".json" {
		return nil
	}
	text, _ := fspath.ReadSmall(file, 1<<20)
	if !json.Valid(text) {
		return nil
	}
	return jsonValue().ReplaceAllFunc(text, func(value []byte) []byte {
		switch {
		case value[len(value)-1] == ':':
			return value
		case value[0] == '"':
			return []byte(`""`)
		}
		return []byte("0")
	})
}
