package workspace

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"squiggle/internal/workspace/git"
)

var lf, crlf = []byte("\n"), []byte("\r\n")

// objectID is git's name for an object, in SHA-256 if long and otherwise in SHA-1.
func objectID(kind string, data []byte, long bool) string {
	h := sha1.New()
	if long {
		h = sha256.New()
	}
	fmt.Fprintf(h, "%s %d\x00", kind, len(data))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}

// isBlob reports whether text is that blob, as it is or with every LF turned to CRLF.
func isBlob(text []byte, oid string) bool {
	if oid == "" {
		return false
	}
	long := len(oid) == 2*sha256.Size
	if objectID("blob", text, long) == oid {
		return true
	}
	n := bytes.Count(text, crlf)
	return n > 0 && n == bytes.Count(text, lf) && objectID("blob", bytes.ReplaceAll(text, crlf, lf), long) == oid
}

// objects reads blobs through one git process, which starts when first needed.
type objects struct {
	root string

	mu     sync.Mutex
	closed bool
	cmd    *exec.Cmd // nil while none runs
	kill   context.CancelFunc
	in     io.Writer
	out    *bufio.Reader
}

// text returns the bytes of a file of this size that git keeps as that blob.
func (o *objects) text(oid string, size int64) ([]byte, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	text, err := o.request(oid)
	if err != nil { // the process may have died since the last request
		o.stop()
		text, err = o.request(oid)
	}
	if err != nil || o.closed {
		o.stop()
	}
	if int64(len(text)) != size {
		text = bytes.ReplaceAll(text, lf, crlf)
	}
	return text, err == nil && int64(len(text)) == size
}

func (o *objects) request(oid string) ([]byte, error) {
	if o.cmd == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}
	defer time.AfterFunc(gitTimeout, o.kill).Stop()
	if _, err := fmt.Fprintln(o.in, oid); err != nil {
		return nil, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, oid+" blob ")))
	if err != nil || size > maxText {
		return nil, ErrLost
	}
	text := make([]byte, size+len(lf))
	_, err = io.ReadFull(o.out, text)
	return text[:size:size], err
}

func (o *objects) start() error {
	ctx, kill := context.WithCancel(context.Background())
	cmd := git.Command(ctx, o.root, "cat-file", "--batch")
	in, err := cmd.StdinPipe()
	var out io.Reader
	if err == nil {
		out, err = cmd.StdoutPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return err
	}
	o.cmd, o.kill, o.in, o.out = cmd, kill, in, bufio.NewReader(out)
	return nil
}

func (o *objects) stop() {
	if o.cmd != nil {
		o.kill()
		_ = o.cmd.Wait() // reports the kill
		o.cmd = nil
	}
}

// close ends the process. A later request gets one of its own.
func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.stop()
}
