package workspace

import (
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

func newWatcher(w *Workspace) watcher { return newTreeWatcher(w, readDirectoryChanges) }

const watchedChanges = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME |
	windows.FILE_NOTIFY_CHANGE_ATTRIBUTES | windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_LAST_WRITE

// readDirectoryChanges is a treeSource. After a failure, as when the root is removed, it lets go of that and falls silent.
func readDirectoryChanges(root string, report func(treeEvent)) (stop func(), err error) {
	dir, err := windows.CreateFile(windows.StringToUTF16Ptr(root), windows.FILE_LIST_DIRECTORY,
		windows.FILE_SHARE_READ|windows.FILE_SHARE_WRITE|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OVERLAPPED, 0)
	if err != nil {
		return nil, &os.PathError{Op: "watch", Path: root, Err: err}
	}
	// A port keeps a read alive when the thread that started it ends.
	port, err := windows.CreateIoCompletionPort(dir, 0, 0, 1)
	if err != nil {
		_ = windows.CloseHandle(dir)
		return nil, err
	}
	r := &changeReader{dir: dir, port: port}
	err = r.start()
	done := make(chan struct{})
	go func(ok bool) {
		defer close(done)
		defer windows.CloseHandle(dir)
		for ok {
			ok = r.finish(report) && r.start() == nil
		}
	}(err == nil)
	stop = func() {
		_ = windows.PostQueuedCompletionStatus(port, 0, 0, nil)
		<-done
		_ = windows.CloseHandle(port)
	}
	if err != nil {
		stop()
	}
	return stop, err
}

// A changeReader has the memory that the system writes during a read.
type changeReader struct {
	dir, port windows.Handle
	wait      windows.Overlapped
	buffer    [64 << 10]byte // the most that works on a network drive
}

func (r *changeReader) start() error {
	return windows.ReadDirectoryChanges(r.dir, &r.buffer[0], uint32(len(r.buffer)), true, watchedChanges, nil, &r.wait, 0)
}

// finish waits for the read, and reports whether to go on.
func (r *changeReader) finish(report func(treeEvent)) bool {
	var size uint32
	var ended *windows.Overlapped
	err := windows.GetQueuedCompletionStatus(r.port, &size, new(uintptr), &ended, windows.INFINITE)
	switch {
	case ended == nil: // it is told to stop
		_ = windows.CancelIoEx(r.dir, &r.wait)
		_ = windows.GetQueuedCompletionStatus(r.port, &size, new(uintptr), &ended, windows.INFINITE)
		return false
	case err != nil || size == 0:
		report(treeEvent{".", true})
		return err == nil || err == windows.ERROR_NOTIFY_ENUM_DIR
	}
	for at := uint32(0); ; {
		e := (*windows.FileNotifyInformation)(unsafe.Pointer(&r.buffer[at]))
		name := windows.UTF16ToString(unsafe.Slice(&e.FileName, e.FileNameLength/2))
		report(treeEvent{filepath.ToSlash(name), e.Action != windows.FILE_ACTION_MODIFIED})
		if e.NextEntryOffset == 0 {
			return true
		}
		at += e.NextEntryOffset
	}
}
