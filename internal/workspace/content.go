package workspace

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"squiggle/internal/workspace/blob"
)

// A content is the bytes of one version, as all the places where they can be
// had. The bytes never change; what is known of their whereabouts does.
type content struct {
	size    int64
	disk    string     // absolute, with links resolved; "" if never on disk
	target  string     // for a link, the workspace path of the file it leads to
	outside bool       // a link out of the workspace, which has no text
	objects *objects   // has the blob that oid names
	store   blob.Store // has the text that sum names, if Dir is set

	mu   sync.Mutex
	text []byte
	held bool // text is set
	identity
}

// An identity tells a version without its bytes.
type identity struct {
	stamp   stamp
	settled bool   // the stamp alone proves that the disk has these bytes
	oid     string // a blob with these bytes, but perhaps with LF for CRLF
	sum     string
}

func (c *content) known() identity {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.identity
}

// inMemory returns the text if it is held.
func (c *content) inMemory() (text []byte, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.text, c.held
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
	if text, ok := c.inMemory(); ok {
		return text, nil
	}
	if c.outside {
		return nil, errOutside
	}
	if c.size > maxText {
		return nil, ErrTooLarge
	}
	t := c.known()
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
	if text, ok := c.inMemory(); ok { // a Sync may have taken it in meanwhile
		return text, nil
	}
	if errors.Is(diskErr, fs.ErrPermission) {
		return nil, fs.ErrPermission
	}
	return nil, ErrLost
}

// fromDisk reads the file if it still is this version.
func (c *content) fromDisk(t identity) ([]byte, error) {
	if c.disk == "" {
		return nil, ErrLost
	}
	now := time.Now()
	text, after, err := readRegular(c.disk, c.size)
	if err != nil {
		return nil, err
	}
	if t.settled && after == t.stamp && int64(len(text)) == c.size {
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

// provable reports whether matches can tell by the bytes.
func (c *content) provable() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.held || c.sum != "" || c.oid != ""
}

// matches reports whether text, read from a file with this stamp, is this version.
func (c *content) matches(text []byte, at stamp) bool {
	if int64(len(text)) != c.size {
		return false
	}
	if own, ok := c.inMemory(); ok {
		return bytes.Equal(own, text)
	}
	switch t := c.known(); {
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
func (c *content) renew(t identity) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stamp, c.settled = t.stamp, t.settled
	if t.oid != "" {
		c.oid = t.oid
	}
	if t.sum != "" {
		c.sum = t.sum
	}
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
