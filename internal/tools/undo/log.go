package undo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"squiggle/internal/words"
	"squiggle/internal/workspace/atomicwrite"
)

// The log is a header line and then one JSON record a line. The header starts with the format's
// version. Steps are numbered by counting from the first, so appending needs no reading.
const (
	logHeader  = "squiggle-undo %d %d %d\n"
	logVersion = 2
)

type header struct {
	version int
	first   int   // the number of the first step
	pruned  int64 // the size of the records when the log was last written whole
}

func (h header) line() []byte { return fmt.Appendf(nil, logHeader, logVersion, h.first, h.pruned) }

// A record is some of what a call changed. One with no changes says that a command began or, with no tool, that the user sent a prompt.
type record struct {
	Time time.Time `json:"time,omitzero"`
	Call
	Line    string    `json:"line,omitempty"`  // the start of a command's text
	Prompt  prompt    `json:"prompt,omitzero"` // if it is not given, that of the session's latest record
	Changes []*change `json:"changes,omitempty"`
	// Unsure is one of the files that changed during the call, perhaps by someone else's hand. They are not recorded.
	Unsure name `json:"unsure,omitempty"`
	// Redone is when it was last redone. What that replaced is kept from then on.
	Redone time.Time `json:"redone,omitzero"`
	// Undone is how version 1 marked steps as undone.
	Undone []int `json:"undone,omitempty"`
}

// A prompt is known by its time, since the user can send the same text again.
type prompt struct {
	Time time.Time `json:"time"`
	Text string    `json:"text,omitempty"`
}

// A change holds the sums of a file's two contents, with "" where there was no file.
type change struct {
	Path      name         `json:"path"`
	Before    string       `json:"before,omitempty"`
	After     string       `json:"after,omitempty"`
	Size      int64        `json:"size,omitempty"` // of the texts that were stored for it
	Kept      int64        `json:"kept,omitempty"` // of the earlier content, if Keep stored it
	Mode      fs.FileMode  `json:"mode,omitempty"`
	AfterMode *fs.FileMode `json:"after_mode,omitempty"` // nil if it is unknown, or there is no file
	Link      bool         `json:"link,omitempty"`       // Before is then of the text that it led to, which is not stored
	Lost      bool         `json:"lost,omitempty"`       // there was a file, and its content is unknown
	Folders   int          `json:"folders,omitempty"`    // of those above it, how many came or went with it

	// Whole marks what Keep saw, from the call's start to its end. It outranks the step's other changes to the file.
	Whole bool `json:"whole,omitempty"`

	// UndoneAt is set while it is undone. Changes that were undone together have the same.
	UndoneAt time.Time `json:"undone_at,omitzero"`
	// Refused is set once an undo or redo has named it as in the way. The next one passes over it while it is.
	Refused bool `json:"refused,omitempty"`
}

// unknownSum stands for a content that could not be read, and equals that of no file.
const unknownSum = "?"

func (c *change) undone() bool { return !c.UndoneAt.IsZero() }

// A name is a path from the workspace's root, with slashes. One that is not UTF-8 is stored as its bytes.
type name string

type rawName struct {
	Bytes []byte `json:"bytes"`
}

func (n name) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return json.Marshal(string(n))
	}
	return json.Marshal(rawName{[]byte(n)})
}

func (n *name) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*string)(n))
	}
	var raw rawName
	err := json.Unmarshal(data, &raw)
	*n = name(raw.Bytes)
	return err
}

// String is safe for a terminal.
func (n name) String() string { return words.Path(string(n)) }

// A step is all that one call changed. One with no changes has the number 0.
type step struct {
	record
	number int
}

type history struct {
	first int // the number of the first step that has one, or of the next if none has
	steps []*step
	// prompts has each session's latest.
	prompts map[string]prompt
}

// recentSteps is how far back the other records of a call are looked for.
const recentSteps = 16

func (h *history) next() int {
	for _, s := range slices.Backward(h.steps) {
		if s.number != 0 {
			return s.number + 1
		}
	}
	return h.first
}

func (h *history) numbered(number int) *step {
	if i := slices.IndexFunc(h.steps, func(s *step) bool { return s.number == number }); i >= 0 {
		return h.steps[i]
	}
	return nil
}

// add joins a record to its call's step, or starts one. Changes join only the latest, so that steps stay in order.
func (h *history) add(r record) {
	if len(r.Undone) > 0 {
		for _, number := range r.Undone {
			if s := h.numbered(number); s != nil {
				for _, c := range s.Changes { // what they removed was not kept
					c.UndoneAt, c.Refused = s.Time, true
				}
			}
		}
		return
	}
	if r.Tool == "" && len(r.Changes) == 0 {
		h.prompts[r.Session] = r.Prompt
		return
	}
	if r.Prompt.Time.IsZero() {
		r.Prompt = h.prompts[r.Session]
	}
	next := h.next()
	for i := len(h.steps) - 1; r.ID != "" && i >= max(0, len(h.steps)-recentSteps); i-- {
		switch s := h.steps[i]; {
		case s.ID != r.ID:
		case len(r.Changes) == 0, s.number != 0 && s.number == next-1 && !slices.ContainsFunc(s.Changes, (*change).undone):
			s.Changes, s.Unsure, s.Line = append(s.Changes, r.Changes...), cmp.Or(s.Unsure, r.Unsure), cmp.Or(s.Line, r.Line)
			return
		case s.number == 0:
			r.Unsure, r.Line, r.Prompt = s.Unsure, s.Line, s.Prompt
			h.steps = slices.Delete(h.steps, i, i+1)
		default:
			r.Line, r.Prompt = s.Line, s.Prompt
		}
	}
	s := &step{record: r}
	if len(r.Changes) > 0 {
		s.number = next
	}
	h.steps = append(h.steps, s)
}

func (j *Journal) logPath() string { return filepath.Join(j.dir, "log") }

// parseHeader takes a missing or damaged header for that of a new log.
func (j *Journal) parseHeader(data []byte) (h header, err error) {
	_, _ = fmt.Fscanf(bytes.NewReader(data), logHeader, &h.version, &h.first, &h.pruned)
	if h.version > logVersion {
		return h, fmt.Errorf("%s has format %d, which needs a newer squiggle", j.logPath(), h.version)
	}
	h.first = max(h.first, 1)
	return h, nil
}

// read returns all that the log holds, passing over lines that a crash has torn.
func (j *Journal) read() (*history, error) {
	data, err := os.ReadFile(j.logPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	head, err := j.parseHeader(data)
	if err != nil {
		return nil, err
	}
	h := &history{first: head.first, prompts: map[string]prompt{}}
	for line := range bytes.Lines(data) {
		var r record
		if json.Unmarshal(line, &r) == nil && !slices.Contains(r.Changes, nil) {
			h.add(r)
		}
	}
	return h, nil
}

// rewrite replaces the log with h in one move. If durable, a power cut leaves the one or the other.
func (j *Journal) rewrite(h *history, durable bool) error {
	var data []byte
	for i, s := range h.steps {
		r := s.record
		if slices.ContainsFunc(h.steps[i+1:min(len(h.steps), i+1+recentSteps)], func(later *step) bool { return later.ID == s.ID }) {
			r.ID = "" // they are apart, and must not join when they are read again
		}
		data = append(data, r.line()...)
	}
	for session, p := range h.prompts {
		if j.now().Sub(p.Time) < j.limits.age {
			data = append(data, record{Call: Call{Session: session}, Prompt: p}.line()...)
		}
	}
	data = append(header{first: h.first, pruned: int64(len(data))}.line(), data...)
	return atomicwrite.ReplaceWith(j.logPath(), func(w io.Writer) error {
		if _, err := w.Write(data); err != nil || !durable {
			return err
		}
		return w.(*os.File).Sync()
	})
}

// flushLog makes the log outlast a power cut, with the folders that name it and the contents.
func (j *Journal) flushLog() error {
	err := j.flush(j.logPath())
	for _, dir := range []string{j.store.texts.Dir, j.store.files, j.dir} {
		_ = j.flush(dir) // it may be missing, and not every system can flush a folder
	}
	return err
}

func (r record) line() []byte {
	line, _ := json.Marshal(r) // fails only for a year past 9999
	return append(line, '\n')
}

// append adds a record, and prunes the journal if that is due.
func (j *Journal) append(r record) error {
	file, err := os.OpenFile(j.logPath(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	due, err := j.appendTo(file, r)
	if err = errors.Join(err, file.Close()); err != nil || !due {
		return err
	}
	return j.prune()
}

func (j *Journal) appendTo(file *os.File, r record) (pruneDue bool, err error) {
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	if info.Size() == 0 {
		_, err = file.Write(append(header{first: 1}.line(), r.line()...))
		return false, err
	}
	start, err := io.ReadAll(io.NewSectionReader(file, 0, 64))
	if err != nil {
		return false, err
	}
	head, err := j.parseHeader(start)
	if err != nil {
		return false, err
	}
	line, last := r.line(), make([]byte, 1)
	if _, err := file.ReadAt(last, info.Size()-1); err != nil || last[0] != '\n' { // a torn line
		line = append([]byte("\n"), line...)
	}
	_, err = file.Write(line)
	return isPruneDue(head, info, r), err
}
