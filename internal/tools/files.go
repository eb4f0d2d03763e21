package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/search"
	"squiggle/internal/wire"
)

func (c call) searchScope() search.Scope {
	scope := search.Scope{Snapshot: c.Tracker.Sync(), Hidden: c.Policy.Hidden, Show: c.Show}
	if c.Caller.Approved && c.Policy.MayAsk(c.Root) { // which spares most searches a second look at each file
		scope.Hidden = func(rel string) bool { return c.Policy.Hidden(rel) || c.unasked(c.Abs(rel)) }
	}
	return scope
}

// editFiles is what package edit may see, under the caller's rules.
type editFiles struct {
	call
	resolve func(string) (string, error)
}

func (c call) files(write bool) edit.Files {
	if write {
		return editFiles{c, c.Policy.Write}
	}
	return editFiles{c, c.Policy.Read}
}

func (f editFiles) Open(path string) (real string, raw []byte, err error) {
	if real, err = f.resolve(f.Abs(path)); err != nil {
		return "", nil, err
	}
	info, err := os.Stat(real)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return real, nil, cmp.Or(f.misspelt(path), err)
	case err != nil:
	case info.IsDir():
		return real, nil, message.New("%s is a folder", f.Show(real)).WithHelp("name a file in it")
	case !info.Mode().IsRegular():
		return real, nil, fmt.Errorf("%s is a device, pipe or socket, and not a file", f.Show(real))
	case info.Size() > edit.MaxFileSize:
		return real, nil, fmt.Errorf("%s is larger than %d MiB, the limit for an edit", f.Show(real), edit.MaxFileSize>>20)
	default:
		raw, err = os.ReadFile(real)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%s cannot be read: %v", f.Show(real), pathErr.Err)
	}
	return real, raw, err
}

// misspelt refuses a path that does not exist and would not create what was meant, such as a folder named ~.
func (f editFiles) misspelt(path string) error {
	switch first, _, nested := strings.Cut(path, "/"); {
	case strings.HasSuffix(path, "/"):
		return message.New("%s names a folder", path).WithHelp("name a file in it; folders are created as needed")
	case nested && slices.Contains([]string{"~", "$HOME", "file:"}, first) && !fspath.IsDir(f.Abs(first)):
		return message.New("%s is not expanded in a path", first).WithHelp("send a path that is absolute, or relative to the workspace")
	}
	return nil
}

func (f editFiles) Show(real string) string { return f.ShowReal(real) }

func (f editFiles) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, file := range f.Tracker.Sync().Files() {
			if !f.Policy.Hidden(file.Path) && !yield(f.Abs(file.Path)) {
				return
			}
		}
	}
}

func (f editFiles) Containing(text string) []string {
	ctx, cancel := context.WithTimeout(f.ctx, time.Second) // it only improves a message
	defer cancel()
	const most = 5
	paths := f.Index.Containing(ctx, f.searchScope(), text)
	paths = paths[:min(len(paths), most)]
	for i, path := range paths {
		paths[i] = f.Abs(path)
	}
	return paths
}

// Approves reports whether the host would have run its own twin of the event's call, of one of our tools, with no prompt.
func (t *Tools) Approves(ctx context.Context, r *request.Request) bool {
	if len(r.Calls) != 1 || !r.Calls[0].Own {
		return false
	}
	own, paths := r.Calls[0], r.Calls[0].Paths
	if len(paths) == 0 {
		paths = []string{r.Root}
	}
	if !r.Policy.Approves(r.Caller.Mode, own.Reach != wire.NoFiles, paths) {
		return false
	}
	return own.Shows == nil || !call{t, r, ctx}.showsAsked(fspath.Real(r.Abs(own.Shows.Path)), *own.Shows)
}

// showsAsked reports whether a search of a real path finds a file that the host would ask about before a read.
func (c call) showsAsked(real string, in wire.Search) bool {
	if !c.Policy.MayAsk(real) || !fspath.IsDir(real) {
		return false
	}
	query := search.Query(in)
	rel, inside := c.Rel(real)
	if !inside || c.Tracker.Workspace.Limited() != "" {
		return true
	}
	query.Path = rel
	scope := search.Scope{Snapshot: c.Tracker.Sync(), Hidden: c.Policy.Hidden, Show: c.Show}
	asked := func(rel string) bool { return c.Policy.Asks(c.Abs(rel)) }
	return len(c.Index.Matching(c.ctx, scope, query, asked)) > 0 || c.ctx.Err() != nil // a search that was cut short may
}

// unasked reports whether the call has to leave a file out because our approval kept the host from asking about it.
func (c call) unasked(path string) bool { return c.Caller.Approved && c.Policy.Asks(path) }
