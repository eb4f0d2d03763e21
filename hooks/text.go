package hooks

import (
	"hash/fnv"
	"strconv"
	"strings"

	"squiggle/internal/wire"
)

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n" + b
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
