package workspace

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func newWatcher(w *Workspace) watcher { return newTreeWatcher(w, fsEvents) }

// printFlag has a child print the events of a folder. FSEvents is called there and nowhere else, so a crash only silences the source.
const printFlag = "--print-file-events"

// Main comes first in main. It never returns in a process that was started to watch a folder.
// An init function would not do, since callbacks wait until all of those have ended.
func Main() {
	if len(os.Args) == 3 && os.Args[1] == printFlag {
		printEvents(os.Args[2])
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}
}

// fsEvents is a treeSource. Its child lives as long as this process holds the child's input open.
func fsEvents(root string, report func(treeEvent)) (stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, printFlag, root)
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		readFSEvents(out, root, report)
		_ = cmd.Wait() // however it ended, no marker comes any more
	}()
	return func() { in.Close() }, nil
}

// printEvents starts a stream whose events are written as readFSEvents takes them.
func printEvents(root string) {
	const (
		utf8       = 0x08000100
		sinceNow   = ^uint64(0)
		streamMode = 0x02 | 0x04 | 0x10 // kFSEventStreamCreateFlagNoDefer, WatchRoot and FileEvents
	)
	var (
		newString func(allocator uintptr, text string, encoding uint32) uintptr
		newArray  func(allocator uintptr, values *uintptr, count int, callbacks uintptr) uintptr
		newStream func(allocator, callback, context, paths uintptr, since uint64, latency float64, flags uint32) uintptr
		newQueue  func(label string, attributes uintptr) uintptr
		setQueue  func(stream, queue uintptr)
		start     func(stream uintptr) bool
	)
	library, err := purego.Dlopen("/System/Library/Frameworks/CoreServices.framework/CoreServices", purego.RTLD_NOW)
	if err != nil {
		os.Exit(1)
	}
	purego.RegisterLibFunc(&newString, library, "CFStringCreateWithCString")
	purego.RegisterLibFunc(&newArray, library, "CFArrayCreate")
	purego.RegisterLibFunc(&newStream, library, "FSEventStreamCreate")
	purego.RegisterLibFunc(&newQueue, purego.RTLD_DEFAULT, "dispatch_queue_create")
	purego.RegisterLibFunc(&setQueue, library, "FSEventStreamSetDispatchQueue")
	purego.RegisterLibFunc(&start, library, "FSEventStreamStart")

	out := bufio.NewWriter(os.Stdout)
	callback := purego.NewCallback(func(_, _ uintptr, count int, paths **byte, flags *uint32, _ uintptr) {
		for i, path := range unsafe.Slice(paths, count) {
			fmt.Fprintf(out, "%d %s\x00", unsafe.Slice(flags, count)[i], unix.BytePtrToString(path))
		}
		out.Flush()
	})
	folder := newString(0, root, utf8)
	stream := newStream(0, callback, 0, newArray(0, &folder, 1, 0), sinceNow, 0, streamMode)
	setQueue(stream, newQueue("squiggle", 0))
	if !start(stream) {
		os.Exit(1)
	}
}
