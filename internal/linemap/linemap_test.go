package linemap

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Kept lines keep their text and their order, and every present line is either kept or written.
func TestLineMapLaws(t *testing.T) {
	line := rapid.SampledFrom([]string{"", "a", "b", "}", "-x", "+y", "@@ -1,1 +1,1 @@", `\ no newline`, "c", "d", "e", "f"})
	rapid.Check(t, func(t *rapid.T) {
		m := New(rapid.SliceOf(line).Draw(t, "old"), rapid.SliceOf(line).Draw(t, "now"))
		var gotOld, gotNew []string
		for _, b := range m.Blocks {
			gotOld, gotNew = append(gotOld, b.Old.Of(m.Old)...), append(gotNew, b.New.Of(m.New)...)
		}
		if !slices.Equal(gotOld, m.Old) || !slices.Equal(gotNew, m.New) {
			t.Fatalf("the blocks do not divide the texts: %+v", m.Blocks)
		}
		kept, last := map[int]bool{}, 0
		for i, text := range m.Old {
			if to, ok := m.Forward(i + 1); ok {
				if to.From <= last || to.From > len(m.New) || m.New[to.From-1] != text {
					t.Fatalf("line %d went to %d: %+v", i+1, to.From, m.Blocks)
				}
				kept[to.From], last = true, to.From
			}
		}
		for i := range m.New {
			if _, written := m.Written(i + 1); written == kept[i+1] {
				t.Fatalf("line %d is kept and written, or neither: %+v", i+1, m.Blocks)
			}
		}
	})
}

func TestAChangeOfLineEndsIsNoChange(t *testing.T) {
	m := New(Split([]byte("a\nb\n")), Split([]byte("a\r\nb\r\n")))
	if len(m.Blocks) != 1 || !m.Blocks[0].Same {
		t.Fatalf("got %+v", m.Blocks)
	}
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
