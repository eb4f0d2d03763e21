//go:build unix

package read

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestSpecialFilesAreRefused(t *testing.T) {
	root := t.TempDir()
	pipe, loop := filepath.Join(root, "pipe"), filepath.Join(root, "loop")
	if err := errors.Join(syscall.Mkfifo(pipe, 0o644), os.Symlink(loop, loop)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		pipe:       "f is a named pipe",
		loop:       "f leads into a loop of symbolic links",
		os.DevNull: "f is a device",
	} {
		if _, err := File(path, "f", Query{}); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
