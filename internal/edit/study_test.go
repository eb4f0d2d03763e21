package edit

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"squiggle/internal/testenv"
)

const marker = "inserted_by_the_study()"

// A sample is an edit of a real file that inserts marker among some of its lines.
type sample struct {
	path, file       string
	first, last      int // the lines of the file that old stands for, from 0
	mark             int // marker follows this line of old
	old, new         []string
	fileEnd, sentEnd string
}

// A tally counts the outcomes of samples.
type tally struct {
	applied, wrongPlace, wrongBytes int
	refused, recovered, sameLines   int
	// verbatim samples are left out: their damage made them an exact, unique quote of another place,
	// which no matcher can tell from a sound edit.
	verbatim int
}

func TestDamageStudy(t *testing.T) {
	root, err := exec.Command(testenv.Tool(t, "go"), "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	study(t, sources(t, filepath.Join(strings.TrimSpace(string(root)), "src", "net")), 400, 1)
}

func TestDamageStudyLong(t *testing.T) {
	testenv.Long(t)
	folders := filepath.SplitList(os.Getenv("SQUIGGLE_CORPUS"))
	if len(folders) == 0 {
		t.Skip("set SQUIGGLE_CORPUS to folders of Go, Python or TypeScript source")
	}
	seed, _ := strconv.ParseUint(os.Getenv("SQUIGGLE_SEED"), 10, 64)
	study(t, sources(t, folders...), 9000, seed)
}

// sources returns the source files under folders, by extension.
func sources(t *testing.T, folders ...string) map[string][]string {
	found := map[string][]string{}
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && slices.Contains([]string{"testdata", "site-packages"}, entry.Name()) {
				return fs.SkipDir
			}
			if ext := filepath.Ext(path); err == nil && entry.Type().IsRegular() && slices.Contains([]string{".go", ".py", ".ts"}, ext) {
				found[ext] = append(found[ext], path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return found
}

func study(t *testing.T, corpus map[string][]string, size int, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	languages := slices.Sorted(maps.Keys(corpus))
	tallies := map[string]*tally{}
	for n := range size {
		language, damage := languages[n%len(languages)], damages[n/len(languages)%len(damages)]
		outcome := draw(t, random, corpus[language], damage).try(t)
		for _, key := range []string{" all", language, damage.name} {
			if tallies[key] == nil {
				tallies[key] = &tally{}
			}
			tallies[key].add(outcome)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%-24s %+v", key, *tallies[key])
	}
	if all := tallies[" all"]; all.wrongPlace > 0 || all.recovered*100 < all.refused*95 {
		t.Errorf("%d applied in the wrong place; %d of %d refused were recovered", all.wrongPlace, all.recovered, all.refused)
	}
}

func (a *tally) add(b tally) {
	*a = tally{
		a.applied + b.applied, a.wrongPlace + b.wrongPlace, a.wrongBytes + b.wrongBytes,
		a.refused + b.refused, a.recovered + b.recovered, a.sameLines + b.sameLines, a.verbatim + b.verbatim,
	}
}

// draw picks 1 to 12 lines that occur once in a file, and that damage does spoil.
func draw(t *testing.T, random *rand.Rand, paths []string, damage damage) *sample {
	for range 10_000 {
		path := paths[random.IntN(len(paths))]
		raw, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		s := &sample{path: path, file: string(raw), fileEnd: "\n", sentEnd: "\n"}
		lines := strings.Split(s.file, "\n")
		s.first = random.IntN(len(lines))
		s.last = min(s.first+random.IntN(12), len(lines)-1)
		s.old, s.mark = slices.Clone(lines[s.first:s.last+1]), random.IntN(s.last-s.first+1)
		sound := strings.Join(s.old, "\n")
		if !utf8.Valid(raw) || strings.ContainsAny(s.file, "\r\x00\ufeff") || isBlank(lines[s.first]) || isBlank(lines[s.last]) ||
			isBlank(s.old[s.mark]) || strings.Index(s.file, sound) != strings.LastIndex(s.file, sound) {
			continue
		}
		s.new = slices.Insert(slices.Clone(s.old), s.mark+1, indentOf(s.old[s.mark])+marker)
		damage.spoil(random, s)
		if !strings.Contains(strings.ReplaceAll(sound, "\n", s.fileEnd), strings.Join(s.old, s.sentEnd)) {
			return s
		}
	}
	t.Fatalf("the corpus has nothing for %s", damage.name)
	return nil
}

func (s *sample) try(t *testing.T) tally {
	files := memory{s.path: strings.ReplaceAll(s.file, "\n", s.fileEnd)}
	e := Edit{Path: s.path, Old: strings.Join(s.old, s.sentEnd), New: strings.Join(s.new, s.sentEnd)}
	report := func(what, detail string) { t.Logf("%s: %s:%d\nsent:\n%s\n%s", what, s.path, s.first+1, e.Old, detail) }
	plan, err := Prepare(files, []Edit{e})
	if err != nil {
		outcome := s.resend(files, err.Error())
		if outcome.recovered == 0 && os.Getenv("SQUIGGLE_SHOW") != "" {
			report("not recovered", err.Error())
		}
		return outcome
	}
	after := string(plan.Changes[0].After)
	lines := strings.Split(s.file, "\n")
	at := s.first + s.mark
	want := strings.Join(slices.Insert(lines, at+1, indentOf(lines[at])+marker), s.fileEnd)
	switch {
	case after == want:
		return tally{applied: 1}
	case lineOf(after, marker) == at+1:
		report("wrong bytes", plan.Diff())
		return tally{applied: 1, wrongBytes: 1}
	case strings.Count(s.file, e.Old) == 1:
		return tally{verbatim: 1}
	}
	report("wrong place", fmt.Sprint(plan.Summary(), "\n", plan.Diff()))
	return tally{applied: 1, wrongPlace: 1}
}

// resend sends the text that message offers. That has recovered the edit if it is applied,
// to lines that include more than half of the true ones.
func (s *sample) resend(files memory, message string) tally {
	outcome := tally{refused: 1}
	old, ok := pasted(message)
	if !ok {
		return outcome
	}
	plan, err := Prepare(files, []Edit{{Path: s.path, Old: old, New: marker + old}})
	if err != nil {
		return outcome
	}
	first := lineOf(string(plan.Changes[0].After), marker)
	last := first + strings.Count(old, "\n")
	if shared := min(last, s.last) - max(first, s.first) + 1; 2*shared > s.last-s.first+1 {
		outcome.recovered = 1
	}
	if first == s.first && last == s.last {
		outcome.sameLines = 1
	}
	return outcome
}

func lineOf(text, sub string) int {
	before, _, _ := strings.Cut(text, sub)
	return strings.Count(before, "\n")
}
