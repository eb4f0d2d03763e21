package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/internal/workspace/blob"
)

// The bounds on traces.
const (
	compactFrom = 32 << 20 // from this size on, a trace gets no diffs, inputs or outputs
	maxTrace    = 48 << 20
	maxStore    = 512 << 20
	maxAge      = 30 * 24 * time.Hour
)

const (
	extension     = ".jsonl"
	pageExtension = ".html"
)

// A Store is the folder of a user's traces.
type Store struct{ Dir string }

// In gives the store of a state folder.
func In(state string) Store { return Store{filepath.Join(state, "traces")} }

// Path is the file for a session's trace. It is named by the session's id, if that is safe on every system.
func (s Store) Path(session string) string {
	if session == "" || len(session) > 80 || session[0] == '-' || strings.Trim(session, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		session = blob.Sum([]byte(session))[:32]
	}
	return filepath.Join(s.Dir, session+extension)
}

// PagePath is the file for a session's page, which goes when the trace does. It makes the folder.
func (s Store) PagePath(session string) (string, error) {
	return strings.TrimSuffix(s.Path(session), extension) + pageExtension, os.MkdirAll(s.Dir, 0o700)
}

// Append adds records to a session's trace. It is one write to the end of the file, so writers need no lock.
func (s Store) Append(session string, records ...Record) error {
	const flags = os.O_RDWR | os.O_APPEND
	f, err := os.OpenFile(s.Path(session), flags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(s.Dir, 0o700); err == nil {
			s.Prune(time.Now())
			f, err = os.OpenFile(s.Path(session), flags|os.O_CREATE, 0o600)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(EndLine(f), appendTo(f, records), f.Close())
}

// EndLine ends the last line of a file that is open for appending, in case its writer died in the middle of it.
func EndLine(f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if _, _ = f.ReadAt(last, max(0, info.Size()-1)); last[0] != '\n' {
		_, err = f.WriteString("\n")
	}
	return err
}

func appendTo(f *os.File, records []Record) error {
	info, err := f.Stat()
	if err != nil || info.Size() >= maxTrace {
		return err
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	size := func() int64 { return info.Size() + int64(lines.Len()) }
	for _, r := range records {
		r.Version = Version
		if size() >= compactFrom {
			r = withoutTexts(r)
		}
		if err := encoder.Encode(r); err != nil {
			return err
		}
		if size() >= maxTrace {
			_ = encoder.Encode(Record{Version: Version, Time: r.Time, Kind: Full, Root: r.Root}) // its time has just been encoded
			break
		}
	}
	_, err = f.Write(lines.Bytes())
	return err
}

func withoutTexts(r Record) Record {
	if r.Change != nil && r.Change.Diff != "" {
		c := *r.Change
		c.Diff, c.Omitted, r.Change = "", TooLarge, &c
	}
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].Input, r.Calls[i].Output = "", ""
	}
	return r
}

// An Entry is a trace's file.
type Entry struct {
	Name, Path string // Name is the session's id, or a hash of it
	Size       int64
	Written    time.Time
}

// List gives the traces, the one written last first.
func (s Store) List() ([]Entry, error) {
	files, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var list []Entry
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), extension)
		if info, err := file.Info(); ok && err == nil && info.Mode().IsRegular() {
			list = append(list, Entry{name, filepath.Join(s.Dir, file.Name()), info.Size(), info.ModTime()})
		}
	}
	slices.SortStableFunc(list, func(a, b Entry) int { return b.Written.Compare(a.Written) })
	return list, nil
}

// Prune removes the traces that are too old, and then the oldest until the rest fit.
func (s Store) Prune(now time.Time) {
	list, _ := s.List() // what cannot be listed cannot be removed
	var total int64
	for _, e := range list {
		total += e.Size
		if total > maxStore || now.Sub(e.Written) > maxAge {
			_ = os.Remove(e.Path) // the next pruning tries again
		}
	}
	files, _ := os.ReadDir(s.Dir)
	for _, file := range files {
		if name, isPage := strings.CutSuffix(file.Name(), pageExtension); isPage && !fspath.Exists(filepath.Join(s.Dir, name+extension)) {
			_ = os.Remove(filepath.Join(s.Dir, file.Name()))
		}
	}
}

// Find gives the file that a user means: a session's id, the start of one, or the path of a trace.
// With no name it is the latest trace of the workspace at root, or failing that of any.
func (s Store) Find(name, root string) (path string, err error) {
	if (strings.HasSuffix(name, extension) || strings.ContainsAny(name, `/\`)) && fspath.Exists(name) {
		return name, nil
	}
	list, err := s.List()
	if err != nil {
		return "", err
	}
	var names []string
	for _, e := range list {
		if name == "" && e.WorkedIn(root) || name != "" && e.Path == s.Path(name) {
			return e.Path, nil
		}
		if strings.HasPrefix(e.Name, name) {
			names = append(names, e.Name)
		}
	}
	switch {
	case len(names) == 1 || len(names) > 1 && name == "":
		return filepath.Join(s.Dir, names[0]+extension), nil
	case len(names) > 1:
		return "", message.New("%q is the start of %s", name, words.Some(names, 4)).WithHelp("give more of the id")
	case name != "":
		return "", message.New("no trace is named %q", name).WithHelp("`squiggle trace list --all` shows the sessions")
	}
	return "", ErrEmpty
}

var (
	// ErrNone is wrapped by the errors which say that there is no trace.
	ErrNone = errors.New("no session has been recorded")
	// ErrEmpty is the error for a store with no trace at all.
	ErrEmpty = message.New("%w yet", ErrNone).
			WithHelp("use an agent in a host that squiggle is installed in; `squiggle doctor` checks that")
)
