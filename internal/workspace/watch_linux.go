package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE |
		unix.IN_ATTRIB | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF | unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
	endsWrite    = unix.IN_CLOSE_WRITE | unix.IN_MOVE | unix.IN_DELETE
	maxEventSize = unix.SizeofInotifyEvent + unix.NAME_MAX + 1
	// readPause lets the kernel merge the events of a busy writer. It is far too short to fill the queue.
	readPause = 5 * time.Millisecond
	// eagerReads is how many reads go without that pause, for each file that is awaited.
	eagerReads = 16
)

// An inotify is the watcher of Linux. Its watchIDs are watch descriptors.
type inotify struct {
	fd   int
	file *os.File // owns fd, and lets the reader wait for it
	done chan struct{}

	mu sync.Mutex
	// folders can have several paths for one watch: through a link, or in the midst of a rename.
	folders  map[watchID][]string
	pending  map[event]bool
	overflow bool
	buffer   [64 << 10]byte

	awaited map[event]bool
	written chan struct{} // closed once awaited is empty
	eager   int           // reads left with no pause
}

// An event names an entry of a folder, or with "" the folder itself.
type event struct{ dir, name string }

// newWatcher watches nothing if the system has no inotify instance to spare.
func newWatcher(*Workspace) watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return noWatcher{}
	}
	w := &inotify{
		fd: fd, file: os.NewFile(uintptr(fd), "inotify"), done: make(chan struct{}),
		folders: map[watchID][]string{}, pending: map[event]bool{},
	}
	go w.readUntilClosed()
	return w
}

// readUntilClosed keeps the kernel's short queue empty between Syncs.
func (w *inotify) readUntilClosed() {
	defer close(w.done)
	conn, err := w.file.SyscallConn()
	for err == nil {
		pause := readPause
		err = conn.Read(func(uintptr) bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			found := w.read()
			if found && w.eager > 0 {
				w.eager, pause = w.eager-1, 0
			}
			return found
		})
		if err == nil {
			time.Sleep(pause)
		}
	}
}

func (w *inotify) await(names []string) <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.read() // earlier writes do not count
	w.endWait()
	w.awaited, w.written, w.eager = map[event]bool{}, make(chan struct{}), eagerReads*len(names)
	for _, name := range names {
		w.awaited[event{path.Dir(name), path.Base(name)}] = true
	}
	return w.written
}

func (w *inotify) endWait() {
	if w.written != nil {
		close(w.written)
	}
	w.awaited, w.written, w.eager = nil, nil, 0
}

// read empties the kernel's queue and reports whether it held anything. The caller holds mu.
func (w *inotify) read() (found bool) {
	for {
		n, err := unix.Read(w.fd, w.buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			w.overflow = w.overflow || !errors.Is(err, unix.EAGAIN)
			return found
		}
		w.record(w.buffer[:n])
		found = true
		if n <= len(w.buffer)-maxEventSize {
			return found
		}
	}
}

// record decodes a run of struct inotify_event.
func (w *inotify) record(data []byte) {
	for len(data) >= unix.SizeofInotifyEvent {
		id := watchID(binary.NativeEndian.Uint32(data))
		mask := binary.NativeEndian.Uint32(data[4:])
		end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(data[12:]))
		name := string(bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00"))
		data = data[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 || len(w.pending) >= maxPending {
			w.overflow = true
			continue
		}
		for _, dir := range w.folders[id] {
			e := event{dir, name}
			w.pending[e] = true
			if mask&endsWrite != 0 && w.awaited[e] {
				delete(w.awaited, e)
				if len(w.awaited) == 0 {
					w.endWait()
				}
			}
		}
	}
}

func (w *inotify) drain(todo *scanQueue) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.read()
	if w.overflow {
		w.overflow = false
		for _, dirs := range w.folders {
			for _, dir := range dirs {
				todo.whole(dir)
			}
		}
	}
	for e := range w.pending {
		if e.name == "" {
			todo.whole(e.dir)
		} else {
			todo.entry(path.Join(e.dir, e.name))
		}
	}
	if len(w.pending) > 0 {
		w.pending = map[event]bool{}
	}
}

// add fails when the user is out of watches.
func (w *inotify) add(abs, dir string) watchID {
	w.mu.Lock()
	defer w.mu.Unlock()
	wd, err := unix.InotifyAddWatch(w.fd, abs, watchedEvents)
	if err != nil {
		return 0
	}
	id := watchID(wd)
	if !slices.Contains(w.folders[id], dir) {
		w.folders[id] = append(w.folders[id], dir)
	}
	return id
}

func (w *inotify) remove(id watchID, dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[id] = slices.DeleteFunc(w.folders[id], func(other string) bool { return other == dir })
	if len(w.folders[id]) == 0 {
		delete(w.folders, id)
		_, _ = unix.InotifyRmWatch(w.fd, uint32(id)) // fails if the kernel dropped it with its folder
	}
}

func (w *inotify) close() {
	w.file.Close()
	<-w.done
}
