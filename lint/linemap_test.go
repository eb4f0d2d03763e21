package lint

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Kept lines keep their text and their order, and every present line is either kept or written.
func TestLineMapLaws(t *testing.T) {
	line := rapid.SampledFrom([]string{"", "a", "b", "}", "-x", "+y", "@@ -1,1 +1,1 @@", `\ no newline`, "c", "d", "e", "f"})
	rapid.Check(t, func(t *rapid.T) {
		old := strings.Join(rapid.SliceOf(line).Draw(t, "old"), "\n")
		now := strings.Join(rapid.SliceOf(line).Draw(t, "now"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end"))
		m := newLineMap([]byte(old), []byte(now))
		kept, last := map[int]bool{}, 0
		for i, text := range m.old {
			if to, ok := m.forward(i + 1); ok {
				if to.from <= last || to.from > len(m.now) || m.now[to.from-1] != text {
					t.Fatalf("line %d went to %d: %+v", i+1, to.from, m.hunks)
				}
				kept[to.from], last = true, to.from
			}
		}
		for i := range m.now {
			if _, written := m.written(i + 1); written == kept[i+1] {
				t.Fatalf("line %d is kept and written, or neither: %+v", i+1, m.hunks)
			}
		}
	})
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
