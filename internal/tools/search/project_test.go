package search

import (
	"errors"
	"flag"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"squiggle/internal/testenv"
	"squiggle/internal/textfile"
	"squiggle/internal/workspace"
)

func TestMain(m *testing.M) {
	hintTime = time.Hour // so that only the bounds on work cut a hint short
	m.Run()
}

// A project is a followed folder with an Index.
type project struct {
	tb        testing.TB
	root      string
	workspace *workspace.Workspace
	index     *Index
}

func follow(tb testing.TB, root string, memoryCap int64) *project {
	tb.Helper()
	w, err := workspace.Open(root, workspace.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { w.Close() })
	p := &project{tb, root, w, New(memoryCap)}
	tb.Cleanup(p.index.fills.Wait)
	return p
}

func (p *project) scope() Scope {
	snapshot, _ := p.workspace.Sync()
	return Scope{Snapshot: snapshot, Hidden: func(string) bool { return false }, Show: asIs}
}

func asIs(rel string) string { return rel }

func hidesNothing(string, os.FileMode) bool { return false }

func (p *project) search(q Query) string {
	p.tb.Helper()
	out, err := p.index.Search(p.tb.Context(), p.scope(), q)
	if err != nil {
		p.tb.Fatalf("%+v: %v", q, err)
	}
	if len(out) >= 10_000 || !utf8.ValidString(out) {
		p.tb.Fatalf("%+v: the answer has %d bytes, or is not UTF-8", q, len(out))
	}
	return out
}

var nextPage = regexp.MustCompile(`\nhelp: offset: (\d+) goes on`)

func (p *project) allRows(q Query) []string {
	return pages(p.tb, q, func(q Query) (string, error) { return p.search(q), nil })
}

// pages follows the answers' own advice to the last page, and returns the results of all.
func pages(tb testing.TB, q Query, search func(Query) (string, error)) (rows []string) {
	for {
		out, err := search(q)
		if err != nil {
			tb.Fatal(err)
		}
		for _, row := range strings.Split(out, "\n")[1:] {
			if !strings.HasPrefix(row, "note: ") && !strings.HasPrefix(row, "help: ") && !strings.HasPrefix(row, "  ") {
				rows = append(rows, row)
			}
		}
		next := nextPage.FindStringSubmatch(out)
		if next == nil {
			return rows
		}
		q.Offset, _ = strconv.Atoi(next[1])
	}
}

// ripgrep runs the command that means what q means.
func ripgrep(tb testing.TB, root string, q Query, args ...string) string {
	tb.Helper()
	args = append(args, "--no-config", "--hidden", "--no-require-git", "--no-ignore-global", "--no-ignore-parent", "--path-separator=/")
	for flag, wanted := range map[string]bool{
		"--fixed-strings":  !q.Regex,
		"--ignore-case":    q.IgnoreCase,
		"--multiline":      strings.Contains(q.Pattern, "\n") || strings.Contains(q.Pattern, `\n`),
		"--crlf":           q.Regex && strings.Contains(q.Pattern, "$"),
		"--no-ignore":      q.IncludeIgnored,
		"--glob=" + q.Glob: q.Glob != "",
	} {
		if wanted {
			args = append(args, flag)
		}
	}
	if args = append(args, "--regexp="+q.Pattern); q.Path != "" {
		args = append(args, q.Path)
	}
	cmd := exec.Command(testenv.Tool(tb, "rg"), args...)
	cmd.Dir = root
	out, err := cmd.Output()
	const noMatch = 1
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() != noMatch && !strings.HasPrefix(string(exit.Stderr), "rg: No files") {
		tb.Fatalf("rg %q: %s", args, exit.Stderr)
	} else if err != nil && !ok {
		tb.Fatal(err)
	}
	return string(out)
}

func isBinary(tb testing.TB, path string) bool {
	raw, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	_, _, err = textfile.Decode(raw)
	return err != nil
}

// settle makes files and folders look as if nothing had changed them for an hour.
func settle(tb testing.TB, root string, paths ...string) {
	for _, path := range paths {
		if err := os.Chtimes(onDisk(root, path), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			tb.Fatal(err)
		}
	}
}

var update = flag.Bool("update", false, "write the answers to testdata in place of checking them")

// checkGolden compares named answers with the files of an archive.
func checkGolden(t *testing.T, path string, answers map[string]string) {
	var archive txtar.Archive
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(answers[name])})
	}
	got := txtar.Format(&archive)
	if *update {
		testenv.Write(t, ".", map[string]string{path: string(got)})
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("%s (-want +got); -update accepts the change:\n%s", path, diff)
	}
}
