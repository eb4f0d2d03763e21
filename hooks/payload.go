package hooks

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/wire"
)

// A payload is what we read of an event. The hosts took its form from one another, and each added to it.
type payload struct {
	Event      string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Agent      string          `json:"agent_id"`
	Cwd        string          `json:"cwd"`
	Mode       string          `json:"permission_mode"`
	Prompt     string          `json:"prompt"`
	Source     string          `json:"source"`
	Transcript string          `json:"transcript_path"`
	Timestamp  json.RawMessage `json:"timestamp"`
	Calls      []toolUse       `json:"tool_calls"`
	toolUse
	hostFields
	kind wire.EventKind
}

type toolUse struct {
	ID       string          `json:"tool_use_id"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
	Error    string          `json:"error"`
	Millis   float64         `json:"duration_ms"`
	// Remote is set for a call that runs on another machine.
	Remote bool `json:"tool_target_is_remote"`
	// failed is set for a failure that may come with no Error, and missed for an edit whose text the host did not find just once.
	failed, missed bool
}

// maxPayload is far above the largest file that a host's tools will write.
const maxPayload = 64 << 20

var errNoPayload = errors.New("a hook was given something that is not a hook payload")

// readPayload returns one JSON value as soon as it is whole, since a host may leave the input open.
func readPayload(in io.Reader) ([]byte, error) {
	limited := &io.LimitedReader{R: in, N: maxPayload}
	text := bufio.NewReader(limited)
	if first, _, _ := text.ReadRune(); first != '\ufeff' {
		_ = text.UnreadRune() // fails only if nothing was read
	}
	var data json.RawMessage
	if json.NewDecoder(text).Decode(&data) == nil {
		return data, nil
	}
	drain(in)
	if limited.N == 0 {
		return nil, fmt.Errorf("a hook payload is over the limit of %d MiB", maxPayload>>20)
	}
	return nil, errNoPayload
}

// drain reads the rest of the input for a while, since a host that cannot finish writing reports an error.
func drain(in io.Reader) {
	done := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, in)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(2 * time.Second):
	}
}

// decode fills in as much of a value as the JSON has. What cannot be read of a call only leaves its reach wider.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

// names reports whether the name of the transcript starts with a text.
func (p *payload) names(prefix string) bool {
	return strings.HasPrefix(filepath.Base(p.Transcript), prefix)
}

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

// clip keeps both ends of a text that is over wire.MaxText: a command's first error and its summary both matter.
func clip(text string) string {
	if len(text) <= wire.MaxText {
		return text
	}
	const end = wire.MaxText/2 - 32 // leaves room for the count
	head, tail := strings.ToValidUTF8(text[:end], ""), strings.ToValidUTF8(text[len(text)-end:], "")
	return head + "\n[" + strconv.Itoa(len(text)-len(head)-len(tail)) + " bytes left out]\n" + tail
}

func digest(data []byte) string {
	h := fnv.New64a()
	h.Write(data)
	return strconv.FormatUint(h.Sum64(), 36)
}
