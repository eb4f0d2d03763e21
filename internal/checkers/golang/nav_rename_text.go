package golang

import (
	"bytes"
	"go/format"
	"slices"

	"squiggle/lint"
)

// A splice replaces the bytes of old, which start at offset.
type splice struct {
	offset   int
	old, new string
}

type splices map[*source][]splice

// rewrite makes the new texts.
func (r *renamer) rewrite() *lint.Refusal {
	all := splices{}
	for _, o := range r.sites {
		all[o.file] = append(all[o.file], splice{o.offset, r.from, r.to})
	}
	for _, e := range r.group {
		r.spliceDoc(all, e, r.from, r.to)
	}
	known := r.knownAs()
	r.spliceLinks(all, known)
	r.spliceExamples(all, known)

	r.result.Files = map[string][]byte{}
	for _, s := range sortedSources(all) {
		text, err := r.read(s)
		if err != nil {
			return refuse("a file cannot be read", "", lint.Remark{At: lint.Place{Path: s.path}, Text: err.Error()})
		}
		slices.SortFunc(all[s], func(a, b splice) int { return a.offset - b.offset })
		var now []byte
		at := 0
		for _, sp := range slices.Compact(all[s]) {
			now, at = append(append(now, text[at:sp.offset]...), sp.new...), sp.offset+len(sp.old)
			r.result.Edits = append(r.result.Edits, r.placeAt(s, sp.offset))
		}
		r.result.Files[s.path] = keepFormatted(text, append(now, text[at:]...))
	}
	return nil
}

// keepFormatted realigns a new text if gofmt would leave the old one alone, line ends and byte order mark apart.
func keepFormatted(old, now []byte) []byte {
	if formatted, ok := formatLike(old, old); !ok || !bytes.Equal(formatted, old) {
		return now
	}
	if formatted, ok := formatLike(now, old); ok {
		return formatted
	}
	return now
}

// formatLike formats a text, and gives it the line ends and byte order mark of model.
func formatLike(text, model []byte) ([]byte, bool) {
	mark, crlf, lf := []byte("\uFEFF"), []byte("\r\n"), []byte("\n")
	out, err := format.Source(bytes.ReplaceAll(bytes.TrimPrefix(text, mark), crlf, lf))
	if bytes.Contains(model, crlf) {
		out = bytes.ReplaceAll(out, lf, crlf)
	}
	if bytes.HasPrefix(model, mark) {
		out = slices.Concat(mark, out)
	}
	return out, err == nil
}
