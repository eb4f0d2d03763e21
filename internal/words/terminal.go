package words

import (
	"fmt"
	"io"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A TerminalWriter passes text on with an escape such as \u001b in place of each character that a terminal would act on.
// Tabs and line ends pass. JSON keeps its value, since it has such characters only in strings, where the escape means the same.
type TerminalWriter struct {
	mu      sync.Mutex
	out     io.Writer
	pending []byte // the end of the last write, if the next may complete it: a part of a character, or a CR
}

// NewTerminalWriter returns a writer to out, which must be flushed at the end.
func NewTerminalWriter(out io.Writer) *TerminalWriter { return &TerminalWriter{out: out} }

func (w *TerminalWriter) Write(p []byte) (int, error) {
	if err := w.write(p, false); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Flush writes what was held back.
func (w *TerminalWriter) Flush() error { return w.write(nil, true) }

func (w *TerminalWriter) write(p []byte, last bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := append(w.pending, p...)
	safe := make([]byte, 0, len(text))
	for len(text) > 0 && (last || utf8.FullRune(text) && string(text) != "\r") {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\t' || r == '\n' || r == '\r' && len(text) > 1 && text[1] == '\n':
			safe = append(safe, text[0])
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			safe = fmt.Appendf(safe, `\u%04x`, r)
		case size == 1 && unicode.IsControl(rune(text[0])): // not UTF-8, and a control to a terminal of eight bits
			safe = fmt.Appendf(safe, `\x%02x`, text[0])
		default:
			safe = append(safe, text[:size]...)
		}
		text = text[size:]
	}
	w.pending = append([]byte(nil), text...)
	if len(safe) == 0 {
		return nil
	}
	_, err := w.out.Write(safe)
	return err
}
