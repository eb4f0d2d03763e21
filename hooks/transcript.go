package hooks

import (
	"bytes"
	"io"
	"os"
)

// lastRecord gives the last line of a host's transcript that has a text, or nil. It looks no further back than
// reach bytes. With a quotation mark in the text, nothing that a tool printed can pass for it, since JSON escapes those.
func lastRecord(transcript, text string, reach int64) []byte {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer f.Close()
	for size := int64(32 << 10); ; size *= 8 {
		from := max(0, info.Size()-min(size, reach))
		tail := make([]byte, info.Size()-from)
		if _, err := f.ReadAt(tail, from); err != nil && err != io.EOF {
			return nil
		}
		if at := bytes.LastIndex(tail, []byte(text)); at >= 0 {
			if start := bytes.LastIndexByte(tail[:at], '\n') + 1; start > 0 || from == 0 {
				line, _, _ := bytes.Cut(tail[start:], []byte{'\n'})
				return line
			}
		}
		if from == 0 || size >= reach {
			return nil
		}
	}
}
