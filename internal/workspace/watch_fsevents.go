package workspace

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"squiggle/internal/fspath"
)

// Sets of FSEventStreamEventFlags.
const (
	fsEventsLost       = 0xef  // MustScanSubDirs, UserDropped, KernelDropped, EventIdsWrapped, RootChanged, Mount and Unmount
	fsEventsStructural = 0xb00 // ItemCreated, ItemRemoved and ItemRenamed
)

// readFSEvents reports records of the form "flags path\0", until their end.
func readFSEvents(from io.Reader, root string, report func(treeEvent)) {
	in := bufio.NewReader(from)
	for {
		record, err := in.ReadString(0)
		if err != nil {
			return
		}
		number, file, _ := strings.Cut(strings.TrimSuffix(record, "\x00"), " ")
		flags, _ := strconv.ParseUint(number, 10, 32)
		if name, inside := fspath.Rel(root, file); flags&fsEventsLost != 0 {
			report(treeEvent{".", true})
		} else if inside {
			report(treeEvent{name, flags&fsEventsStructural != 0})
		}
	}
}
