package install

import (
	"encoding/json"
	"errors"
	"strings"
)

// rejects says why the host would not load a settings file that we can read, or gives nil.
func (h Host) rejects(f file) error {
	d := parseOrEmpty(f.text)
	if strings.TrimSpace(f.text) == "" || d.text != f.text {
		return nil
	}
	refusal := func(offset int, what string) error {
		return f.locate(&syntaxError{d.lineAt(offset), h.Title + " does not load a file with " + what})
	}
	if !h.takesBOM && string(f.raw) != f.text {
		return refusal(0, "a byte order mark, or in any encoding but UTF-8")
	}
	for n := range d.root.All() {
		if list := children(n); len(list) > 0 && d.commaAfter(list[len(list)-1].value) >= 0 {
			return refusal(list[len(list)-1].value.EndOffset, "a trailing comma")
		}
	}
	if e, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(f.text), new(json.RawMessage))); ok && !h.takesComments {
		return refusal(int(e.Offset)-1, "a comment")
	}
	return nil
}
