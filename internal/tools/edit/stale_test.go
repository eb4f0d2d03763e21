package edit

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// TestStaleStudyLong sends lines of a file as it was before a commit to the file as it is after.
// git's own diff says which lines they have become.
func TestStaleStudyLong(t *testing.T) {
	testenv.Long(t)
	repositories := filepath.SplitList(os.Getenv("SQUIGGLE_HISTORY"))
	if len(repositories) == 0 {
		t.Skip("set SQUIGGLE_HISTORY to git repositories of Go, Python or TypeScript source")
	}
	random, results := rand.New(rand.NewPCG(studySeed(), 0)), tallies{}
	modified := regexp.MustCompile(`(?m)^:\d+ \d+ (\w+) (\w+) M\t(.*\.(?:go|py|ts))$`)
	for _, dir := range repositories {
		changes := modified.FindAllStringSubmatch(testenv.Git(t, dir, "log", "--raw", "--no-abbrev", "--no-renames", "--format="), -1)
		for drawn := 0; drawn < 1000; {
			c := changes[random.IntN(len(changes))]
			before, after := testenv.Git(t, dir, "cat-file", "blob", c[1]), testenv.Git(t, dir, "cat-file", "blob", c[2])
			hunks := hunksOf(testenv.Git(t, dir, "diff", "-U0", "--histogram", c[1], c[2]))
			if len(hunks) == 0 || strings.Contains(before+after, "\r") {
				continue
			}
			for range 4 {
				if s := drawStale(random, c[3], before, after, hunks); s != nil {
					results.add(s.try(t), " all", filepath.Ext(s.path))
					drawn++
				}
			}
		}
	}
	results.check(t)
}

// A hunk has the lines before and after a change, counted from 0.
type hunk struct{ before, after span }

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func hunksOf(diff string) (hunks []hunk) {
	lines := func(first, count string) span {
		start, _ := strconv.Atoi(first)
		n, err := strconv.Atoi(count)
		if err != nil {
			n = 1
		}
		if n > 0 {
			start--
		}
		return span{start, start + n}
	}
	for _, m := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		hunks = append(hunks, hunk{lines(m[1], m[2]), lines(m[3], m[4])})
	}
	return hunks
}

// successor gives what became of a line, if it was kept or its hunk replaces line for line.
func successor(hunks []hunk, line int) (int, bool) {
	shift := 0
	for _, h := range hunks {
		if line < h.before.start {
			break
		}
		if line < h.before.end {
			return line + shift, h.before.end-h.before.start == h.after.end-h.after.start
		}
		shift = h.after.end - h.before.end
	}
	return line + shift, true
}

// drawStale picks 1 to 12 earlier lines around a change. It gives nil if they are still in the file.
func drawStale(random *rand.Rand, path, before, after string, hunks []hunk) *sample {
	lines, h := strings.Split(before, "\n"), hunks[random.IntN(len(hunks))].before
	size := 1 + random.IntN(12)
	first := min(max(0, h.start+random.IntN(max(1, h.end-h.start))-random.IntN(size)), len(lines)-1)
	s := &sample{path: path, file: after, fileEnd: "\n", sentEnd: "\n", old: lines[first:min(first+size, len(lines))], meant: map[int]bool{}}
	if isBlank(s.old[0]) || isBlank(s.old[len(s.old)-1]) || s.isQuote() {
		return nil
	}
	s.new, s.foreign = append(slices.Clone(s.old), marker), true
	for i := range s.old {
		if line, ok := successor(hunks, first+i); ok {
			s.meant[line] = true
		}
	}
	if kept := slices.Sorted(maps.Keys(s.meant)); len(kept) > 0 {
		s.first, s.last = kept[0], kept[len(kept)-1]
	}
	return s
}
