package edit

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"squiggle/internal/message"
	"squiggle/internal/textfile"
)

// checkLaws asserts what holds for every edit of a UTF-8 file.
func checkLaws(t *testing.T, before, old, text string, all bool) {
	t.Helper()
	fail := func(law, got string) {
		t.Helper()
		t.Fatalf("%s\nfile %q\nold  %q\nnew  %q\nall  %v\ngot  %q", law, before, old, text, all, got)
	}
	files, e := memory{"f": before}, Edit{Path: "f", Old: old, New: text, All: all}
	if got := explained(files, e, 300); len(got) > 300 || !utf8.ValidString(got) {
		fail("an explanation keeps its budget and is valid text", got)
	}
	if got := ExplainHunk(files, e, message.New("it misses"), 300).Error(); len(got) > 300 || !utf8.ValidString(got) {
		fail("so does that of a hunk", got)
	}
	plan, err := Prepare(files, []Edit{e})
	if fixed, _, ok := Fix(files, e); ok {
		flat := flatten(before)
		if err != nil || strings.Contains(flat, old) || len(occurrences(flat, fixed.Old, 2)) != 1 ||
			strings.Replace(flat, fixed.Old, fixed.New, 1) != flatten(string(plan.Writes[0].After)) {
			fail("only a miss is fixed, into a text that is there once and makes the same change", fixed.Old+" -> "+fixed.New)
		}
	}
	if err != nil {
		if paste, ok := pasted(err.Error()); ok && len(occurrences(newDocument("f", before).flat, paste, 2)) != 1 {
			fail("an offered text is in the file once", err.Error())
		}
		if plan != nil {
			fail("a refused edit plans nothing", plan.Diff())
		}
		return
	}
	after := before
	if len(plan.Writes) > 0 {
		after = string(plan.Writes[0].After)
	}
	_, _ = plan.Summary(), plan.Diff()
	switch {
	case old == "":
	case !strings.Contains(before+old+text, "\r") && strings.Contains(before, old):
		if after != strings.ReplaceAll(before, old, text) {
			fail("an exact match is replaced literally", after)
		}
	case !all && !replacesInPlace(before, after, old, text):
		fail("only a text that is old_string but for blanks changes, and it becomes new_string but for blanks", after)
	}
}

// replacesInPlace tries every cut of before into what precedes a match, the match, and what follows.
func replacesInPlace(before, after, old, text string) bool {
	same := func(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }
	for head := 0; head <= min(len(before), len(after)) && before[:head] == after[:head]; head++ {
		for tail := 0; head+tail <= min(len(before), len(after)) && strings.HasSuffix(after, before[len(before)-tail:]); tail++ {
			if same(before[head:len(before)-tail], old) && same(after[head:len(after)-tail], text) {
				return true
			}
		}
	}
	return false
}

func TestLaws(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	line := func(word string) string {
		return pick("", "", "\t", "\t\t", "  ", "    ") + word + pick("", "", "", " ") + pick("\n", "\n", "\n", "\r\n")
	}
	word := func() string { return pick("a", "b", "ab", "é(", "}", "", "a b", "`") }
	for range 10_000 {
		var before, old, text string
		from, to := random.IntN(4), 1+random.IntN(6)
		for i := range 6 {
			w := word()
			l := line(w)
			if before += l; i >= from && i < to {
				old += pick(l, line(w))
				text += pick(l, line(w), line(word()), "")
			}
		}
		cut := func(s string) string { return pick(s, strings.TrimRight(s, "\r\n"), strings.TrimSpace(s)) }
		checkLaws(t, cut(before), cut(old), cut(text), random.IntN(8) == 0)
	}
}

func FuzzEdit(f *testing.F) {
	for _, c := range applied {
		f.Add(c.before, c.old, c.new, c.all)
	}
	for _, c := range refusals {
		f.Add(c.before, c.old, c.new, c.all)
	}
	f.Add("00\r0", " 0", "", true)
	f.Add("!Cf(){\n", "!0Cf(){\n...\n0", "", false)
	f.Fuzz(func(t *testing.T, before, old, text string, all bool) {
		whole := before + " " + old + " " + text
		_, encoding, _ := textfile.Decode([]byte(before)) // UTF-16 with no mark can be valid UTF-8 too
		if len(whole) > 400 || !utf8.ValidString(whole) || encoding != (textfile.Encoding{}) {
			t.Skip()
		}
		checkLaws(t, before, old, text, all)
	})
}
