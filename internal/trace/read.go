package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// A Trace is the record of one session.
type Trace struct {
	Session, Host string
	Roots         []string // its workspaces, in the order in which it came to them
	Records       []Record
	// Damaged counts the lines that are not records, and Newer the records of a later version.
	Damaged, Newer int

	calls map[string]Call // the texts of calls, by id
}

// Await returns once the daemons of these workspaces have written all that they have answered.
func Await(ctx context.Context, roots ...string) {
	for _, root := range roots {
		request := wire.NewRequest(root)
		request.Status = true
		if answer, err := wire.AskRunning(ctx, request); err == nil { // with no daemon, nothing is on its way
			answer.Delivered()
		}
	}
}

// Open reads a trace's file.
func Open(path string) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t, err := Read(f)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case len(t.Records) == 0 && t.Newer > 0:
		return nil, message.New("%s was written by a newer squiggle", path).WithHelp("upgrade this one")
	case len(t.Records) == 0:
		return nil, message.New("%s has no records of a trace", path).
			WithHelp("give a file that squiggle wrote, or the output of `squiggle trace show --json`")
	}
	t.Session = cmp.Or(t.Session, strings.TrimSuffix(filepath.Base(path), extension))
	return t, nil
}

// readLimit leaves room for the records that several writers add at once to a trace that is nearly full.
const readLimit = 2 * maxTrace

// Read reads a trace. A damaged line costs no other record.
func Read(in io.Reader) (*Trace, error) {
	t := new(Trace)
	return t, eachLine(in, func(line []byte) bool { t.Add(line); return true })
}

// eachLine calls f for as long as that returns true.
func eachLine(in io.Reader, f func(line []byte) bool) error {
	limited := &io.LimitedReader{R: in, N: readLimit}
	lines := bufio.NewScanner(limited)
	lines.Buffer(make([]byte, 64<<10), readLimit+1)
	for lines.Scan() && f(lines.Bytes()) {
	}
	if limited.N == 0 {
		return fmt.Errorf("it is larger than %d MiB, which no trace is", readLimit>>20)
	}
	return lines.Err()
}

// recordStart opens each record. It cannot occur within one, where a text's quotes are escaped.
var recordStart = []byte(`{"v":`)

// Add takes in one more line of the file.
func (t *Trace) Add(line []byte) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return
	}
	if i := bytes.LastIndex(line, recordStart); i > 0 { // it was appended to a torn line
		t.Damaged, line = t.Damaged+1, line[i:]
	}
	var r Record
	switch err := json.Unmarshal(line, &r); {
	case r.Version > Version:
		t.Newer++
		return
	case err != nil || !r.valid():
		t.Damaged++
		return
	}
	if r.Base != nil {
		t.Session, t.Host = cmp.Or(t.Session, r.Base.Session), cmp.Or(t.Host, r.Base.Host)
		if !slices.Contains(t.Roots, r.Root) {
			t.Roots = append(t.Roots, r.Root)
		}
	}
	for i := range r.Calls {
		t.complete(&r.Calls[i], r.Kind)
	}
	r.migrate()
	t.Records = append(t.Records, r)
}

// valid reports whether a record has what its kind promises.
func (r Record) valid() bool {
	return r.Version > 0 && r.Kind != "" && (r.Kind == Began) == (r.Base != nil) && (r.Kind == Changed) == (r.Change != nil) &&
		(r.Kind != Opened && r.Kind != Told && r.Kind != Fixed || r.Squiggle != nil)
}

// complete gives a call the texts that an earlier record of it has.
func (t *Trace) complete(c *Call, in Kind) {
	if t.calls == nil {
		t.calls = map[string]Call{}
	}
	if earlier, ok := t.calls[c.ID]; ok && c.ID != "" && in != BeforeCall {
		c.Command, c.Input, c.Output = cmp.Or(c.Command, earlier.Command), cmp.Or(c.Input, earlier.Input), cmp.Or(c.Output, earlier.Output)
	}
	t.calls[c.ID] = *c
}

// skim reads just the records that have a field, up to the first that is wanted, if that is set. What cannot be read has none.
func skim(path, field string, wanted func(*Trace) bool) *Trace {
	t, key := new(Trace), []byte(`"`+field+`":{`)
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		_ = eachLine(f, func(line []byte) bool {
			if bytes.Contains(line, key) {
				t.Add(line)
			}
			return wanted == nil || !wanted(t)
		})
	}
	return t
}

// WorkedIn reports whether the session has worked in a workspace.
func (e Entry) WorkedIn(root string) bool {
	has := func(t *Trace) bool { return slices.Contains(t.Roots, root) }
	return has(skim(e.Path, "base", has))
}

// Roots gives the session's workspaces, at less cost than reading it, and with those that have yet to write to it.
func (e Entry) Roots() []string {
	t := skim(e.Path, "base", nil)
	return slices.Compact(slices.Sorted(slices.Values(append(t.Roots, fspath.Visit(t.Session, "", nil)...))))
}
