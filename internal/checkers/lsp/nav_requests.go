package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"squiggle/internal/checkers/lsp/outline"

	"github.com/sourcegraph/jsonrpc2"
)

// positionParams has the fields of the requests for definitions, references and renames.
type positionParams struct {
	TextDocument textDocument    `json:"textDocument"`
	Position     position        `json:"position"`
	Context      json.RawMessage `json:"context,omitempty"`
	NewName      string          `json:"newName,omitempty"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

// linkName starts a URI that stands for a symbol's name in the linker, and for no place.
const linkName = "link:"

// locations is an answer that may be one location or a list.
type locations []location

func (l *locations) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("{")) {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]location)(l))
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type workspaceEdit struct {
	Changes         map[string][]textEdit `json:"changes"`
	DocumentChanges []struct {
		// Kind is set for the creation, move or deletion of a file.
		Kind         string       `json:"kind"`
		TextDocument textDocument `json:"textDocument"`
		Edits        []textEdit   `json:"edits"`
	} `json:"documentChanges"`
}

func (n *navigation) pointAt(s *server, at spot) positionParams {
	return positionParams{TextDocument: textDocument{URI: s.uri(at.file)}, Position: n.text(at.file).position(at.at)}
}

// spotOf gives the start of a location, or of a word in it, since servers differ in how much they include.
func (n *navigation) spotOf(s *server, l location, word string) spot {
	file, inside := s.file(l.URI)
	if !inside {
		file = cmp.Or(uriPath(l.URI), l.URI)
	}
	m := n.text(file)
	from, to := m.offset(l.Range.Start), m.offset(l.Range.End)
	if to <= from {
		return spot{file, -1}
	}
	if offsets := outline.WordOffsets(m.text[from:to], word); len(offsets) > 0 && l.Range.Start.Line == l.Range.End.Line {
		from += offsets[0]
	}
	return spot{file, from}
}

func (n *navigation) spotsOf(s *server, list []location, word string) (spots []spot) {
	for _, l := range list {
		spots = append(spots, n.spotOf(s, l, word))
	}
	return spots
}

// definitions says what the word at a spot means.
func (n *navigation) definitions(s *server, at spot, word string) ([]spot, error) {
	if s.spec.define == nil {
		return n.related(s, "definition", at, word)
	}
	list, err := s.spec.define(n.ctx, s, n.pointAt(s, at))
	return n.spotsOf(s, list, word), err
}

// related asks for the definition, references or implementation of the word at a spot.
func (n *navigation) related(s *server, what string, at spot, word string) ([]spot, error) {
	params := n.pointAt(s, at)
	if what == "references" {
		params.Context = json.RawMessage(`{"includeDeclaration": true}`)
	}
	var list locations
	err := s.call(n.ctx, "textDocument/"+what, params, &list)
	return n.spotsOf(s, list, word), err
}

// A wrapping is the text that a rename puts around the new name, as in `old: new` for a shorthand.
type wrapping struct{ before, after string }

var errStrayEdit = errors.New("it wants to change more than the name")

// edits asks how to rename the word at a spot. It accepts only edits that replace that very word.
func (n *navigation) edits(s *server, at spot, word, newName string) (map[spot]wrapping, error) {
	params := n.pointAt(s, at)
	params.NewName = newName
	var answer workspaceEdit
	if err := s.call(n.ctx, "textDocument/rename", params, &answer); err != nil {
		return nil, err
	}
	if answer.Changes == nil {
		answer.Changes = map[string][]textEdit{}
	}
	for _, change := range answer.DocumentChanges {
		if change.Kind != "" {
			return nil, errStrayEdit
		}
		answer.Changes[change.TextDocument.URI] = change.Edits
	}
	all := map[spot]wrapping{}
	for uri, list := range answer.Changes {
		for _, e := range list {
			where := n.spotOf(s, location{uri, e.Range}, word)
			w, ok := n.wrappingOf(where, e, word, newName)
			if !ok && n.own(where.file) && (where.file == at.file || !s.spec.staleIndex) {
				return nil, errStrayEdit
			}
			all[where] = w
		}
	}
	return all, nil
}

func (n *navigation) wrappingOf(where spot, e textEdit, word, newName string) (w wrapping, ok bool) {
	offsets := outline.WordOffsets([]byte(e.NewText), newName)
	m := n.text(where.file)
	from, to := m.offset(e.Range.Start), m.offset(e.Range.End)
	if to < from || strings.TrimPrefix(string(m.text[from:to]), "#") != word || len(offsets) != 1 {
		return w, false
	}
	w = wrapping{strings.TrimPrefix(e.NewText[:offsets[0]], "#"), e.NewText[offsets[0]+len(newName):]}
	// A server keeps the old name of an import or export. We rename its users too.
	if w == (wrapping{before: word + " as "}) || w == (wrapping{after: " as " + word}) {
		return wrapping{}, true
	}
	return w, true
}

// declined gives the reason of a server that would not answer a request.
func declined(err error) (reason string, ok bool) {
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return oneLine(refusal.Message), true
	}
	return "", false
}
