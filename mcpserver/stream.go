package mcpserver

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"squiggle/internal/lazy"
)

// maxMessage is above an edit that replaces the whole of the largest file that can be edited.
const maxMessage = 64 << 20

// A stream is the server's input and output. It refuses a message that is too large to hold, which the library would not.
type stream struct {
	in   *bufio.Reader
	rest []byte // of the message being read

	mu  sync.Mutex
	out io.Writer
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Write(p)
}

func (s *stream) Read(p []byte) (n int, err error) {
	for len(s.rest) == 0 {
		if s.rest, err = s.next(); len(s.rest) == 0 && err != nil {
			return 0, err
		}
	}
	n = copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

var messageID = lazy.Regexp(`[{,]\s*"id"\s*:\s*(-?\d+|"[^"\\]*")`)

// next gives a line, or nothing if it has refused one.
func (s *stream) next() (line []byte, err error) {
	const edge = 512 // a message's id is near one end
	over := false
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = s.in.ReadSlice('\n')
		line = append(line, part...)
		if len(line) > maxMessage || over && len(line) > 2*edge {
			line, over = append(line[:edge:edge], line[len(line)-edge:]...), true
		}
	}
	if !over {
		return line, err
	}
	id := "null"
	if match := messageID().FindSubmatch(line); match != nil {
		id = string(match[1])
	}
	refusal := fmt.Sprintf("the message is over the limit of %d MiB; nothing was changed; send it in parts", maxMessage>>20)
	_, writeErr := fmt.Fprintf(s, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":%q}}`+"\n", id, refusal)
	return nil, cmp.Or(err, writeErr)
}
