package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"squiggle/internal/testenv"
)

var shop = map[string]string{
	".gitignore":        "gen/\n*.log\n",
	"README.md":         "# shop\nprice (net)\n",
	"api/api.go":        "package api\n\nfunc Name(id string) string {\n\treturn store.Lookup(id)\n}\n",
	"api/api_test.go":   "package api\n\nvar got = store.Lookup(\"a\")\n",
	"store/store.go":    "package store\n\nfunc Lookup(id string) string {\n\treturn strings.ToUpper(id)\n}\n",
	"store/sql/a.sql":   "select 1;\r\nselect 2;\r\n",
	"text/wide.txt":     "\xff\xfeo\x00n\x00e\x00\n\x00\xe9\x00t\x00\xe9\x00",
	"text/latin.txt":    "\xc9t\xe9\n",
	"text/my notes.txt": "1\n2 x\n3\n4 x\n5\n6\n7\n8\n9 x\n",
	"gen/deep/x.txt":    "needle\n",
	"store/debug.log":   "needle\n",
	"logo.png":          "\x89PNG\x00\x00creator",
	"private/key.txt":   "Lookup(id hunter2\n",
	"gen/private.txt":   "hunter2\n",
	"private/key.bin":   "\x00hunter2\n",
}

func isPrivate(rel string) bool {
	return strings.Contains(rel, "private") && strings.Contains(rel, ".")
}

// ask puts q to every way of searching, and returns their one answer. An error's starts with "error: ".
func ask(t *testing.T, root string, indexes []*project, q Query) string {
	t.Helper()
	text := func(out string, err error) string {
		if err != nil {
			return "error: " + err.Error()
		}
		return out
	}
	var answers []string
	for _, p := range indexes {
		scope := p.scope()
		scope.Hidden = isPrivate
		answers = append(answers, text(p.index.Search(t.Context(), scope, q)))
		p.index.fills.Wait()
	}
	// A plain folder is not walked outside the path, so it lacks that hint.
	if !strings.Contains(answers[0], "outside that path") {
		answers = append(answers, text(Folder(t.Context(), root, func(rel string, _ os.FileMode) bool { return isPrivate(rel) }, asIs, q)))
	}
	if len(slices.Compact(slices.Clone(answers))) > 1 {
		t.Fatalf("%+v: the answers differ:\n%s", q, strings.Join(answers, "\n-----\n"))
	}
	return answers[0]
}

func TestAnswers(t *testing.T) {
	root := testenv.Project(t, shop)
	testenv.Commit(t, root)
	indexes := []*project{follow(t, root, 0), follow(t, root, 1)}
	answers := map[string]string{}
	for name, q := range map[string]Query{
		"a literal":                {Pattern: "Lookup(id"},
		"a regex and a glob":       {Pattern: `Look\w+\(`, Regex: true, Glob: "**/*_test.go"},
		"one file":                 {Pattern: "id", Path: "api/api.go"},
		"files":                    {Pattern: "Lookup", Output: "files"},
		"count":                    {Pattern: "id", Output: "count"},
		"count of nothing":         {Pattern: "absent", Output: "count"},
		"CRLF":                     {Pattern: `2;$`, Regex: true},
		"UTF-16 and Latin-1":       {Pattern: "ÉTÉ", IgnoreCase: true},
		"two lines":                {Pattern: "1;\nselect"},
		"context":                  {Pattern: " x", Context: 1},
		"context on a later page":  {Pattern: " x", Context: 3, Offset: 1, Limit: 1},
		"list at any depth":        {Glob: "*.{sql,md}"},
		"list with a negation":     {Glob: "*.go !*_test.go"},
		"list without a folder":    {Glob: "*.go,*.sql,!store"},
		"list relative to path":    {Glob: "sql/*", Path: "store"},
		"list a name with a space": {Glob: "my notes.txt"},
		"list by a whole path":     {Glob: filepath.ToSlash(root) + "/api/*"},
		"include ignored":          {Pattern: "needle", IncludeIgnored: true},
		"an ignored folder":        {Pattern: "needle", Path: "gen"},
		"an ignored file":          {Pattern: "needle", Path: "store/debug.log"},
		"hidden":                   {Pattern: "hunter2"},
		"hidden though ignored":    {Pattern: "hunter2", IncludeIgnored: true},
		"hint of case":             {Pattern: "toupper"},
		"hint of regex":            {Pattern: `To\w+`},
		"hint of regex and case":   {Pattern: `toupper|tolower`},
		"hint of literal":          {Pattern: "price (net)", Regex: true},
		"hint of grep's bars":      {Pattern: `ToUpper\|ToLower`, Regex: true},
		"hint of first line":       {Pattern: "package store\nfunc"},
		"hint of path":             {Pattern: "ToUpper", Path: "api"},
		"hint of glob":             {Pattern: "ToUpper", Glob: "*.py"},
		"hint of depth":            {Glob: "sql/*.sql"},
		"hint of a part":           {Glob: "sql"},
		"hint of ignored":          {Pattern: "needle"},
		"hint of an ignored name":  {Glob: "*.log"},
		"hint of binary":           {Pattern: "creator"},
		"no hint for brackets":     {Pattern: "Lookup()"},
		"a binary file":            {Pattern: "absent", Path: "logo.png"},
		"a misspelt path":          {Pattern: "x", Path: "stroe"},
		"a misplaced path":         {Pattern: "x", Path: "src/store.go"},
		"a hidden path misspelt":   {Pattern: "x", Path: "private/key.tx"},
		"a glob as path":           {Pattern: "x", Path: "*.go"},
		"git's folder":             {Pattern: "x", Path: ".git/config"},
		"a bad regex":              {Pattern: "Lookup(", Regex: true},
		"look-ahead":               {Pattern: "a(?=b)", Regex: true},
		"a backreference":          {Pattern: `(a)\1`, Regex: true},
		"a bad glob":               {Glob: "*.{go"},
		"a bad output":             {Pattern: "x", Output: "content"},
		"a negative number":        {Pattern: "x", Context: -1},
		"past the end":             {Pattern: "Lookup", Offset: 3},
		"nothing":                  {},
	} {
		ask(t, root, indexes, q) // the second time, the index has been built
		answers[name] = ask(t, root, indexes, q)
	}
	checkGolden(t, "testdata/answers.txtar", answers)
}

func says(t *testing.T, out string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(out, part) {
			t.Errorf("%q is missing from:\n%s", part, out)
		}
	}
}

func TestAFloodIsCountedByFolderAndCanBePaged(t *testing.T) {
	files, want := map[string]string{}, []string{}
	for i := range 45 {
		name := fmt.Sprintf("src/d%02d/f%d.txt", i/3, i%3)
		files[name] = strings.Repeat("hit\n", 20)
		for line := range 20 {
			want = append(want, fmt.Sprintf("%s:%d:hit", name, line+1))
		}
	}
	p := follow(t, testenv.Project(t, files), 0)
	says(t, p.search(Query{Pattern: "hit"}), "900 matching lines in 45 files", "\n  60 in src/d00/\n", "180 in 3 other places", "offset: 20 goes on")
	for _, limit := range []int{0, 77, 1 << 40} {
		if diff := cmp.Diff(want, p.allRows(Query{Pattern: "hit", Limit: limit})); diff != "" {
			t.Errorf("limit %d: %s", limit, diff)
		}
	}
}

func TestLongLinesAndWideContextFitTheBudget(t *testing.T) {
	wide := strings.Repeat(strings.Repeat("é", 400)+"\n", 100)
	p := follow(t, testenv.Project(t, map[string]string{
		"a.js":  strings.Repeat("世", 20000) + "needle" + strings.Repeat("y", 20000),
		"b.txt": wide + "middle\n" + wide,
	}), 0)
	says(t, p.search(Query{Pattern: "needle"}), "a.js:1:[19951 characters …]世", "世needley", "y[… 19853 more characters]")
	says(t, p.search(Query{Pattern: "middle", Context: 1 << 40}), "b.txt:101:middle", "note: context is cut to")
}

func TestASearchIsNeverStale(t *testing.T) {
	root := testenv.Project(t, map[string]string{".gitignore": "*.log\n", "a.txt": "alpha\n", "b.txt": "omega\n", "d/c.txt": "c\n"})
	settle(t, root, ".", "d")
	p := follow(t, root, 0)
	says(t, p.search(Query{Pattern: "omega"}), "1 matching line", "b.txt:1")
	p.search(Query{Pattern: "needle"})
	p.index.fills.Wait()

	testenv.Write(t, root, map[string]string{"d/new.log": "needle\n"})
	says(t, p.search(Query{Pattern: "needle"}), "d/new.log:1", "include_ignored")

	testenv.Write(t, root, map[string]string{"a.txt": "omega\n", "new/deep/c.txt": "omega\n"})
	if err := os.Remove(filepath.Join(root, "b.txt")); err != nil {
		t.Fatal(err)
	}
	says(t, p.search(Query{Pattern: "omega"}), "2 matching lines", "a.txt:1", "new/deep/c.txt:1")
}

func TestAChangeThatIsTakenBackLeavesNoTrace(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a.txt": "alpha\n"})
	settle(t, root, "a.txt")
	p := follow(t, root, 0)
	before := p.scope()
	testenv.Write(t, root, map[string]string{"a.txt": "omega\n"})
	p.index.Containing(t.Context(), before, "omega")
	p.index.fills.Wait()
	testenv.Write(t, root, map[string]string{"a.txt": "alpha\n"})
	says(t, p.search(Query{Pattern: "alpha"}), "a.txt:1")
}

func TestTextIsKeptUpToTheCapAndDroppedWithItsFile(t *testing.T) {
	files := map[string]string{}
	for i := range 10 {
		files[fmt.Sprint("f", i)] = strings.Repeat("some text\n", 10)
	}
	p := follow(t, testenv.Project(t, files), 350)
	kept := func() (size int) {
		p.search(Query{Pattern: "text"})
		p.index.fills.Wait()
		for _, f := range p.index.latest.listed {
			size += len(f.known.Load().text)
		}
		return size
	}
	if size := kept(); size != 300 {
		t.Errorf("kept %d bytes, want 300", size)
	}
	for i := range 8 {
		if err := os.Remove(filepath.Join(p.root, fmt.Sprint("f", i))); err != nil {
			t.Fatal(err)
		}
	}
	if size := kept(); size != 200 {
		t.Errorf("kept %d bytes of the two files that are left, want 200", size)
	}
}

func TestWhatASearchHadToReadIsRememberedAfterIt(t *testing.T) {
	p := follow(t, testenv.Project(t, map[string]string{"a/text": "alpha\n", "a/binary": "\x00beta", "b/unread": "gamma\n"}), 0)
	says(t, p.search(Query{Pattern: "alpha", Path: "a"}), "a/text:1")
	for _, want := range [][]string{{"a/binary", "a/text"}, {"a/binary", "a/text", "b/unread"}} {
		p.index.fills.Wait()
		var got []string
		for _, f := range p.index.latest.listed {
			if known := f.known.Load(); known != nil && known.filter != nil {
				got = append(got, f.path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("remembered %v, want %v", got, want)
		}
		says(t, p.search(Query{Pattern: "beta"}), "it occurs in a/binary")
	}
}

func TestOtherRepositoriesAreNamedAndNotEntered(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a.txt": "needle\n"})
	testenv.Commit(t, root)
	testenv.Git(t, root, "worktree", "add", "-q", "trees/other")
	indexes := []*project{follow(t, root, 0)}
	says(t, ask(t, root, indexes, Query{Pattern: "needle", IncludeIgnored: true}), "1 matching line", "another repository: trees/other/")
	says(t, ask(t, root, indexes, Query{Pattern: "repositoryformatversion", IncludeIgnored: true}), "no match")
	says(t, ask(t, root, indexes, Query{Pattern: "needle", Path: "trees/other"}), "trees/other/a.txt:1")
}

func TestASubmoduleIsNamedEvenBesideMatches(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a.txt": "needle\n", "doc/b.txt": "needle\n"})
	lib := testenv.Project(t, map[string]string{"c.txt": "needle\n"})
	testenv.Commit(t, root)
	testenv.Commit(t, lib)
	testenv.Git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", lib, "third party/lib")
	indexes := []*project{follow(t, root, 0)}
	for _, q := range []Query{{Pattern: "needle"}, {Pattern: "needle", IncludeIgnored: true}, {Pattern: "absent"}} {
		if out := ask(t, root, indexes, q); strings.Count(out, "third party/lib/") != 1 {
			t.Errorf("%+v does not name it once:\n%s", q, out)
		}
	}
	if out := ask(t, root, indexes, Query{Pattern: "needle", Path: "doc"}); strings.Contains(out, "note:") {
		t.Errorf("got %s", out)
	}
}

func TestWideTextWithNoMarkAndGrepsWordEdges(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a.log": "o\x00n\x00e\x00 \x00t\x00w\x00o\x00\n\x00"})
	indexes := []*project{follow(t, root, 0)}
	says(t, ask(t, root, indexes, Query{Pattern: "two"}), "a.log:1:one two")
	says(t, ask(t, root, indexes, Query{Pattern: `\<two\>`, Regex: true}), `with \b in place of`, "a.log:1")
}

func TestAHintThatIsCutShortClaimsNothing(t *testing.T) {
	files := map[string]string{".gitignore": "node_modules/\nout/\n", "out/deep/er/a.txt": "needle\n"}
	for i := range hintEntries + 1 {
		files[fmt.Sprintf("node_modules/p%d/%d.js", i/100, i)] = ""
	}
	p := follow(t, testenv.Project(t, files), 0)
	says(t, p.search(Query{Pattern: "needle"}), "at least 1 matching line", "out/deep/er/a.txt:1")
	says(t, p.search(Query{Pattern: "absent"}), "only a partial look", "include_ignored")
}

func TestAFileThatIsTooLargeIsAnnounced(t *testing.T) {
	root := testenv.Project(t, map[string]string{"big.txt": strings.Repeat("needle\n", headSize), "big.bin": "", "a.txt": "needle\n"})
	for _, name := range []string{"big.txt", "big.bin"} {
		if err := os.Truncate(filepath.Join(root, name), maxFileSize+1); err != nil {
			t.Fatal(err)
		}
	}
	out := ask(t, root, []*project{follow(t, root, 0)}, Query{Pattern: "needle"})
	if want := "1 matching line in 1 file\na.txt:1:needle\nnote: not searched, being binary and large: big.bin\nnote: not searched, being over 64 MiB: big.txt"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestContaining(t *testing.T) {
	p := follow(t, testenv.Project(t, shop), 0)
	scope := p.scope()
	scope.Hidden = isPrivate
	for literal, want := range map[string][]string{
		"Lookup(":            {"api/api.go", "api/api_test.go", "store/store.go"},
		"select 1;\nselect ": {"store/sql/a.sql"},
		"hunter2":            nil,
		"":                   nil,
	} {
		if got := p.index.Containing(t.Context(), scope, literal); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", literal, got, want)
		}
	}
}

func TestPathsAreSpeltByShow(t *testing.T) {
	show := func(rel string) string { return "/shop/" + rel }
	out, _ := Folder(t.Context(), testenv.Project(t, shop), hidesNothing, show, Query{Pattern: "ToUpper", Context: 1})
	says(t, out, "\n/shop/store/store.go-3-", "\n/shop/store/store.go:4:")
}

func TestACancelledSearchIsNotAMiss(t *testing.T) {
	p := follow(t, testenv.Project(t, shop), 0)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, indexErr := p.index.Search(ctx, p.scope(), Query{Pattern: "Lookup"})
	_, folderErr := Folder(ctx, p.root, hidesNothing, asIs, Query{Pattern: "Lookup"})
	if !errors.Is(indexErr, context.Canceled) || !errors.Is(folderErr, context.Canceled) {
		t.Errorf("got %v and %v", indexErr, folderErr)
	}
}

func TestSearchesAndEditsAtOnce(t *testing.T) {
	p := follow(t, testenv.Project(t, shop), 200)
	var agents sync.WaitGroup
	for agent := range 4 {
		agents.Go(func() {
			for step := range 20 {
				name, word := fmt.Sprint("agent", agent), fmt.Sprintf("word%dx%02d", agent, step)
				err := os.WriteFile(filepath.Join(p.root, name), []byte(word), 0o644)
				out, searchErr := p.index.Search(t.Context(), p.scope(), Query{Pattern: word, IncludeIgnored: step%2 == 0})
				if err := errors.Join(err, searchErr); err != nil {
					t.Error(err)
				}
				says(t, out, name+":1:"+word)
			}
		})
	}
	agents.Wait()
}

func TestAPatternWithNoLiteralReadsLessOfBinaryFiles(t *testing.T) {
	p := follow(t, testenv.Project(t, map[string]string{"a.db": strings.Repeat("\x00", binaryBytesNoLiteral) + "id42", "b.log": "id42\x00"}), 0)
	says(t, p.search(Query{Pattern: "id42"}), "it occurs in a.db, b.log;")
	says(t, p.search(Query{Pattern: `[a-z]+\d+`, Regex: true}), "it occurs in b.log;", "being binary and large: a.db")
}

func TestSkippedFilesAreMentionedBesideMatches(t *testing.T) {
	p := follow(t, testenv.Project(t, map[string]string{
		"a.log": "needle\n\x00", "b.txt": "needle\n", "c.bin": "\x00other", "a.mp4": strings.Repeat("\x00", binaryBytes) + "needle",
	}), 0)
	for range 2 { // the second time, the index has been built
		for _, output := range []string{"lines", "files", "count"} {
			says(t, p.search(Query{Pattern: "needle", Output: output}), "b.txt", "it occurs in a.log;", "being binary and large: a.mp4")
		}
		p.index.fills.Wait()
	}
}
