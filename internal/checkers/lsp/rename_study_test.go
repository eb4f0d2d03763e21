package lsp

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// TestRenameStudy renames seeded draws of a real project's symbols, one on top of the other.
// A cold run must then find the errors that it found at first, and renaming back must restore every byte,
// except that a shorthand stays spelled out.
func TestRenameStudy(t *testing.T) {
	testenv.Long(t)
	for _, language := range []string{"typescript", "python"} {
		t.Run(language, func(t *testing.T) {
			project, draws := studied(t, language, 100)
			root := copyProject(t, project)
			s := &renameStudy{study: &study{session: newSession(t, root).speak(language)}, refusals: map[string]int{}}
			s.pool.timeout = 5 * time.Minute
			s.run(project, &reference{t: t, language: language, root: root, runs: t.TempDir()}, draws)
		})
	}
}

type renameStudy struct {
	*study
	refusals map[string]int
	places   int
	times    []time.Duration
}

func (s *renameStudy) run(original string, cold *reference, draws int) {
	errorsBefore := errorPlaces(cold.cold())
	random, files := rand.New(rand.NewPCG(3, 4)), s.sources()
	type done struct {
		at   lint.Place
		name string
	}
	var renamed []done
	for drawn := 0; drawn < draws; {
		file := files[random.IntN(len(files))]
		outline, err := s.checker.(lint.Outliner).Outline(s.t.Context(), s.present.Load(), file)
		if err != nil {
			s.t.Fatal(err)
		} else if len(outline) == 0 {
			continue
		}
		d := outline[random.IntN(len(outline))]
		if drawn++; s.rename(lint.Place{Path: file, Line: d.Line}, d.Name, fmt.Sprintf("%sX%d", d.Name, drawn)) {
			renamed = append(renamed, done{lint.Place{Path: file, Line: d.Line}, fmt.Sprintf("%sX%d", d.Name, drawn)})
		}
	}
	slices.Sort(s.times)
	s.t.Logf("%d draws: %d renamed in %d places, median %v, longest %v; refused: %v", draws, len(renamed), s.places, s.times[len(s.times)/2], s.times[len(s.times)-1], s.refusals)
	if now := errorPlaces(cold.cold()); !maps.Equal(now, errorsBefore) {
		s.t.Errorf("a cold run had %v, and now has %v", errorsBefore, now)
	}
	for _, r := range slices.Backward(renamed) {
		if !s.rename(r.at, r.name, r.name[:strings.LastIndexByte(r.name, 'X')]) {
			s.t.Errorf("%s was not renamed back", r.name)
		}
	}
	for _, file := range files {
		want, _ := os.ReadFile(absolute(original, file))
		if got, _ := os.ReadFile(absolute(s.root, file)); withShorthands(got) != withShorthands(want) {
			s.t.Errorf("%s was not restored", file)
		}
	}
}

// rename renames the symbol of a name that is declared nearest to a place, and reports whether that was allowed.
func (s *renameStudy) rename(at lint.Place, name, newName string) bool {
	navigator, start := s.checker.(lint.Navigator), time.Now()
	found, _, err := navigator.Symbols(s.t.Context(), s.present.Load(), name, at.Path)
	if err != nil || len(found) == 0 {
		s.t.Errorf("%s at %v is not found: %v", name, at, err)
		return false
	}
	distance := func(sym lint.Symbol) int { return max(sym.At.Line-at.Line, at.Line-sym.At.Line) }
	rewrite, err := navigator.Rename(s.t.Context(), s.present.Load(), slices.MinFunc(found, func(a, b lint.Symbol) int { return distance(a) - distance(b) }), newName)
	if refusal, ok := errors.AsType[*lint.Refusal](err); ok {
		s.refusals[refusal.Reason]++
		s.t.Logf("%s at %v: %s %v", name, at, refusal.Reason, refusal.Evidence[:min(len(refusal.Evidence), 2)])
		return false
	} else if err != nil {
		s.t.Fatal(err)
	}
	s.places, s.times = s.places+len(rewrite.Edits), append(s.times, time.Since(start))
	for file, text := range rewrite.Files {
		s.write(file, string(text))
	}
	now, _ := s.ws.Sync()
	s.present.Store(now)
	return true
}

func errorPlaces(list []lint.Diagnostic) map[string]int {
	places := map[string]int{}
	for _, d := range list {
		places[fmt.Sprintf("%s:%d %s", d.Path, d.Line, d.Code)]++
	}
	return places
}

func withShorthands(text []byte) string {
	return regexp.MustCompile(`\w+: \w+`).ReplaceAllStringFunc(string(text), func(pair string) string {
		if key, value, _ := strings.Cut(pair, ": "); key == value {
			return key
		}
		return pair
	})
}
