package words

import (
	"strconv"
	"strings"
)

// Path quotes a file's name if it could pass for another line of a message, or act on a terminal.
func Path(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || 0x7f <= r && r < 0xa0 }) {
		return strconv.Quote(name)
	}
	return name
}
