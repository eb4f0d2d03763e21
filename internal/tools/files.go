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

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/tools/edit"
	"squiggle/internal/tools/search"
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
	paths := f.Index.Containing(ctx, f.searchScope(), text, most)
	for i, path := range paths {
		paths[i] = f.Abs(path)
	}
	return paths
}
