// Package edit finds where a replacement belongs, and explains it when there is no one such place.
//
// It applies an exact match, or else a unique one that differs only in line ends, trailing blanks or
// one consistent mapping of indentation. Anything looser is shown and never applied. It writes nothing.
package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/textfile"
)

// Limits past which a call is refused at once.
const (
	MaxEdits    = 500
	MaxFileSize = 16 << 20 // bytes, before and after the edit
)

// An Edit replaces Old by New in one file. An empty Old creates the file.
type Edit struct {
	Path, Old, New string
	All            bool   // replace every match
	AllName        string // what the sender's tool calls All, if not replace_all
}

// Files is the caller's view of the project. It applies the access rules.
type Files interface {
	// Open resolves a path as the model sent it. real is absolute with links resolved, and is set
	// also with an fs.ErrNotExist error. Any other error is a finished message.
	Open(path string) (real string, raw []byte, err error)
	// Show spells a real path for the model.
	Show(real string) string
	// All yields the real paths of the project's readable files.
	All() iter.Seq[string]
	// Containing returns the real paths of a few readable files that hold this one-line literal.
	Containing(text string) []string
}

// Prepare works out what the edits do, each seeing the result of those before it.
// An error is the whole explanation for the model.
func Prepare(files Files, edits []Edit) (*Plan, error) {
	if len(edits) == 0 || len(edits) > MaxEdits {
		return nil, fmt.Errorf("a call takes 1 to %d edits, and this one has %d; nothing was changed", MaxEdits, len(edits))
	}
	p := planner{files: files}
	for i, e := range edits {
		if r := p.apply(e); r != nil {
			if len(edits) > 1 {
				r.Text = fmt.Sprintf("edit %d of %d: %s", i+1, len(edits), r.Text)
			}
			return nil, &Error{Index: i, Message: r.fit(refusalBudget)}
		}
	}
	return p.plan()
}

// An Error is the refusal of one edit.
type Error struct {
	Index int // of the edit in the list
	message.Message
}

type planner struct {
	files  Files
	drafts []*draft
}

// A draft is a file with the edits so far.
type draft struct {
	*document
	real   string
	raw    []byte // as it is on disk
	enc    textfile.Encoding
	onDisk bool

	replacements int
	offsets      []int // of the first few of those, in the present text
	how          adjustments
}

func (p *planner) apply(e Edit) *refusal {
	d, r := p.open(e.Path)
	if r != nil {
		return r
	}
	if r := d.validate(e); r != nil {
		return r
	}
	exists := d.onDisk || d.replacements > 0
	if !exists && e.Old != "" {
		return missingFile(p.files, d, e)
	}
	splices, how, r := d.locate(e)
	if r == nil && len(splices) == 0 {
		r = explainMiss(p.files, d.document, e)
	}
	if r == nil {
		r = d.checkEncoding(splices, e.New)
	}
	if r == nil {
		r = d.replace(splices, how)
	}
	if r != nil && d.replacements > 0 {
		r.note("this is about %s as the earlier edits of this call would leave it", d.name)
	}
	return r
}

func (p *planner) open(path string) (*draft, *refusal) {
	real, raw, err := p.files.Open(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &refusal{Message: message.From(err)}
	}
	for _, d := range p.drafts {
		if d.real == real || err == nil && bytes.Equal(d.raw, raw) && sameFile(d.real, real) {
			return d, nil
		}
	}
	doc, enc, r := decode(p.files.Show(real), raw)
	if r != nil {
		return nil, r
	}
	d := &draft{document: doc, real: real, raw: raw, enc: enc, onDisk: err == nil}
	p.drafts = append(p.drafts, d)
	return d, nil
}

// sameFile recognises hard links, and two spellings of a name where case is ignored.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func decode(name string, raw []byte) (*document, textfile.Encoding, *refusal) {
	if len(raw) > MaxFileSize {
		return nil, textfile.Encoding{}, tooLarge(name, "is")
	}
	text, enc, err := textfile.Decode(raw)
	if err != nil {
		return nil, enc, refuse("%s is a binary file", name)
	}
	return newDocument(name, string(text)), enc, nil
}

func tooLarge(name, verb string) *refusal {
	return refuse("%s %s over the limit of %d MiB", name, verb, MaxFileSize>>20).advise("change it with a shell command")
}

// validate refuses an edit that is wrong wherever it might match.
func (d *draft) validate(e Edit) *refusal {
	switch {
	case e.Old == "" && d.text != "":
		return refuse("%s exists, and an empty old_string only creates a file", d.name).
			advise("send the text to replace as old_string")
	case e.Old == e.New && e.Old != "":
		return refuse("old_string and new_string are the same").advise("put the changed text in new_string")
	case strings.Contains(e.New, "\x00"):
		return refuse("new_string holds U+0000, which would make %s a binary file", d.name)
	}
	if _, err := d.enc.Encode([]byte(e.New)); err != nil {
		return refuse("new_string does not fit the encoding of %s: %v", d.name, err).
			advise("write the character as an escape, or convert the file to UTF-8 first")
	}
	if line := placeholder(e); line != "" {
		return refuse("new_string has %s, which would be written in place of the code it stands for", quote(line)).
			advise("write that code out, or send smaller edits that leave it alone")
	}
	return nil
}

// checkEncoding refuses splices that could damage a file whose encoding is not known.
func (d *draft) checkEncoding(splices []splice, added string) *refusal {
	const unknown = "%s is not UTF-8 and may be in a multi-byte encoding such as Shift JIS, GBK or Big5, "
	const convert = ", or convert the file with iconv, edit it and convert it back"
	doubt := d.enc.Doubt(d.text)
	for _, s := range splices {
		if doubt.Splits(s.start) || doubt.Splits(s.end) {
			return refuse(unknown+"so the change at %s could split a character", d.name, d.place(d.flatOffset(s.start))).
				advise("leave alone the character that follows a non-ASCII one" + convert)
		}
	}
	if doubt.Garbles(added) {
		return refuse(unknown+"so only ASCII can be added to it", d.name).advise("write the character as an escape" + convert)
	}
	return nil
}

// replace makes the splices, which are in order and do not overlap.
func (d *draft) replace(splices []splice, how adjustments) *refusal {
	size := len(d.text)
	for _, s := range splices {
		size += len(s.text) - (s.end - s.start)
	}
	if size > MaxFileSize {
		return tooLarge(d.name, "would be")
	}
	var text strings.Builder
	text.Grow(size)
	done := 0
	for _, s := range splices {
		text.WriteString(d.text[done:s.start])
		text.WriteString(s.text)
		done = s.end
	}
	text.WriteString(d.text[done:])
	d.record(splices, how)
	d.document = newDocument(d.name, text.String())
	return nil
}

func readable(files Files, path string) (*document, bool) {
	real, raw, err := files.Open(path)
	if err != nil {
		return nil, false
	}
	d, _, r := decode(files.Show(real), raw)
	return d, r == nil
}
