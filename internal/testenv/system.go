package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Unix skips on Windows a test that needs something of Unix, such as permissions or signals.
func Unix(t testing.TB, need string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this test needs " + need)
	}
}

// Linux skips on every other system a test that needs something of Linux.
func Linux(t testing.TB, need string) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this test needs " + need)
	}
}

// HasLinks reports whether symbolic links can be made. On Windows, a user may not be allowed to, and Wine only pretends to.
var HasLinks = sync.OnceValue(func() bool {
	if runtime.GOOS != "windows" {
		return true
	}
	link := filepath.Join(os.TempDir(), fmt.Sprint("squiggle-link-", os.Getpid()))
	return os.Symlink("target", link) == nil && os.Remove(link) == nil
})

// Symlink makes a symbolic link, or skips the test where that cannot be done.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	if !HasLinks() {
		t.Skip("this test needs symbolic links")
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
}

// Script makes a program of some lines of sh.
func Script(t testing.TB, path, text string) {
	t.Helper()
	Unix(t, "a script to run as a program")
	_ = os.Remove(path) // it may be a link to the real program
	Write(t, filepath.Dir(path), map[string]string{filepath.Base(path): "#!/bin/sh\n" + text + "\n"})
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
}

// PathOf gives a value for PATH with only some tools. On Windows, where a program needs the files beside it, it lists their folders.
func PathOf(t testing.TB, tools ...string) string {
	t.Helper()
	dirs := []string{Project(t, nil)}
	for _, name := range tools {
		if runtime.GOOS == "windows" {
			dirs = append(dirs, filepath.Dir(Tool(t, name)))
		} else {
			Symlink(t, Tool(t, name), filepath.Join(dirs[0], name))
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}

// Home gives the variables that make a folder the user's home, with those that no program on Windows can do without.
func Home(dir string) []string {
	if runtime.GOOS != "windows" {
		return []string{"HOME=" + dir}
	}
	env := []string{"HOME=" + dir, "USERPROFILE=" + dir, "APPDATA=" + dir + `\AppData\Roaming`, "LOCALAPPDATA=" + dir + `\AppData\Local`}
	for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT", "TEMP", "TMP"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}
