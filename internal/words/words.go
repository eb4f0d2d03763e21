// Package words has the small pieces of wording that many messages share.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Count gives a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some joins the first few names, and counts the rest.
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Line makes a text one line that is safe for a terminal, and cuts it to about a number of bytes.
func Line(text string, most int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || 0x7f <= r && r < 0xa0 }), " ")
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Clip shortens a text to at most width bytes, and marks the cut.
func Clip(text string, width int) string {
	const mark = "…"
	switch {
	case len(text) <= width:
		return text
	case width < len(mark):
		return ""
	}
	return strings.ToValidUTF8(text[:width-len(mark)], "") + mark
}

// Window gives about width bytes of a line from start on, in whole characters, and counts what it leaves out on each side.
func Window(line []byte, start, width int) string {
	end := min(start+width, len(line))
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	for end > start && end < len(line) && !utf8.RuneStart(line[end]) {
		end--
	}
	kept := string(line[start:end])
	if start > 0 {
		kept = fmt.Sprintf("[%s …]%s", Count(utf8.RuneCount(line[:start]), "character"), kept)
	}
	if end < len(line) {
		kept = fmt.Sprintf("%s[… %s]", kept, Count(utf8.RuneCount(line[end:]), "more character"))
	}
	return kept
}

// Path quotes a file's name if it could pass for another line of a message, or act on a terminal.
func Path(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }) {
		return strconv.Quote(name)
	}
	return name
}
