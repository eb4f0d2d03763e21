package golang

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// TestAgreesWithColdCheck edits some packages of golang.org/x/tools.
func TestAgreesWithColdCheck(t *testing.T) {
	root := testenv.CopyTools(t)
	out, err := testenv.Go(root, "list", "-deps", "-test", "-f", "{{.Dir}}", "./go/ast/inspector", "./go/cfg", "./go/types/objectpath")
	if err != nil {
		t.Fatal(err)
	}
	keep := strings.Split(out, "\n")
	err = filepath.WalkDir(root, func(name string, entry os.DirEntry, err error) error {
		tested := strings.HasSuffix(filepath.Dir(name), "inspector") || strings.HasSuffix(filepath.Dir(name), "objectpath")
		if err == nil && strings.HasSuffix(name, ".go") && (!slices.Contains(keep, filepath.Dir(name)) || strings.HasSuffix(name, "_test.go") && !tested) {
			return os.Remove(name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	compareWithCold(t, root, 1, 60)
}

// TestAgreesWithColdCheckAtLength edits all of it. SQUIGGLE_SEED and SQUIGGLE_EDITS replace the defaults.
func TestAgreesWithColdCheckAtLength(t *testing.T) {
	testenv.Long(t)
	number := func(name string, usual int) int {
		if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return n
		}
		return usual
	}
	compareWithCold(t, testenv.CopyTools(t), uint64(number("SQUIGGLE_SEED", 1)), number("SQUIGGLE_EDITS", 1000))
}

// compareWithCold makes sequences of random edits, and takes each sequence back.
// After every step, the errors that the engine has opened and not closed must be those of the cold check.
func compareWithCold(t *testing.T, root string, seed uint64, edits int) {
	t.Setenv("CGO_ENABLED", "0")
	s, cold, rng := newSession(t, root), newColdCheck(root), rand.New(rand.NewPCG(seed, 0))
	if found := cold.errors(t, s.goFiles()); len(found) > 0 {
		t.Fatalf("the project starts with errors: %v", found)
	}
	var built []string
	packages.Visit(cold.graph, nil, func(p *packages.Package) {
		for _, name := range p.GoFiles {
			if rel, ok := strings.CutPrefix(name, root+string(filepath.Separator)); ok {
				built = append(built, filepath.ToSlash(rel))
			}
		}
	})
	slices.Sort(built)
	built = slices.Compact(built)

	var made, steps, compared, missed, extra int
	check := func(history []string) {
		s.step()
		want, got := cold.errors(t, s.goFiles()), map[string]string{}
		for _, f := range s.open {
			if f.Code == missingMain && cold.lacksMain(filepath.Dir(f.Path)) {
				continue // it is true, and the linker gives it no position to compare
			}
			if f.Kind != lint.Lint && f.Build == "" {
				got[fmt.Sprintf("%s:%d:%d", f.Path, f.Line, f.Col)] = f.Message
			}
		}
		steps, compared = steps+1, compared+len(want)
		for at, message := range want {
			if _, ok := got[at]; !ok {
				missed++
				t.Errorf("missed %s: %s\nafter %q", at, message, history)
			}
		}
		for at, message := range got {
			if _, ok := want[at]; !ok && !importFailsBeside(want, at, message) {
				extra++
				t.Errorf("phantom %s: %s\nafter %q", at, message, history)
			}
		}
	}
	for made < edits && missed+extra < 30 {
		var history []string
		earlier := map[string]string{}
		for length := 1 + rng.IntN(8); len(history) < length && made < edits; {
			m := &mutator{Rand: rng, path: built[rng.IntN(len(built))], unique: fmt.Sprint("X", made)}
			if len(earlier) > 0 && rng.IntN(3) == 0 { // go on in the same place
				m.path = slices.Sorted(maps.Keys(earlier))[rng.IntN(len(earlier))]
			}
			text, err := os.ReadFile(filepath.Join(root, m.path))
			if err != nil {
				continue
			}
			m.text = string(text)
			m.file, _ = parser.ParseFile(token.NewFileSet(), m.path, text, 0)
			kind := mutations[rng.IntN(len(mutations))]
			files := kind.apply(m)
			if files == nil || !parses(files) {
				continue
			}
			for path := range files {
				if _, ok := earlier[path]; !ok {
					text, _ := os.ReadFile(filepath.Join(root, path))
					earlier[path] = string(text)
				}
			}
			s.write(files)
			made, history = made+1, append(history, fmt.Sprint(made, " ", kind.name, " in ", m.path))
			check(history)
		}
		s.write(earlier)
		check(append(history, "take all back"))
	}
	t.Logf("%d edits in %d steps; %d errors compared; %d missed, %d phantom", made, steps, compared, missed, extra)
	if compared < edits {
		t.Errorf("the edits caused only %d errors", compared)
	}
}

// importFailsBeside reports whether the cold check has the same broken import in another file of
// the folder. go/types gives it for only the first file of a package, though each has it.
func importFailsBeside(want map[string]string, at, message string) bool {
	failure, _, _ := strings.Cut(message, " (")
	for other, text := range want {
		if strings.HasPrefix(failure, "could not import ") && strings.HasPrefix(text, failure+" (") && filepath.Dir(other) == filepath.Dir(at) {
			return true
		}
	}
	return false
}
