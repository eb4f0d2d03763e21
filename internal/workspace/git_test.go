package workspace_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func TestByGit(t *testing.T) {
	t.Parallel()
	imported := []string{"a.go: main -> other (git)", "gone.go: gone -> none (git)", "new.go: none -> new (git)"}
	edited := []string{"b.go: b -> edit"}
	// A script is git commands and "edit FILE". Changes up to a "sync" are not looked at.
	scripts := map[string][]string{
		"switch other":        imported,
		"merge other":         imported,
		"pull . other":        imported,
		"reset --hard other":  imported,
		"cherry-pick other":   {"a.go: main -> other", "gone.go: gone -> none", "new.go: none -> new"},
		"reset --mixed other": nil,

		"switch other; edit a.go":                            {"a.go: main -> edit", imported[1], imported[2]},
		"edit b.go; commit -am x":                            edited,
		"edit b.go; commit -am x; switch -c new":             edited,
		"edit b.go; commit -am x; switch other; switch main": edited,
		"edit b.go; commit -am x; rebase other":              {imported[0], edited[0], imported[1], imported[2]},
		"edit b.go; sync; stash":                             {"b.go: edit -> b"},
		"edit b.go; stash; sync; stash pop":                  edited,
		"edit b.go; sync; checkout -- b.go":                  {"b.go: edit -> b"},
		"edit b.go; commit -am x; sync; reset --hard HEAD~":  {"b.go: edit -> b (git)"},
		"switch other; sync; checkout main -- a.go":          {"a.go: other -> main"},

		"switch other; switch main; sync; switch other; switch main; sync; checkout other -- a.go": {"a.go: main -> other"},
	}
	template := newProject(t)
	template.commit(files{"a.go": "main", "b.go": "b", "gone.go": "gone"})
	template.git("switch", "-c", "other")
	template.remove("gone.go")
	template.commit(files{"a.go": "other", "new.go": "new"})
	template.git("switch", "main")
	for script, want := range scripts {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.restart = strings.Contains(script, "sync") || strings.Contains(script, "rebase")
			p.must(os.CopyFS(p.root, os.DirFS(template.root)))
			p.open()
			for command := range strings.SplitSeq(script, "; ") {
				switch args := strings.Fields(command); args[0] {
				case "edit":
					p.write(files{args[1]: "edit"})
				case "sync":
					p.sync()
				default:
					p.git(args...)
				}
			}
			p.expect(want...)
		})
	}
}

func TestCleanTextsComeFromGit(t *testing.T) {
	workspace.AgeFiles(t)
	p := newProject(t)
	p.commit(files{".gitattributes": "*.bat eol=crlf\n", "a.go": "a", "run.bat": "1\r\n2\r\n", "mixed.bat": "1\r\n2\n"})
	p.open()
	if p.expect(); p.Held() != 0 {
		t.Errorf("%d bytes of clean files are held", p.Held())
	}
	p.equal([]string{"1\r\n2\n"}, []string{show(p.snapshot.File("mixed.bat"))})
	p.write(files{"a.go": "new", "run.bat": "new", "mixed.bat": "new"})
	p.expect("a.go: a -> new", "mixed.bat: ? -> new", "run.bat: 1\r\n2\r\n -> new")
	p.git("checkout", ".")
	if p.sync(); p.Held() != 0 {
		t.Errorf("%d bytes that git put in place are held", p.Held())
	}
}

func TestFilesThatGitCallsCleanButAreNot(t *testing.T) {
	workspace.AgeFiles(t)
	testenv.Tool(t, "tr")
	p := newProject(t)
	p.git("init", "-q")
	p.git("config", "filter.upper.clean", "tr a-z A-Z")
	p.commit(files{".gitattributes": "filtered filter=upper\n", "filtered": "lower", "assumed": "1", "skipped": "1"})
	p.git("update-index", "--assume-unchanged", "assumed")
	p.git("update-index", "--skip-worktree", "skipped")
	p.write(files{"assumed": "2", "skipped": "2"})
	p.open()
	p.write(files{"filtered": "new", "assumed": "new", "skipped": "new"})
	p.expect("assumed: 2 -> new", "filtered: lower -> new", "skipped: 2 -> new")
}

func TestTheRepositoryIsOnlyRead(t *testing.T) {
	p, other := newProject(t), newProject(t)
	other.commit(files{"a.go": "other"})
	p.commit(files{"a.go": "a", ".gitattributes": "* filter=spy diff=spy\n"})
	ran := filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"core.fsmonitor", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"} {
		p.git("config", key, "touch '"+ran+"'; cat")
	}
	p.write(files{"a.go": "a"}) // a status would now run the filter and refresh the index
	index, _ := os.ReadFile(p.abs(".git/index"))
	t.Setenv("GIT_DIR", other.abs(".git"))
	t.Setenv("GIT_INDEX_FILE", other.abs(".git/index"))
	t.Setenv("GIT_WORK_TREE", other.root)

	p.open()
	p.write(files{"a.go": "b"})
	p.expect("a.go: a -> b")
	p.expectSince("HEAD", "a.go: a -> b")
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program from the repository's configuration ran")
	}
	if after, _ := os.ReadFile(p.abs(".git/index")); string(after) != string(index) {
		t.Error("the index was written")
	}
}

func (p *project) expectSince(rev string, want ...string) *workspace.Snapshot {
	p.Helper()
	past, changes, err := p.At(rev)
	p.must(err)
	p.equal(want, describe(changes))
	return past
}

func TestAt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.git("init", "-q", "--object-format=sha256")
	p.write(files{"a.go": "1"})
	p.open()
	p.expectSince("HEAD", "a.go: none -> 1")

	p.link("a.go", "link.go")
	p.commit(files{"old/b.go": "b", "same.go": "", ".gitignore": "gen.go"})
	p.remove("old")
	p.commit(files{"a.go": "2"})
	p.write(files{"a.go": "3", "new.go": "new", "gen.go": "gen"})
	p.sync()
	past := p.expectSince("HEAD~", "a.go: 1 -> 3", "link.go: 1 -> 3", "new.go: none -> new", "old/b.go: b -> none")
	p.equal([]string{".gitignore", "a.go", "link.go", "old/b.go", "same.go"}, paths(past))
	if past.File("gen.go") == nil || past.File("same.go") != p.snapshot.File("same.go") {
		t.Error("ignored and unchanged files are not carried over")
	}
	for _, rev := range []string{"", "nope", "--all", "--output=x", "^HEAD", "HEAD~..HEAD", "HEAD:a.go", "HEAD\x00"} {
		if _, _, err := p.At(rev); err == nil || !strings.Contains(err.Error(), "is not a commit") {
			t.Errorf("At(%q): %v", rev, err)
		}
	}
}

func TestSparseLinkedWorktree(t *testing.T) {
	t.Parallel()
	main, p := newProject(t), newProject(t)
	main.commit(files{"in/a.go": "1", "out/b.go": "b"})
	main.commit(files{"in/a.go": "two"})
	main.write(files{".git/info/exclude": "*.tmp"})
	main.git("worktree", "add", "-q", "--detach", p.root)
	p.git("sparse-checkout", "set", "in")
	p.write(files{"x.tmp": ""})
	p.open()
	p.git("checkout", "HEAD~")
	p.expect("in/a.go: two -> 1 (git)")
	p.equal([]string{"in/a.go"}, paths(p.snapshot))
	p.expectSince("HEAD")
}

func TestWithoutTheGitProgram(t *testing.T) {
	p := newProject(t)
	p.commit(files{"a.go": "a", ".gitignore": "out/", "out/b.go": ""})
	t.Setenv("PATH", "")
	p.open()
	p.write(files{"a.go": "b"})
	p.expect("a.go: a -> b")
	p.equal([]string{".gitignore", "a.go"}, paths(p.snapshot))
	if _, _, err := p.At("HEAD"); !errors.Is(err, workspace.ErrNoGit) {
		t.Errorf("At: %v", err)
	}
}
