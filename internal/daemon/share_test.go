package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestTheDaemonsUsedLongestAgoMakeRoom(t *testing.T) {
	dir := t.TempDir()
	shares := map[string]share{"a": {bytes: 40, lastUsed: 1}, "b": {40, 2}, "c": {40, 3}, "d": {40, 4}}
	leaving := func(budget int64) (names []string) {
		for range 2 { // the second time, all have published
			names = nil
			for name, s := range shares {
				if crowdedOut(filepath.Join(dir, name), s, budget) {
					names = append(names, name)
				}
			}
		}
		slices.Sort(names)
		return names
	}
	for budget, want := range map[int64][]string{160: nil, 100: {"a", "b"}, 10: {"a", "b", "c"}} {
		if got := leaving(budget); !slices.Equal(got, want) {
			t.Errorf("with a budget of %d, %q leave, and not %q", budget, got, want)
		}
	}
	delete(shares, "d")
	if err := os.Chtimes(filepath.Join(dir, "d"+shareSuffix), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	if got := leaving(100); !slices.Equal(got, []string{"a"}) {
		t.Errorf("after d was killed, %q leave", got)
	}
	if held() < 1<<20 || memoryBudget() < held() {
		t.Errorf("this process holds %d of %d", held(), memoryBudget())
	}
}
