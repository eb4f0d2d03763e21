package blob_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"squiggle/internal/workspace/blob"
)

func put(t *testing.T, store blob.Store, text string) string {
	t.Helper()
	sum, err := store.Put([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return sum
}

func TestTextsComeBackAndArePrivate(t *testing.T) {
	store := blob.Store{Dir: filepath.Join(t.TempDir(), "texts")}
	for _, text := range []string{"", "package a\n", "\x00\xff\r\n"} {
		sum := put(t, store, text)
		if got, err := store.Get(sum); err != nil || string(got) != text || sum != blob.Sum(got) {
			t.Errorf("Get = %q, %v; want %q", got, err, text)
		}
		for _, path := range []string{store.Dir, filepath.Join(store.Dir, sum)} {
			if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
				t.Errorf("%s is not private: %v, %v", path, info, err)
			}
		}
	}
}

func TestDamageIsRefusedAndFixedByPut(t *testing.T) {
	store := blob.Store{Dir: t.TempDir()}
	sum, other := put(t, store, "one"), put(t, store, "two")
	if err := os.Rename(filepath.Join(store.Dir, other), filepath.Join(store.Dir, sum)); err != nil {
		t.Fatal(err)
	}
	if got, err := store.Get(sum); err == nil {
		t.Fatalf("Get = %q, the text of another sum", got)
	}
	if got, err := store.Get(put(t, store, "one")); string(got) != "one" {
		t.Errorf("Get = %q, %v", got, err)
	}
}

func TestKeepDeletesTheRest(t *testing.T) {
	store := blob.Store{Dir: filepath.Join(t.TempDir(), "texts")}
	if err := store.Keep(nil); err != nil {
		t.Errorf("Keep before any Put: %v", err)
	}
	live, dead := put(t, store, "live"), put(t, store, "dead")
	if err := store.Keep(map[string]bool{live: true}); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(live); err != nil {
		t.Error(err)
	}
	for _, sum := range []string{dead, "", "../texts/" + live} {
		if _, err := store.Get(sum); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Get(%q): %v, want ErrNotExist", sum, err)
		}
	}
}
