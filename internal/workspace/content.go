package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"squiggle/internal/workspace/blob"
)

// A content is the bytes of one version, as all the places where they can be
// had. The bytes never change; their whereabouts do.
type content struct {
	size    int64
	disk    string     // absolute, with links resolved; "" if never on disk
	target  string     // for a link, the workspace path of the file it leads to
	outside bool       // a link out of the workspace, which has no text
	objects *objects   // has the blob that oid names
	store   blob.Store // has the text that sum names, if Dir is set

	mu sync.Mutex
	whereabouts
}

// whereabouts are where a version's bytes are known to be, and how they can be told from others.
type whereabouts struct {
	text    []byte
	held    bool // text is set
	stamp   stamp
	settled bool   // the stamp alone proves that the disk has these bytes
	oid     string // a blob with these bytes, but perhaps with LF for CRLF
	sum     string
}

// provable reports whether matches can tell by the bytes.
func (t whereabouts) provable() bool { return t.held || t.sum != "" || t.oid != "" }

func (c *content) known() whereabouts {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.whereabouts
}

// hold keeps the text in memory and returns how many bytes that added.
func (c *content) hold(text []byte) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held {
		return 0
	}
	c.text, c.held = text, true
	return c.size
}

// read tries the places in order of cost.
func (c *content) read() ([]byte, error) {
	t := c.known()
	switch {
	case t.held:
		return t.text, nil
	case c.outside:
		return nil, errOutside
	case c.size > maxText:
		return nil, ErrTooLarge
	}
	text, diskErr := c.fromDisk(t)
	if diskErr == nil {
		return text, nil
	}
	if t.oid != "" {
		if text, ok := c.objects.text(t.oid, c.size); ok {
			return text, nil
		}
	}
	if c.store.Dir != "" {
		if text, err := c.store.Get(t.sum); err == nil {
			return text, nil
		}
	}
	if t := c.known(); t.held { // a Sync may have taken it in meanwhile
		return t.text, nil
	}
	if errors.Is(diskErr, fs.ErrPermission) {
		return nil, fs.ErrPermission
	}
	return nil, ErrLost
}

// fromDisk reads the file if it still is this version.
func (c *content) fromDisk(t whereabouts) ([]byte, error) {
	if c.disk == "" {
		return nil, ErrLost
	}
	now := time.Now()
	text, after, err := readRegular(c.disk, c.size)
	if err != nil {
		return nil, err
	}
	if t.settled && after == t.stamp {
		return text, nil
	}
	if !c.matches(text, after) {
		return nil, ErrLost
	}
	if after == t.stamp && after.settledAt(now) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.settled = c.settled || c.stamp == after
	}
	return text, nil
}

// matches reports whether text, read from a file with this stamp, is this version.
func (c *content) matches(text []byte, at stamp) bool {
	switch t := c.known(); {
	case int64(len(text)) != c.size:
		return false
	case t.held:
		return bytes.Equal(t.text, text)
	case t.sum != "":
		return blob.Sum(text) == t.sum
	case t.settled && t.stamp == at:
		return true
	case t.oid != "":
		return isBlob(text, t.oid)
	default:
		return t.stamp == at
	}
}

// renew records a later stat of the same bytes.
func (c *content) renew(t whereabouts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stamp, c.settled = t.stamp, t.settled
	c.oid, c.sum = cmp.Or(t.oid, c.oid), cmp.Or(t.sum, c.sum)
}

// readRegular reads a file of about the given size, and returns its stamp from
// after the read. It neither follows a link nor waits on a pipe that has taken
// the file's place.
func readRegular(path string, size int64) ([]byte, stamp, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|openNoWait|openNoFollow, 0)
	if err != nil {
		return nil, stamp{}, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, stamp{}, ErrLost
	}
	text := make([]byte, size)
	n, err := io.ReadFull(f, text)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, stamp{}, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, stamp{}, err
	}
	if info.Size() != size || int64(n) != size {
		return nil, stamp{}, errResized
	}
	return text, stampOf(info), nil
}

var errResized = errors.New("the file changed its size")
