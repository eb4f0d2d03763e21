package edit

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	meant            map[int]bool // the lines of the file that old has a version of
	foreign          bool         // old was not drawn from this text, so a place with its very words is as good as any
}

// An outcome is what came of a sample.
type outcome string

const (
	appliedRightly outcome = "applied"
	wrongBytes     outcome = "applied with wrong bytes"
	wrongPlace     outcome = "applied in the wrong place"
	// The damage made an exact, unique quote of another place, which no matcher can tell from a sound edit.
	verbatim outcome = "quote of another place"

	rightOffer outcome = "right offer"
	wrongOffer outcome = "wrong offer"
	pointed    outcome = "told to read the place"
	unplaced   outcome = "place not named"
	placeless  outcome = "no place and no offer"
)

// tallies count outcomes by kind of sample.
type tallies map[string]map[outcome]int

func (ts tallies) add(o outcome, kinds ...string) {
	for _, kind := range kinds {
		if ts[kind] == nil {
			ts[kind] = map[outcome]int{}
		}
		ts[kind][o]++
	}
}

func (ts tallies) check(t *testing.T) {
	for _, kind := range slices.Sorted(maps.Keys(ts)) {
		t.Logf("%-24s %v", kind, ts[kind])
	}
	all := ts[" all"]
	offers := all[rightOffer] + all[wrongOffer]
	// The aim is under 1%. One more is allowed, since a run may have only some 200 offers.
	if all[wrongPlace] > 0 || all[wrongOffer] > 1+offers/100 {
		t.Errorf("%d applied in the wrong place; %d of %d offers were wrong", all[wrongPlace], all[wrongOffer], offers)
	}
}

func studySeed() uint64 {
	seed, _ := strconv.ParseUint(os.Getenv("SQUIGGLE_SEED"), 10, 64)
	return seed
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
	study(t, sources(t, folders...), 9000, studySeed())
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
	results, kinds := tallies{}, slices.Concat(damages, inventions)
	for n := range size {
		language, k := languages[n%len(languages)], n/len(languages)%len(kinds)
		group := " damaged"
		if k >= len(damages) {
			group = " invented"
		}
		results.add(draw(t, random, corpus[language], kinds[k]).try(t), " all", group, language, kinds[k].name)
	}
	results.check(t)
	damaged := results[" damaged"]
	found := damaged[rightOffer] + damaged[pointed]
	if refused := found + damaged[wrongOffer] + damaged[unplaced]; 100*found < 95*refused || 2*damaged[rightOffer] < refused {
		t.Errorf("of %d refusals, %d offered the text and %d named its lines", refused, damaged[rightOffer], damaged[pointed])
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
		s.meant = map[int]bool{}
		for line := s.first; line <= s.last; line++ {
			s.meant[line] = true
		}
		damage.spoil(random, s)
		if !strings.Contains(strings.ReplaceAll(sound, "\n", s.fileEnd), strings.Join(s.old, s.sentEnd)) && (!s.foreign || !s.isQuote()) {
			return s
		}
	}
	t.Fatalf("the corpus has nothing for %s", damage.name)
	return nil
}

// isQuote reports whether the file has old, indentation aside.
func (s *sample) isQuote() bool {
	margins := regexp.MustCompile(`[ \t]*\n[ \t]*`)
	old := strings.TrimSpace(strings.Join(s.old, "\n"))
	return strings.Contains(margins.ReplaceAllString(s.file, "\n"), margins.ReplaceAllString(old, "\n"))
}

func (s *sample) try(t *testing.T) outcome {
	files := memory{s.path: strings.ReplaceAll(s.file, "\n", s.fileEnd)}
	e := Edit{Path: s.path, Old: strings.Join(s.old, s.sentEnd), New: strings.Join(s.new, s.sentEnd)}
	report := func(what, detail string) { t.Logf("%s: %s:%d\nsent:\n%s\n%s", what, s.path, s.first+1, e.Old, detail) }
	plan, err := Prepare(files, []Edit{e})
	if err != nil {
		o := s.judge(files, err.Error())
		if o == wrongOffer || o == unplaced && os.Getenv("SQUIGGLE_SHOW") != "" {
			report(string(o), err.Error())
		}
		return o
	}
	after := string(plan.Writes[0].After)
	lines := strings.Split(s.file, "\n")
	at := s.first + s.mark
	want := strings.Join(slices.Insert(lines, at+1, indentOf(lines[at])+marker), s.fileEnd)
	switch {
	case after == want:
		return appliedRightly
	case lineOf(after, marker) == at+1:
		report("wrong bytes", plan.Diff())
		return wrongBytes
	case strings.Count(s.file, e.Old) == 1:
		return verbatim
	}
	report("wrong place", fmt.Sprint(plan.Summary(), "\n", plan.Diff()))
	return wrongPlace
}

var linesToRead = regexp.MustCompile(`\nhelp: .*read lines? (\d+)(?:-(\d+))? of`)

// judge reads a refusal as a model would. An offer is sent again, and is right if it applies and has only lines that were meant.
// Lines to read are the place if they include more than half of the true ones.
func (s *sample) judge(files memory, message string) outcome {
	if old, ok := pasted(message); ok {
		return s.resend(files, old)
	}
	if len(s.meant) == 0 {
		return placeless
	}
	if m := linesToRead.FindStringSubmatch(message); m != nil {
		first, _ := strconv.Atoi(m[1])
		last, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
		if shared := min(last-1, s.last) - max(first-1, s.first) + 1; 2*shared > s.last-s.first+1 {
			return pointed
		}
	}
	return unplaced
}

func (s *sample) resend(files memory, old string) outcome {
	plan, err := Prepare(files, []Edit{{Path: s.path, Old: old, New: marker + old}})
	if err != nil {
		return wrongOffer
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	if s.foreign && squeeze(old) == squeeze(strings.Join(s.old, "")) {
		return rightOffer
	}
	first := lineOf(string(plan.Writes[0].After), marker)
	for i, line := range strings.Split(old, "\n") {
		if !isBlank(line) && !s.meant[first+i] {
			return wrongOffer
		}
	}
	return rightOffer
}

func lineOf(text, sub string) int {
	before, _, _ := strings.Cut(text, sub)
	return strings.Count(before, "\n")
}
