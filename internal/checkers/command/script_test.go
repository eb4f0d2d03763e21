package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

const (
	findStars = `grep -Hn 'SELECT \*' "$@" | sed 's/SELECT.*/ name the columns/'` + "\n"
	queries   = "SELECT * FROM old;\nSELECT id FROM t;\n"
)

var sqlScript = sqlChecker("sql", "sh", "lint.sh", "{files}")

func sqlChecker(name string, command ...string) declared.Checker {
	return declared.Checker{Tool: declared.Tool{Name: name, Paths: []string{"**/*.sql"}, Command: command}}
}

func withScript(t *testing.T, s declared.Checker, script string) *project {
	testenv.Tool(t, "sh")
	p := newProject(t, files{"lint.sh": script, "db/q.sql": queries})
	var err error
	if p.checker, err = New(p.site, s); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *project) addStar(want ...string) {
	p.t.Helper()
	p.edit("db/q.sql", "SELECT id", "SELECT *", want...)
}

func TestScript(t *testing.T) {
	p := withScript(t, sqlScript, `touch litter "$HOME/litter" 2>/dev/null`+"\n"+findStars)
	p.addStar("new lint db/q.sql:2:1")
	p.launching(1, func() { p.edit("db/q.sql", "SELECT * FROM old", "\nSELECT * FROM old") })
	p.edit("db/q.sql", "* FROM t", "id FROM t", "fixed db/q.sql")
	p.launching(0, func() { p.write("README", ""); p.step() })

	p.addStar("new lint db/q.sql:3:1")
	p.write("lint.sh", "exit 0\n")
	p.step("fixed db/q.sql")
}

func TestWhatAScriptMayWrite(t *testing.T) {
	s := sqlScript
	s.Env, s.PrivateHome, s.Writable = []string{"KEPT={cache}/kept"}, true, []string{".state"}
	p := withScript(t, s, `set -e; mkdir -p "$HOME/.config/a" "$KEPT" .state/b; ! touch litter 2>/dev/null || exit 3`+"\n"+findStars)
	p.write(".gitignore", ".state\n")
	p.write("new.sql", queries)
	if out := p.compare(p.change()); len(out.New) != 1 || len(out.Skipped) > 0 {
		t.Fatalf("got %+v", out)
	}

	state := filepath.Join(p.root, ".state")
	if err := os.RemoveAll(state); err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, t.TempDir(), state)
	wantReason(t, p.edit("new.sql", "old", "older", "hidden new.sql", "skipped new.sql"), "leads out of the project")
}

func TestScriptByPath(t *testing.T) {
	testenv.Unix(t, "a script to run as a program")
	s := sqlScript
	s.Command = []string{"./lint.sh", "{files}"}
	p := withScript(t, s, "#!/bin/sh\n"+findStars)
	wantReason(t, p.edit("db/q.sql", "old", "older", "skipped db/q.sql"), "permission denied")
	if err := os.Chmod(filepath.Join(p.root, "lint.sh"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.addStar("new lint db/q.sql:2:1")
}

func TestScriptGetsEveryName(t *testing.T) {
	p := withScript(t, sqlScript, findStars)
	names := []string{"-v.sql", "@a.sql", "$(a) b;'.sql"}
	for i := range 100 {
		names = append(names, fmt.Sprintf("%0100d.sql", i))
	}
	var want []string
	for _, name := range names {
		p.write(name, queries)
		want = append(want, "new lint "+name+":1:1")
	}
	p.launching(2, func() { p.step(want...) })
}

func TestWholeScript(t *testing.T) {
	// It walks the folders itself, and reports in a file that its paths do not match.
	s := sqlChecker("docs", "sh", "lint.sh")
	s.Pattern = `^(?P<code>\w+) (?P<message>.*) in (?P<path>\S+) line (?P<line>\d+)$`
	p := withScript(t, s, `n=0; while read table; do n=$((n+1))
		find . -type f -name '*.sql' -exec cat {} + | grep -q "FROM $table;" || echo "T1 $table is not used in tables.txt line $n" >&2
	done <tables.txt`)
	p.write("tables.txt", "gone\nt\nkept\n")
	p.write("other/r.sql", "SELECT id FROM kept;\n")
	p.accept()
	p.edit("db/q.sql", "FROM t", "FROM u", "new lint tables.txt:2:1 T1")
	p.edit("tables.txt", "\nt\n", "\nu\n", "fixed tables.txt T1")
}

func TestSARIFScript(t *testing.T) {
	s := sqlScript
	s.Format = "sarif"
	p := withScript(t, s, `echo checking; grep -q 😀 "$1" || exit 0
		at='"locations": [{"physicalLocation": {"artifactLocation": {"uri": "file://'$(echo "$PWD/$1" | sed 's/ /%20/g')'"}, "region": {"startLine": 2, "startColumn": 4}}}]'
		echo '{"runs": [{"results": [{"ruleId": "S1", "message": {"text": "two\\nlines"}, '$at'}, {"level": "note", '$at'}]}]}'; exit 1`)
	out := p.edit("db/q.sql", "SELECT id", "😀 SELECT id", "new lint db/q.sql:2:6 S1")
	if f := out.New[0]; f.Message != "two lines" || f.Checker != "sql" {
		t.Errorf("got %+v", f)
	}
}

func TestFailingScripts(t *testing.T) {
	for name, c := range map[string]struct{ script, reason string }{
		"exit":   {"echo; echo boom >&2; echo more >&2; exit 7", "sql exited with status 7: boom"},
		"silent": {"exit 1", "sql exited with status 1"},
		"trace":  {"echo 'lint.sh:3: undefined method'; exit 1", "undefined method"},
		"killed": {"echo 'db/q.sql:1: so far'; kill -9 $$", "killed"},
		"flood":  {"yes", "stopped after printing 32 MB"},
		"hang":   {"sleep 600", "stopped after 100ms"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withScript(t, sqlScript, c.script)
			if name == "hang" {
				p.checker.(*checker).deadline = 100 * time.Millisecond
			}
			wantReason(t, p.edit("db/q.sql", "id", "*", "skipped db/q.sql"), c.reason)
		})
	}
}

func TestScriptWithOnlyNotes(t *testing.T) {
	withScript(t, sqlScript, `echo "$1:2: note: consider this"; exit 1`).addStar()
}

func TestTooManyFindings(t *testing.T) {
	p := withScript(t, sqlScript, findStars)
	p.write("big.sql", strings.Repeat(queries, 2*maxFindingsPerFile))
	out := p.compare(p.change())
	if wantReason(t, out, "cut at"); len(out.New) != maxFindingsPerFile {
		t.Errorf("%d findings", len(out.New))
	}
}

func TestMisplacedFiles(t *testing.T) {
	for _, command := range [][]string{{"sh", "-c", "lint {files}"}, {"{files}"}, {"lint", "--in={folders}"}} {
		s := sqlScript
		s.Command = command
		if _, err := New(lint.Site{}, s); err == nil || !strings.Contains(err.Error(), "of its own") {
			t.Errorf("%q: got %v", command, err)
		}
	}
}

func TestScriptOfFolders(t *testing.T) {
	p := withScript(t, sqlChecker("sql", "sh", "lint.sh", "{folders}"), `set -- "$1"/*.sql; `+findStars)
	p.addStar("new lint db/q.sql:2:1")
}
