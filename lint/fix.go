package lint

import (
	"bytes"
	"context"
)

// An Adviser is a Checker that can say more of one of its diagnostics, at a cost that only new ones are worth.
type Adviser interface {
	// Advise is given the name that the diagnostic says is missing, or "".
	Advise(ctx context.Context, tree Tree, d Diagnostic, missing string) Advice
}

// Advice is what a checker knows that may lead to a fix. None of it need be sure: fixes are tried before they are offered.
type Advice struct {
	Fixes []Fix
	// Names are those that could stand where a name is missing.
	Names []string
	// Help is for when no fix is sure.
	Help string
	// Lacking is the file that declares the type or package which lacks something.
	Lacking string
}

// A Fix is an edit, and the words that tell a reader to make it.
type Fix struct {
	Help string
	Edit
}

// An Edit replaces a text at a place in a diagnostic's file. With no Old it inserts.
type Edit struct {
	Line int    `json:"line"`
	Col  int    `json:"col"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Apply gives the edited text, and reports whether Old is where the edit says.
func (e Edit) Apply(text []byte) ([]byte, bool) {
	rest := text
	for range e.Line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	rest = rest[min(max(e.Col-1, 0), len(rest)):]
	after, found := bytes.CutPrefix(rest, []byte(e.Old))
	return bytes.Join([][]byte{text[:len(text)-len(rest)], after}, []byte(e.New)), found
}
