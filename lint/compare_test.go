package lint

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

// A fakeTree is one folder of texts. A space in a text stands for a line end.
type fakeTree map[string]string

func (fakeTree) Root() string      { return "/project" }
func (fakeTree) Folders() []string { return []string{"."} }

func (t fakeTree) List(string) (files []File) {
	for _, path := range slices.Sorted(maps.Keys(t)) {
		version := fnv.New64a()
		version.Write([]byte(t[path]))
		files = append(files, File{Path: path, Version: version.Sum64()})
	}
	return files
}

func (t fakeTree) Read(path string) ([]byte, error) {
	text, ok := t[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(strings.ReplaceAll(text, " ", "\n") + "\n"), nil
}

// A fakeChecker covers no more than the Checker interface demands, so a file that Compare fails to ask for goes unchecked.
// Its language has one statement a line, which may be indented with tabs:
//
//	def:x     declares x for all files
//	use:x     a type error unless x is declared
//	typo      a type error whose message names the file's "in:" line
//	unused:x  a type error of the unused kind
//	todo      a lint warning
//	(         a syntax error, which hides the rest of the file
//	opaque    the file cannot be checked
//	crash     the checker fails
type fakeChecker struct{ requests []Request }

var errCrash = errors.New("crash")

func (*fakeChecker) Name() string         { return "fake" }
func (*fakeChecker) Concerns(string) bool { return true }

func statements(tree Tree, path string) []string {
	text, _ := tree.Read(path)
	return strings.Split(string(text), "\n")
}

func declarations(tree Tree) map[string]bool {
	found := map[string]bool{}
	for _, file := range tree.List(".") {
		for _, line := range statements(tree, file.Path) {
			if name, ok := strings.CutPrefix(line, "def:"); ok {
				found[name] = true
			}
		}
	}
	return found
}

func (c *fakeChecker) Check(_ context.Context, r Request) (result Result, err error) {
	c.requests = append(c.requests, r)
	declared, linted := declarations(r.Tree), map[string]bool{} // linted has each file to check
	for _, target := range r.Targets {
		linted[target.Path] = linted[target.Path] || target.Lint
	}
	for _, path := range r.Changed {
		linted[path] = true
	}
	for _, file := range r.Tree.List(".") {
		lines := statements(r.Tree, file.Path)
		lint, asked := linted[file.Path]
		affected := r.Base != nil && slices.ContainsFunc(lines, func(line string) bool {
			name, uses := strings.CutPrefix(line, "use:")
			return uses && declarations(r.Base)[name] != declared[name]
		})
		switch {
		case !asked && !affected:
		case slices.Contains(lines, "crash"):
			return Result{}, errCrash
		case slices.Contains(lines, "opaque"):
			result.Skipped = append(result.Skipped, Skip{Path: file.Path, Reason: "opaque"})
			result.Notes = append(result.Notes, "a note")
		case slices.Contains(lines, "("):
			found := Diagnostic{Path: file.Path, Line: slices.Index(lines, "(") + 1, Col: 1, Kind: Syntax, Code: "syntax", Message: "("}
			result.Diagnostics = append(result.Diagnostics, found)
			result.Skipped = append(result.Skipped, Skip{Path: file.Path, Behind: file.Path, Retry: true})
		default:
			result.Diagnostics = append(result.Diagnostics, diagnose(file.Path, lines, declared, lint)...)
		}
	}
	return result, nil
}

func diagnose(path string, lines []string, declared map[string]bool, lint bool) (list []Diagnostic) {
	scope := ""
	for i, line := range lines {
		statement := strings.TrimLeft(line, "\t")
		code, name, _ := strings.Cut(statement, ":")
		d := Diagnostic{Path: path, Line: i + 1, Col: len(line) - len(statement) + 1, Kind: Type, Code: code, Message: statement}
		switch {
		case code == "in":
			scope = name
			continue
		case code == "typo":
			d.Message = "typo in " + scope
		case code == "unused":
			d.Unused = true
		case code == "todo" && lint:
			d.Kind = Lint
		case code != "use" || declared[name]:
			continue
		}
		list = append(list, d)
	}
	return list
}

// allFindings gives a tree's diagnostics, as if an earlier comparison had found them.
func allFindings(tree fakeTree) (list []Finding) {
	result, _ := new(fakeChecker).Check(context.Background(), Request{Tree: tree, Changed: slices.Collect(maps.Keys(tree))})
	for _, d := range result.Diagnostics {
		list = append(list, Finding{Diagnostic: d})
	}
	return list
}

func describe(list []Finding) string {
	var parts []string
	for _, f := range list {
		text := fmt.Sprintf("%s:%d %s", f.Path, f.Line, f.Message)
		for _, flag := range []struct {
			name string
			set  bool
		}{{"doubtful", f.Doubtful}, {"premature", f.Premature}, {"hidden", f.Hidden}, {"fixed", f.Fixed}} {
			if flag.set {
				text += " " + flag.name
			}
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func changeOf(before, after fakeTree) Change {
	return Change{Before: before, After: after, Paths: Diff(before, after)}
}

func mustCompare(t *testing.T, change Change) Outcome {
	t.Helper()
	out, err := Compare(t.Context(), new(fakeChecker), change)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestCompareFindsWhatIsNew(t *testing.T) {
	type T = fakeTree
	for _, c := range []struct {
		name          string
		before, after T
		want          string
	}{
		{"a clean change", T{"a": "one"}, T{"a": "one two"}, ""},
		{"an error", T{"a": "one"}, T{"a": "one use:x"}, "a:2 use:x"},
		{"an error in a new file", T{}, T{"a": "use:x"}, "a:1 use:x"},
		{"an error in another file", T{"a": "def:x", "b": "use:x use:y"}, T{"a": "", "b": "use:x use:y"}, "b:1 use:x"},
		{"an error from a deleted file", T{"a": "def:x", "b": "use:x"}, T{"b": "use:x"}, "b:1 use:x"},
		{"an old error, pushed down", T{"a": "use:x"}, T{"a": "one two use:x"}, ""},
		{"an old error, indented", T{"a": "one use:x"}, T{"a": "one \tuse:x"}, ""},
		{"an old error, moved in its file", T{"a": "use:x one two three"}, T{"a": "one two three use:x"}, ""},
		{"an old error, moved to another file", T{"a": "one use:x", "b": "two"}, T{"a": "one", "b": "two use:x"}, ""},
		{"an old error in a renamed file", T{"a": "use:x todo"}, T{"b": "use:x todo"}, ""},
		{"an old error with a new message", T{"a": "in:f one typo"}, T{"a": "in:g one typo"}, ""},
		{"a second copy below", T{"a": "use:x one"}, T{"a": "use:x one use:x"}, "a:3 use:x"},
		{"a second copy above", T{"a": "one two use:x"}, T{"a": "use:x one two use:x"}, "a:1 use:x"},
		{"a copy in another file", T{"a": "use:x", "b": "one"}, T{"a": "use:x two", "b": "one use:x"}, "b:2 use:x"},
		{"one moved and one copied", T{"a": "use:x one", "b": "two"}, T{"a": "one", "b": "two use:x use:x"}, "b:3 use:x"},
		{"one error for another", T{"a": "one use:x"}, T{"a": "one unused:x"}, "a:2 unused:x premature"},
		{"one fixed and another made elsewhere", T{"a": "use:x one two"}, T{"a": "one two use:y"}, "a:3 use:y"},
		{"an old warning", T{"a": "todo"}, T{"a": "todo one"}, ""},
		{"a new warning", T{"a": "one"}, T{"a": "one todo"}, "a:2 todo"},
		{"a syntax error", T{"a": "use:x"}, T{"a": "use:x ("}, "a:2 ("},
		{"an old syntax error", T{"a": "("}, T{"a": "one ("}, ""},
		{"what a syntax error hid", T{"a": "use:x todo one ("}, T{"a": "use:x todo one"}, "a:1 use:x doubtful"},
		{"a line written where nothing could be checked", T{"a": "opaque one"}, T{"a": "one use:x"}, "a:2 use:x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(mustCompare(t, changeOf(c.before, c.after)).New); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCompareLooksBackToTheOrigin(t *testing.T) {
	type T = fakeTree
	for _, c := range []struct {
		name                  string
		origin, before, after T
		restored              []string
		want                  string
	}{
		{"old, and hidden by a syntax error", T{"a": "use:x"}, T{"a": "use:x ("}, T{"a": "use:x"}, nil, ""},
		{"made behind a syntax error", T{"a": "one"}, T{"a": "one use:x ("}, T{"a": "one use:x"}, nil, "a:2 use:x"},
		{"old, and hidden by a declaration", T{"a": "use:x"}, T{"a": "use:x", "b": "def:x"}, T{"a": "use:x"}, nil, ""},
		{"fixed and written again", T{"a": "one use:x"}, T{"a": "one"}, T{"a": "one use:x"}, nil, "a:2 use:x"},
		{"fixed and restored", T{"a": "one use:x"}, T{"a": "one"}, T{"a": "one use:x"}, []string{"a"}, ""},
		{"never checked", T{"a": "use:x opaque"}, T{"a": "use:x ("}, T{"a": "use:x"}, nil, "a:1 use:x doubtful"},
	} {
		t.Run(c.name, func(t *testing.T) {
			change := changeOf(c.before, c.after)
			change.Origin, change.Touched, change.Restored = c.origin, Diff(c.origin, c.after), c.restored
			if got := describe(mustCompare(t, change).New); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// In each case someone else has changed the files since the findings were known, and the change itself is to another file.
func TestCompareFollowsKnownFindings(t *testing.T) {
	type T = fakeTree
	for _, c := range []struct {
		name       string
		known, now T
		lost       bool // the version that the positions are in
		want       string
	}{
		{"untouched", T{"a": "use:x todo"}, T{"a": "use:x todo"}, false, "a:1 use:x, a:2 todo"},
		{"pushed down", T{"a": "use:x"}, T{"a": "one use:x"}, false, "a:2 use:x"},
		{"pushed down from a lost version", T{"a": "use:x"}, T{"a": "one use:x"}, true, "a:2 use:x"},
		{"fixed in place", T{"a": "use:x use:y"}, T{"a": "use:y"}, false, "a:1 use:x fixed, a:1 use:y"},
		{"fixed from afar", T{"a": "use:x"}, T{"a": "use:x", "b": "def:x"}, false, "a:1 use:x fixed"},
		{"the first of two copies fixed", T{"a": "use:x one use:x"}, T{"a": "one use:x"}, false, "a:1 use:x fixed, a:2 use:x"},
		{"deleted with its file", T{"a": "use:x"}, T{}, false, "a:1 use:x fixed"},
		{"renamed with its file", T{"a": "use:x todo"}, T{"b": "use:x todo"}, false, "b:1 use:x, b:2 todo"},
		{"reworded", T{"a": "in:f one typo"}, T{"a": "in:g one typo"}, false, "a:3 typo in g"},
		{"behind a syntax error", T{"a": "use:x"}, T{"a": "( use:x"}, false, "a:2 use:x hidden"},
		{"in a file that cannot be checked", T{"a": "("}, T{"a": "( opaque"}, false, "a:1 ( hidden"},
	} {
		t.Run(c.name, func(t *testing.T) {
			after := maps.Clone(c.now)
			after["z"] = "one"
			change := changeOf(c.now, after)
			change.Known = allFindings(c.known)
			if !c.lost {
				change.KnownAt = c.known
			}
			out := mustCompare(t, change)
			if got := describe(out.Known); got != c.want || len(out.New) > 0 {
				t.Errorf("got %q, want %q; new: %q", got, c.want, describe(out.New))
			}
		})
	}
}

func TestCompareReportsAFixedFindingThatComesBack(t *testing.T) {
	before := fakeTree{"a": "use:x"}
	change := changeOf(before, fakeTree{"a": "use:x one"})
	change.OpenBefore = allFindings(before)
	if got := describe(mustCompare(t, change).New); got != "a:1 use:x" {
		t.Errorf("got %q", got)
	}
}

func TestCompareChecksThePastOnlyWhereItMust(t *testing.T) {
	type T = fakeTree
	for _, c := range []struct {
		name          string
		before, after T
		known         bool
		want          string // the files that the earlier version is asked for
	}{
		{"no diagnostics", T{"a": "use:x"}, T{"a": "one"}, false, ""},
		{"only known ones", T{"a": "use:x"}, T{"a": "use:x one"}, true, ""},
		{"one in another file", T{"a": "def:x", "b": "use:x", "c": "use:y"}, T{"a": "", "b": "use:x", "c": "use:y"}, false, "b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checker, change := new(fakeChecker), changeOf(c.before, c.after)
			if c.known {
				change.Known, change.KnownAt = allFindings(c.before), c.before
			}
			if _, err := Compare(t.Context(), checker, change); err != nil {
				t.Fatal(err)
			}
			got := ""
			for _, request := range checker.requests[1:] {
				for _, target := range request.Targets {
					got += target.Path
				}
			}
			if got != c.want {
				t.Errorf("asked for %q, want %q", got, c.want)
			}
		})
	}
}

func TestComparePassesOnWhatWasNotChecked(t *testing.T) {
	out := mustCompare(t, changeOf(fakeTree{"a": "one"}, fakeTree{"a": "opaque"}))
	if !slices.Equal(out.Skipped, []Skip{{Path: "a", Reason: "opaque"}}) || !slices.Equal(out.Notes, []string{"a note"}) {
		t.Errorf("got %+v", out)
	}
}

func TestCompareFailsIfAnyCheckDoes(t *testing.T) {
	crashes, clean, broken := fakeTree{"a": "crash"}, fakeTree{"a": "one"}, fakeTree{"a": "use:x"}
	fromOrigin := changeOf(clean, broken)
	fromOrigin.Origin, fromOrigin.Touched = crashes, []string{"a"}
	for name, change := range map[string]Change{"after": changeOf(clean, crashes), "before": changeOf(crashes, broken), "origin": fromOrigin} {
		if _, err := Compare(t.Context(), new(fakeChecker), change); !errors.Is(err, errCrash) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
