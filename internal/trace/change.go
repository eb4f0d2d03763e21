package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"squiggle/internal/redact"
	"squiggle/internal/workspace"
)

// The bounds on a change that is recorded with its diff.
const (
	maxFile = 4 << 20
	maxDiff = 512 << 10
)

// describe fills in what a change did to its file. hide takes the secrets out of a text, line for line.
func (c *Change) describe(from workspace.Change, hide func(string) string) {
	c.Created, c.Deleted = from.Before == nil, from.After == nil
	c.Executable = from.After != nil && from.After.Mode&0o100 != 0
	if c.Omitted != "" {
		return
	}
	before, lacksBefore := textOf(from.Before)
	after, lacksAfter := textOf(from.After)
	switch {
	case lacksAfter != "":
		c.Omitted = lacksAfter
	case lacksBefore != "" && !c.Deleted:
		c.Omitted = lacksBefore
	default:
		old, now := hide(before), hide(after)
		if now != after { // it may have named a secret that the earlier text has too
			old = hide(before)
		}
		c.Diff = hunks(old, now)
		again, err := patch(before, c.Diff)
		c.Redacted = err != nil || again != after
	}
	if len(c.Diff) > maxDiff {
		c.Diff, c.Redacted = "", false
		if !c.Deleted {
			c.Omitted = TooLarge
		}
	}
}

func textOf(f *workspace.File) (string, Omission) {
	switch {
	case f == nil:
		return "", ""
	case f.Mode&fs.ModeSymlink != 0:
		return "", Link
	case f.Size > maxFile:
		return "", TooLarge
	}
	text, err := f.Text()
	switch {
	case err != nil:
		return "", Lost
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return "", Binary
	}
	return string(text), ""
}

// hunks gives a unified diff without its header.
func hunks(before, after string) string {
	text := string(diff.Diff("a", []byte(before), "b", []byte(after)))
	return text[max(0, strings.Index(text, "@@")):]
}

var errMismatch = errors.New("the file is not as it was when the change was recorded")

// patch applies hunks at exactly their lines. A line with a secret taken out fits any line, and leaves it as it is.
func patch(before, hunks string) (string, error) {
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(hunks))
	var out strings.Builder
	at := 0
	for i, line := range lines {
		text := line[1:]
		if i+1 < len(lines) && lines[i+1][0] == '\\' {
			text = strings.TrimSuffix(text, "\n")
		}
		switch line[0] {
		case '@':
			var start, count int
			_, err := fmt.Sscanf(line, "@@ -%d,%d", &start, &count)
			if count > 0 {
				start--
			}
			if err != nil || start < at || start > len(old) {
				return "", errMismatch
			}
			out.WriteString(strings.Join(old[at:start], ""))
			at = start
		case '+':
			out.WriteString(text)
		case ' ', '-':
			if at == len(old) || old[at] != text && !strings.Contains(text, redact.Mark) {
				return "", errMismatch
			}
			if line[0] == ' ' {
				out.WriteString(old[at])
			}
			at++
		}
	}
	return out.String() + strings.Join(old[at:], ""), nil
}

// Lines counts the lines that the change added and removed.
func (c *Change) Lines() (added, removed int) {
	return strings.Count(c.Diff, "\n+"), strings.Count(c.Diff, "\n-")
}

// ErrNotReplayable is the error for applying a change that was recorded without its diff.
var ErrNotReplayable = errors.New("cannot be replayed")

// Apply makes the change again, to the copy of its workspace at dir. Whatever the
// trace says, it writes nothing outside dir, and nothing of git's.
func (c *Change) Apply(dir string) error {
	if c.Omitted != "" && !c.Deleted {
		return fmt.Errorf("it %w (%s)", ErrNotReplayable, c.Omitted)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	name := filepath.FromSlash(c.Path)
	for at := name; at != "."; at = filepath.Dir(at) {
		info, err := root.Lstat(at)
		linked := err == nil && info.Mode()&fs.ModeSymlink != 0 && (at != name || !c.Deleted)
		if !filepath.IsLocal(at) || linked || strings.EqualFold(strings.TrimRight(filepath.Base(at), ". "), ".git") {
			return errors.New("that is not a plain file of the workspace")
		}
	}
	if c.Deleted {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := filepath.Dir(name); parent != "." && root.Remove(parent) == nil; { // a file may take the empty folder's name
			parent = filepath.Dir(parent)
		}
		return nil
	}
	var before []byte
	if !c.Created {
		if before, err = root.ReadFile(name); err != nil {
			return errMismatch
		}
	}
	after, err := patch(string(before), c.Diff)
	if err != nil {
		after, err = patch(otherLineEnds(string(before)), c.Diff)
	}
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if c.Executable {
		mode = 0o755
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return errors.Join(root.WriteFile(name, []byte(after), mode), root.Chmod(name, mode))
}

// otherLineEnds is for a file that the session's git checked out with other line ends than the copy's did.
func otherLineEnds(text string) string {
	if strings.Contains(text, "\r\n") {
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return strings.ReplaceAll(text, "\n", "\r\n")
}
