package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/tools/patch"
)

// patchLines are few, and differ in just the ways that Codex may overlook, so that patches often fit badly.
var patchLines = []string{"a", "a ", " a", "\ta", "b", "b\t", "c", "d", "e", "f", "", "", " ", "}", `"q"`, "“q”", "x-y", "x—y", "x\u00a0y", "x y", "\ufeffa", "@@", "+a"}

func randomPatch(r *rand.Rand, name string) (file, text string) {
	line := func() string { return patchLines[r.IntN(len(patchLines))] }
	lines := make([]string, r.IntN(14))
	for i := range lines {
		lines[i] = line()
	}
	end := []string{"\n", "\n", "\r\n"}[r.IntN(3)]
	if file = strings.Join(lines, end); r.IntN(5) > 0 && len(lines) > 0 {
		file += end
	}
	// near gives the file's line, most of the time.
	near := func(i int) string {
		if i < 0 || i >= len(lines) || r.IntN(8) == 0 {
			return line()
		}
		return []string{lines[i], lines[i], strings.TrimSpace(lines[i])}[r.IntN(3)]
	}
	parts := []string{"*** Update File: " + name}
	for hunk, at := 0, 0; hunk == 0 || hunk < 3 && r.IntN(3) == 0; hunk++ {
		at = max(0, at+r.IntN(5)-1)
		if parts = append(parts, "@@"); r.IntN(4) == 0 {
			parts[len(parts)-1] += " " + near(at-1-r.IntN(2))
		}
		for range r.IntN(4) {
			parts, at = append(parts, []string{" ", "-"}[r.IntN(2)]+near(at)), at+1
		}
		parts = append(parts, fmt.Sprint("+new ", hunk))
		parts = append(parts, [][]string{{""}, {"*** End of File"}, {" " + near(at)}, {"", "*** End of File"}, nil, nil, nil, nil, nil}[r.IntN(9)]...)
	}
	return file, patchOf(parts...)
}

// comparePatches holds our model of apply_patch to the real one: whether a patch applies, and what it leaves.
func comparePatches(t *testing.T, count int) {
	r, files := rand.New(rand.NewPCG(6, 1)), map[string]string{}
	for i := range count {
		name := fmt.Sprint(i, ".txt")
		files[name], files[name+".patch"] = randomPatch(r, name)
	}
	w := newPlainWorld(t, files)
	w.runJob(w.job("codex", "sh", "-c", `for f in *.txt; do codex --codex-run-as-apply-patch "$(cat $f.patch)" >$f.said 2>&1; done; true`))
	refused := 0
	for i := range count {
		name := fmt.Sprint(i, ".txt")
		updates, said := patch.Updates(files[name+".patch"]), w.read(name+".said").text
		if len(updates) != 1 {
			t.Fatalf("%q was not understood; Codex said %s", files[name+".patch"], said)
		}
		lines, applies := patch.Apply(files[name], updates[0])
		got := strings.Split(strings.TrimSuffix(strings.ReplaceAll(w.read(name).text, "\r\n", "\n"), "\n"), "\n")
		if !applies {
			refused++
		}
		if applies != strings.Contains(said, "Success") || applies && !slices.Equal(lines, got) {
			t.Errorf("%q on %q:\nwe expect %v %q\nCodex left %q and said %s", files[name+".patch"], files[name], applies, lines, got, said)
		}
	}
	if t.Logf("%d of %d patches were refused", refused, count); refused < count/5 || refused > count*4/5 {
		t.Error("the sample is lopsided")
	}
}

func TestPatchesGoWhereCodexPutsThem(t *testing.T) { comparePatches(t, 40) }

func TestManyPatchesGoWhereCodexPutsThem(t *testing.T) {
	testenv.Long(t)
	comparePatches(t, 2000)
}
