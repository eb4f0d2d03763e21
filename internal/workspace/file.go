package workspace

import (
	"errors"
	"io/fs"
	"sync/atomic"
	"time"

	"squiggle/internal/workspace/blob"
)

var (
	// ErrLost is the error for a version whose bytes are nowhere to be had.
	ErrLost = errors.New("this version of the file was not kept")
	// ErrTooLarge is the error for the text of a file past the limit.
	ErrTooLarge = errors.New("the file is larger than 64 MiB")

	errOutside = errors.New("the file is a link that leads out of the workspace")
)

// maxText is the limit that ErrTooLarge states.
const maxText = 64 << 20

// A File is one version of a file. It is immutable.
type File struct {
	Path string
	// Version is unique in the process. Files that share it have the same bytes.
	Version uint64
	Size    int64
	// Mode has the permissions, and fs.ModeSymlink for a link. A link has the
	// size, permissions and text of its target.
	Mode fs.FileMode
	// ModTime is from when these bytes were first seen; a touch does not move it.
	ModTime time.Time
	// Ignored marks a file that is no part of the project.
	Ignored bool

	content *content
}

var lastVersion atomic.Uint64

func newVersion(path string, mode fs.FileMode, modTime time.Time, c *content) *File {
	return &File{Path: path, Version: lastVersion.Add(1), Size: c.size, Mode: mode, ModTime: modTime, content: c}
}

// NewFile makes a version that is not on disk. The caller gives up text.
func NewFile(path string, text []byte) *File {
	return newVersion(path, 0o644, time.Now(), &content{size: int64(len(text)), whereabouts: whereabouts{text: text, held: true}})
}

// Text returns the bytes of this version, even after the disk has moved on,
// and never those of another. The caller must not modify them.
func (f *File) Text() ([]byte, error) {
	text, err := f.content.read()
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: f.Path, Err: err}
	}
	return text, nil
}

// InGit reports whether these bytes are known to be in the repository.
func (f *File) InGit() bool { return f.content.known().oid != "" }

// Sum returns the blob.Sum of the text.
func (f *File) Sum() (string, error) {
	c := f.content
	if sum := f.KnownSum(); sum != "" {
		return sum, nil
	}
	text, err := f.Text()
	if err != nil {
		return "", err
	}
	sum := blob.Sum(text)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sum = sum
	return sum, nil
}

// KnownSum is Sum if that has been taken, and otherwise "", as it is for no file. It reads nothing.
func (f *File) KnownSum() string {
	if f == nil {
		return ""
	}
	return f.content.known().sum
}

// as returns the same version with these attributes: f itself if it has them.
func (f *File) as(path string, mode fs.FileMode, ignored bool) *File {
	if f.Path == path && f.Mode == mode && f.Ignored == ignored {
		return f
	}
	other := *f
	other.Path, other.Mode, other.Ignored = path, mode, ignored
	return &other
}
