package fspath

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"squiggle/internal/testenv"
)

func TestWindowsNames(t *testing.T) {
	file := filepath.Join(testenv.Project(t, map[string]string{"A long folder/A long name.json": ""}), `A long folder\A long name.json`)
	short := make([]uint16, 1024)
	if _, err := syscall.GetShortPathName(syscall.StringToUTF16Ptr(file), &short[0], uint32(len(short))); err != nil {
		t.Fatal(err)
	}
	drive, rest := strings.ToLower(file[:1]), filepath.ToSlash(file[2:])
	for _, name := range []string{
		drive + ":" + rest, "/" + drive + rest, "/cygdrive/" + drive + rest, `\\?\` + file, file + ".", syscall.UTF16ToString(short),
	} {
		if got := Real(name); got != file {
			t.Errorf("%s is really %s", name, got)
		}
	}
	if got := Stored(file + "::$data"); got != file {
		t.Errorf("the file's main stream is stored as %s", got)
	}
	for given, want := range map[string]string{
		"/c": `C:\`, "/code/a": "/code/a", "c/a": "c/a", "/dev/null": "/dev/null", "/tmp/a": os.TempDir() + `\a`, `\\?\UNC\a\b`: `\\a\b`,
	} {
		if got := Native(given); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}
