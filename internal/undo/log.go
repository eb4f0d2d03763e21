package undo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// The log is a header line and then one JSON record a line. The header starts with the format's
// version. Steps are numbered by counting from the first, so appending needs no reading.
const (
	logHeader  = "squiggle-undo %d %d %d\n"
	logVersion = 1
)

type header struct {
	first  int   // the number of the first step
	pruned int64 // the size of the records when the log was last pruned
}

func (h header) line() []byte { return fmt.Appendf(nil, logHeader, logVersion, h.first, h.pruned) }

// A record is either a change or the news that some steps were undone.
type record struct {
	Time    time.Time `json:"time,omitzero"`
	Call    string    `json:"call,omitempty"`
	Tool    string    `json:"tool,omitempty"`
	Command bool      `json:"command,omitempty"`
	Changes []change  `json:"changes,omitempty"`
	Undone  []int     `json:"undone,omitempty"`
}

// A change holds the sums of a file's two texts, with "" where there was no file.
type change struct {
	Path      string       `json:"path"`
	Before    string       `json:"before,omitempty"`
	After     string       `json:"after,omitempty"`
	Size      int          `json:"size,omitempty"` // of the earlier text
	Mode      fs.FileMode  `json:"mode,omitempty"`
	AfterMode *fs.FileMode `json:"after_mode,omitempty"` // nil if it is unknown, or there is no file
	Link      bool         `json:"link,omitempty"`       // Before is then of the text that it led to, which is not stored
	Lost      bool         `json:"lost,omitempty"`
	Brought   bool         `json:"brought,omitempty"`
	Secret    bool         `json:"secret,omitempty"`
	Folders   int          `json:"folders,omitempty"` // of those above it, how many were created with it
}

type step struct {
	record
	number int
	undone bool
}

type history struct {
	first int // the number of steps[0], or of the next step if there is none
	steps []step
}

func (j *Journal) logPath() string { return filepath.Join(j.dir, "log") }

// parseHeader takes a missing or damaged header for that of a new log.
func (j *Journal) parseHeader(data []byte) (h header, err error) {
	var version int
	n, _ := fmt.Fscanf(bytes.NewReader(data), logHeader, &version, &h.first, &h.pruned)
	if n > 0 && version > logVersion {
		return h, fmt.Errorf("%s has format %d, which needs a newer squiggle", j.logPath(), version)
	}
	h.first = max(h.first, 1)
	return h, nil
}

// read returns all that the log holds, passing over lines that a crash has torn.
func (j *Journal) read() (history, error) {
	data, err := os.ReadFile(j.logPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return history{}, err
	}
	head, err := j.parseHeader(data)
	if err != nil {
		return history{}, err
	}
	h := history{first: head.first}
	for line := range bytes.Lines(data) {
		var r record
		if json.Unmarshal(line, &r) == nil {
			h.add(r)
		}
	}
	return h, nil
}

func (h *history) add(r record) {
	for _, number := range r.Undone {
		if i := number - h.first; i >= 0 && i < len(h.steps) {
			h.steps[i].undone = true
		}
	}
	if len(r.Changes) == 0 {
		return
	}
	if n := len(h.steps); n > 0 && r.Call != "" && r.Call == h.steps[n-1].Call && !h.steps[n-1].undone {
		h.steps[n-1].Changes = append(h.steps[n-1].Changes, r.Changes...)
		return
	}
	h.steps = append(h.steps, step{record: r, number: h.first + len(h.steps)})
}

// rewrite replaces the log with h in one move.
func (j *Journal) rewrite(h history) error {
	var data []byte
	for _, s := range h.steps {
		data = append(data, s.line()...)
		if s.undone {
			data = append(data, record{Undone: []int{s.number}}.line()...)
		}
	}
	data = append(header{h.first, int64(len(data))}.line(), data...)
	draft := j.logPath() + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, j.logPath())
}

func (r record) line() []byte {
	line, _ := json.Marshal(r) // fails only for a year past 9999
	return append(line, '\n')
}

// A log is the file, checked and ready for one more record.
type log struct {
	header
	path   string
	info   fs.FileInfo
	prefix []byte // what must precede the record: a header, or the end of a torn line
}

func (j *Journal) openLog() (*log, error) {
	file, err := os.OpenFile(j.logPath(), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	l := &log{path: j.logPath()}
	if l.info, err = file.Stat(); err != nil {
		return nil, err
	}
	if l.info.Size() == 0 {
		l.prefix = header{first: 1}.line()
		return l, nil
	}
	head, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return nil, err
	}
	if l.header, err = j.parseHeader(head); err != nil {
		return nil, err
	}
	var last [1]byte
	if _, err = file.ReadAt(last[:], l.info.Size()-1); last[0] != '\n' {
		l.prefix = []byte("\n")
	}
	return l, err
}

func (l *log) append(r record) error {
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(slices.Concat(l.prefix, r.line()))
	return errors.Join(err, file.Close())
}
