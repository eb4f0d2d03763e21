package lsp

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// A mutation rewrites one match of a pattern. With no pattern it deletes the file.
type mutation struct{ name, pattern, with string }

var mutations = map[string][]mutation{
	"java": classMutations, "csharp": classMutations,
	"typescript": {
		{"body", `(?m)^(    +)(return [^\n]*;)$`, "${1}void 0;\n$1$2"},
		{"body", `(?m)^(    +[^\n*/]*)\btrue\b`, "${1}false"},
		{"body error", `(?m)^(  +return )(\w+)`, "${1}${2}Gone"},
		{"result", `(?m)^(  +return )([a-z_]\w*[.(;\n])`, "${1}!$2"},
		{"parameter", `(?m)^(export function \w+(?:<[^(\n]*>)?\()(\w)`, "${1}extra: symbol, $2"},
		{"type", `(?m)^([^*/\n]*): (?:number|boolean)\b`, "$1: string"},
		{"inferred result", `(?m)^([^*/\n]*\)): [\w<>\[\], ]+ \{$`, "$1 {"},
		{"rename", `(?m)^(export (?:function|class|const|interface|type) \w+)`, "${1}2"},
		{"member", `(?m)^(  (?:public |protected )?[a-z_]\w{5,})([(:<])`, "${1}2$2"},
		{"import", `(?m)^(?:import|export) [^\n]* from [^\n]*\n`, ""},
		{"deletion", "", ""},
	},
	"python": {
		{"body", `(?m)^(    +)(return \w)`, "${1}print()\n$1$2"},
		{"body", `(?m)^(    +[^\n#]*)\bTrue\b`, "${1}False"},
		{"body error", `(?m)^(    +return )([a-z]\w+)\b([^"'])`, "${1}${2}_gone$3"},
		{"parameter", `(?m)^( *def \w+\(\s*(?:self, |cls, ))|^(def \w+\()`, "${1}${2}extra: bytes, "},
		{"type", `(?m)(: |-> )(?:str|bool)\b`, "${1}int"},
		{"inferred result", `(?m)\) -> [^\n:]+:$`, "):"},
		{"rename", `(?m)^((?:def|class) \w+)`, "${1}2"},
		{"member", `(?m)^(    def [a-z]\w+|        self\.\w+)(\(| = )`, "${1}2$2"},
		{"import", `(?m)^from [\w.]+ import [\w, ]+\n`, ""},
		{"deletion", "", ""},
	},
}

// TestStudy makes seeded edits in a copy of a real project. It compares what
// they introduce with the difference of two cold runs, and our time with that
// of the tool's own incremental run. internal/e2e/README.md says how to run it.
func TestStudy(t *testing.T) {
	testenv.Long(t)
	for _, language := range []string{"typescript", "python", "java", "csharp"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			project, edits := studied(t, language, 200)
			newStudy(t, language, project).run(edits)
		})
	}
}

// studied gives the project and the number of steps that the environment asks for.
func studied(t *testing.T, language string, usual int) (project string, steps int) {
	if project = os.Getenv("SQUIGGLE_STUDY_" + strings.ToUpper(language)); project == "" {
		t.Skipf("set SQUIGGLE_STUDY_%s to a project", strings.ToUpper(language))
	}
	if steps, err := strconv.Atoi(os.Getenv("SQUIGGLE_STUDY_EDITS")); err == nil {
		return project, steps
	}
	return project, usual
}

type study struct {
	*session
	random *rand.Rand
	// reference works in a copy of its own, so that it can be run after us.
	reference *reference
	// oracle follows the same edits with cold runs for its checker.
	oracle coldRuns
	open   []lint.Finding
	undo   []fileEdit

	// coldEvery is 1, unless pyright --watch stands in for the cold runs between every so many edits.
	coldEvery int

	errors, missed, invented, stale int
	ours, theirs                    map[string][]time.Duration
}

// A fileEdit gives a file a text, or with nil, deletes it.
type fileEdit struct {
	kind, file string
	text       []byte
}

func copyProject(t *testing.T, project string) string {
	root := testenv.Project(t, nil)
	if err := os.CopyFS(root, os.DirFS(project)); err != nil {
		t.Fatal(err)
	}
	return root
}

func newStudy(t *testing.T, language, project string) *study {
	s := &study{
		session: newSession(t, copyProject(t, project)).speak(language), random: rand.New(rand.NewPCG(1, 2)),
		reference: newReference(t, language, copyProject(t, project)),
		ours:      map[string][]time.Duration{}, theirs: map[string][]time.Duration{},
	}
	every, _ := strconv.Atoi(os.Getenv("SQUIGGLE_STUDY_COLD_EVERY"))
	s.coldEvery = max(every, 1)
	s.pool.timeout = 5 * time.Minute
	s.oracle = coldRuns{Checker: s.checker, now: s.reference.cold()}
	s.checker.(lint.Warmer).Warm(t.Context(), s.present.Load(), s.sources()[0])
	return s
}

func (s *study) sources() (files []string) {
	for _, f := range s.present.Load().Files() {
		if s.checker.(*checker).lang.isSource(f.Path) {
			files = append(files, f.Path)
		}
	}
	return files
}

func (s *study) run(edits int) {
	for done := 0; done < edits; {
		e, back := s.choose()
		before := s.present.Load()
		e.apply(s.t, s.root)
		start := time.Now()
		out := s.step()
		took := time.Since(start)
		// A syntax error is reported alone by design, so it is no subject for comparison.
		if slices.ContainsFunc(out.New, func(f lint.Finding) bool { return f.Kind == lint.Syntax }) {
			back.apply(s.t, s.root)
			s.step()
			continue
		}
		if e.kind != "undo" {
			s.undo = append(s.undo, back)
		}
		if theirs := s.reference.incremental(e); theirs > 0 {
			for _, kind := range []string{e.kind, "all"} {
				s.ours[kind], s.theirs[kind] = append(s.ours[kind], took), append(s.theirs[kind], theirs)
			}
		}
		s.diagnose(e, before, out, (done+1)%s.coldEvery == 0)
		if done++; done%10 == 0 || done == edits {
			s.report(done)
		}
	}
}

// choose gives an edit and its reverse. Edits are undone often enough that errors do not pile up.
func (s *study) choose() (e, back fileEdit) {
	if n := len(s.undo); n > 0 && len(s.open) > 0 && (s.random.IntN(2) == 0 || s.reference.compiled != nil && s.random.IntN(2) == 0) {
		e, s.undo = s.undo[n-1], s.undo[:n-1]
		return e, e
	}
	list, files := mutations[s.checker.Name()], s.sources()
	var m mutation
	for tries := 0; ; tries++ {
		if tries%200 == 0 { // A project may have no place for a kind of edit.
			m = list[s.random.IntN(len(list))]
		}
		file, pattern := files[s.random.IntN(len(files))], regexp.MustCompile(m.pattern)
		text, _ := s.present.Load().Read(file)
		back := fileEdit{"undo", file, append([]byte{}, text...)}
		if m.pattern == "" {
			return fileEdit{m.name, file, nil}, back
		}
		if all := pattern.FindAllSubmatchIndex(text, -1); len(all) > 0 {
			at := all[s.random.IntN(len(all))]
			return fileEdit{m.name, file, slices.Concat(text[:at[0]], pattern.Expand(nil, []byte(m.with), text, at), text[at[1]:], []byte("\n"))}, back
		}
	}
}

func (e fileEdit) apply(t *testing.T, root string) {
	if e.text != nil {
		testenv.Write(t, root, map[string]string{e.file: string(e.text)})
	} else if err := os.Remove(absolute(root, e.file)); err != nil {
		t.Fatal(err)
	}
}

// coldRuns is a checker that answers from two complete runs.
type coldRuns struct {
	lint.Checker
	before, now []lint.Diagnostic
}

func (c coldRuns) Check(_ context.Context, request lint.Request) (lint.Result, error) {
	if request.Base == nil {
		return lint.Result{Diagnostics: c.before}, nil
	}
	return lint.Result{Diagnostics: c.now}, nil
}

// diagnose compares our outcome with the oracle's. A disagreement with the watcher is settled by a cold run.
func (s *study) diagnose(e fileEdit, before lint.Tree, got lint.Outcome, cold bool) {
	oracle := coldRuns{Checker: s.oracle.Checker, before: s.oracle.now}
	if cold = cold || s.reference.latest == nil; cold {
		oracle.now = s.reference.cold()
	} else {
		oracle.now = s.reference.errorsOf(*s.reference.latest)
	}
	want, err := lint.Compare(s.t.Context(), oracle, lint.Change{Before: before, After: s.present.Load(), Paths: []string{e.file}, Known: s.open, KnownAt: before})
	if err != nil {
		s.t.Fatal(err)
	}
	open := slices.DeleteFunc(slices.Concat(want.Known, want.New), func(f lint.Finding) bool { return f.Fixed })
	missed, invented := lacking(got.New, want.New), lacking(want.New, got.New)
	stale := lacking(open, slices.DeleteFunc(slices.Clone(got.Known), func(f lint.Finding) bool { return f.Fixed }))
	if !cold && len(missed)+len(invented)+len(stale) > 0 {
		s.diagnose(e, before, got, true)
		return
	}
	s.oracle, s.open = oracle, open
	s.errors, s.missed, s.invented, s.stale = s.errors+len(want.New), s.missed+len(missed), s.invented+len(invented), s.stale+len(stale)
	if len(missed)+len(invented)+len(stale)+len(got.Skipped) > 0 {
		s.t.Errorf("%s in %s: missed %q, invented %q, stale %q, skipped %v", e.kind, e.file, missed, invented, stale, got.Skipped)
	}
	// One disagreement is counted once.
	s.session.open = slices.Clone(s.open)
}

// lacking describes the findings of all that are not in list.
func lacking(list, all []lint.Finding) (left []string) {
	key := func(f lint.Finding) string {
		return fmt.Sprintf("%s:%d:%d %s %t", f.Path, f.Line, f.Col, strings.Replace(f.Code, "TS2552", "TS2304", 1), f.Doubtful) // Which of these it is depends on the order of checking.
	}
	count := map[string]int{}
	for _, f := range list {
		count[key(f)]++
	}
	for _, f := range all {
		if count[key(f)]--; count[key(f)] < 0 {
			left = append(left, key(f)+" "+f.Message)
		}
	}
	return left
}

func (s *study) report(done int) {
	text := fmt.Sprintf("%d edits in %d files: %d new errors, %d missed, %d invented, %d stale", done, len(s.sources()), s.errors, s.missed, s.invented, s.stale)
	for _, kind := range slices.Sorted(maps.Keys(s.ours)) {
		ours, theirs := slices.Sorted(slices.Values(s.ours[kind])), slices.Sorted(slices.Values(s.theirs[kind]))
		n := len(ours)
		text += fmt.Sprintf("\n%-16s %3d edits: median %v against %v (%.1f times), 90th percentile %v against %v", kind, n,
			ours[n/2].Round(time.Millisecond), theirs[n/2].Round(time.Millisecond), float64(theirs[n/2])/float64(ours[n/2]),
			ours[n*9/10].Round(time.Millisecond), theirs[n*9/10].Round(time.Millisecond))
	}
	if colds := slices.Sorted(slices.Values(s.reference.colds)); len(colds) > 0 {
		text += fmt.Sprintf("\n%d cold runs: median %v", len(colds), colds[len(colds)/2].Round(time.Millisecond))
	}
	if waits := slices.Sorted(slices.Values(s.reference.waits)); len(waits) > 0 {
		text += fmt.Sprintf("\nfrom an edit to the watcher's report: median %v", waits[len(waits)/2].Round(time.Millisecond))
	}
	s.t.Log(text)
}
