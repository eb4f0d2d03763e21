package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/lang"
	"squiggle/internal/testenv"
)

// stopAs ends a turn, and gives what the user is told. hold is what the stop must come to.
func (w *world) stopAs(hold bool) heard {
	w.t.Helper()
	reply := w.send(fakehost.Event{Name: "Stop"})
	if (reply.Model != "") != hold {
		w.t.Fatalf("want a hold: %v; the model heard %q, and the user %q", hold, reply.Model, reply.User)
	}
	return heard{w.t, reply.Model + reply.User}
}

func (w *world) create(path, text string) heard {
	w.t.Helper()
	call := fakehost.NewCall("Write", args{"file_path": filepath.Join(w.root, path), "content": text})
	return w.heard(w.Do(call, func() error { testenv.Write(w.t, w.root, map[string]string{path: text}); return nil }))
}

func inUTF16(text string) string {
	raw := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = append(raw, byte(unit), byte(unit>>8))
	}
	return string(raw)
}

// With no program on PATH but git, each kind of file is parsed here or named. The tools' own tests cover the rest.
func TestGarbageInEveryKindOfFileIsNamed(t *testing.T) {
	const garbage = "this is ((( not: [code\n"
	files := map[string]string{"unknown.cob": garbage, "Jenkinsfile": garbage, "tool": "#!/usr/bin/env python3\n" + garbage}
	for _, l := range lang.All {
		names := l.FileNames.Words()
		for _, extension := range (l.Extensions + " " + l.Headers).Words() {
			names = append(names, "a"+extension)
		}
		for i, name := range names {
			if l.Kind != lang.Prose && l.Kind != lang.Inert && name != ".eslintrc" { // which may be YAML
				dir := fmt.Sprint(strings.ReplaceAll(l.Name, " ", ""), i)
				files[dir+"/"+name], files[".hidden/"+dir+"/"+name], files["wide/"+dir+"/"+name] = garbage, garbage, inUTF16(garbage)
			}
		}
	}
	w := newWorld(t, map[string]string{"README.md": "x\n"})
	w.setenv("PATH=" + testenv.PathOf(t, "git"))
	testenv.Write(t, w.root, files)
	out, _ := w.Command(w.Program, "check", "--format", "json").Output()
	for name := range files {
		if !strings.Contains(string(out), `"path": "`+name+`"`) {
			t.Errorf("garbage in %s is met with silence", name)
		}
	}
}

func TestWhatIsNotCodeNeedsNoWord(t *testing.T) {
	w := newWorld(t, map[string]string{".gitignore": "*.o\ngen.cob\n"})
	for _, name := range []string{"notes.md", "LICENSE", "a.txt", "rows.csv", ".env.local", ".dockerignore", "testdata/a.cob"} {
		w.create(name, "this is ((( prose\n").silent()
	}
	w.shell(`printf '\211PNG\0\0\0' > logo.png; echo 'MOV (((' > gen.cob; touch marker`).silent()
	w.stopAs(false).silent()
}

func TestAGapIsShownEverywhereAndToldOnce(t *testing.T) {
	w := newWorld(t, map[string]string{"src/pay.cob": "MOVE 1 TO X.\n", "src/fee.cob": "MOVE 2 TO X.\n", "a.json": "{}\n", "README.md": ""})
	s := w.serve()
	w.edit("src/pay.cob", "MOVE 1", "MOV (((").says("not checked: src/pay.cob")
	w.edit("src/fee.cob", "MOVE 2", "MOVE 3").silent()
	w.edit("a.json", "{}", "{").says("a.json:1")
	w.edit("a.json", "{", "{}").says("1 fixed", "!none")
	w.squiggle(0, "daemon", "stop")
	w.hookedTool(s, "run_checks", args{}).says("src/pay.cob", "src/fee.cob", "!no open errors")
	w.squiggle(0, "status").says("src/pay.cob", "!none open")
	w.squiggle(2, "check").says("src/pay.cob")
	w.squiggle(0, "check", "--all").says("src/pay.cob")
	heard{t, w.send(fakehost.Event{Name: "SessionStart", Source: "compact"}).Model}.says("not checked", "src/pay.cob")

	line := w.stopAs(false).says("1 error caught and fixed; not checked: src/fee.cob, src/pay.cob")
	if strings.Contains(line.text, "\n") {
		t.Errorf("want one line, got %q", line.text)
	}
	w.squiggle(0, "trace", "show").says("not checked: src/pay.cob (")
	w.squiggle(0, "trace", "report", "-o", "../report.html")
	w.read("../report.html").says(`"unchecked":[{"path":"src/`)
	w.event("UserPromptSubmit").silent()
	w.touch().silent()
	w.stopAs(false).silent()

	w.edit("src/fee.cob", "MOVE 3", "MOVE 2").silent()
	w.squiggle(0, "status").says("unchecked  src/pay.cob (")
}

func TestAChangeIsCheckedOnceItsToolIsThere(t *testing.T) {
	w := newWorld(t, map[string]string{"q.sql": "SELECT 1;\n", ".squiggle.toml": `[[checker]]
name = "sql"
paths = ["*.sql"]
command = ["sqlcheck", "{files}"]
format = "gnu"
`})
	tools := filepath.Join(w.top, "tools")
	w.setenv("PATH=" + tools + string(os.PathListSeparator) + os.Getenv("PATH"))
	w.squiggle(0, "trust", "--yes")
	w.edit("q.sql", "1", "*").says("not checked: q.sql")
	testenv.Script(t, filepath.Join(tools, "sqlcheck"), `grep -Hn '\*' "$@"`)
	w.create("q.sql", "SELECT *;\nSELECT 2;\n")
	w.stopAs(true).says("q.sql:1", "!not checked")
}

func TestLargeFilesAndFixturesAreChecked(t *testing.T) {
	var large strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&large, "p%d:\n  summary: thing %d\n", i, i)
	}
	w := newWorld(t, map[string]string{"api.yaml": large.String(), "fixtures/a.json": `{"a": 1, "b": 2}`, "fixtures/bad.json": "{"})
	w.edit("api.yaml", "thing 77\n", "[thing 77\n").says("api.yaml:156")
	w.edit("fixtures/bad.json", "{", "{{").silent()
	w.create("fixtures/new.json", "[").silent()
	w.edit("fixtures/a.json", "1,", "1").says("fixtures/a.json:1")
	w.edit("fixtures/a.json", "2", "3").silent()
	w.stopAs(true).says("fixtures/a.json:1")
	w.create("huge.json", "["+strings.Repeat(" ", 9<<20)).says("not checked: huge.json", "8 MiB")
}

func TestCodeBehindACargoFeature(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	testenv.Tool(t, "cargo")
	w := newWorld(t, map[string]string{
		".gitignore":   "target\nCargo.lock\n",
		"Cargo.toml":   "[package]\nname = \"bank\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[features]\naudit = []\n",
		"src/lib.rs":   "#[cfg(feature = \"audit\")]\npub mod audit;\npub fn fee(cents: u32) -> u32 {\n    cents / 100\n}\n",
		"src/audit.rs": "pub fn audit() -> u32 {\n    crate::fee(1)\n}\n",
	})
	w.edit("src/audit.rs", "(1)", "(2)").silent()
	w.edit("src/lib.rs", "cents: u32", "cents: u32, _rate: u32").says("src/audit.rs:2", "[--all-features]")
	w.edit("src/audit.rs", "(2)", "(2, 3)").says("1 fixed")

	w.create("src/rate.rs", "pub const RATE: u32 = 1;\n").says("not checked: src/rate.rs")
	w.edit("src/lib.rs", "pub fn", "pub mod rate;\npub fn").silent()
	w.squiggle(0, "status").says("none open", "!unchecked")
}

const submodule = `mkdir lib && cd lib && echo '{"a": 1}' > a.json && echo 'module example.com/lib' > go.mod
printf 'package lib\n\nfunc Rate() int { return 1 }\n' > lib.go && git init -q && git add -A && git commit -qm a && cd ..
git submodule add -q ./lib lib && git commit -qm lib`

func TestChangesInASubmodule(t *testing.T) {
	w := newWorld(t, map[string]string{
		"go.mod":  "module example.com/shop\n\ngo 1.22\n\nrequire example.com/lib v0.0.0\n\nreplace example.com/lib => ./lib\n",
		"shop.go": "package shop\n\nimport \"example.com/lib\"\n\nvar Rate = lib.Rate()\n",
		"fix.sh":  "sed -i.bak s/1/1,,/ l*/a.json; rm l*/*.bak\n",
	})
	w.person(submodule)
	w.in("lib")
	w.edit("shop.go", "var Rate", "var Fee").silent()
	w.shell("sh fix.sh").says("lib/a.json:1", "!may not")
	heard := w.edit("lib/lib.go", "Rate() int { return 1", "Rate(int) int { return missing").says("shop.go:5", "lib/lib.go:3")
	if n := strings.Count(heard.text, "undefined: missing"); n != 1 {
		t.Errorf("the error in the submodule is told %d times:\n%s", n, heard.text)
	}
	w.stopAs(true).says("shop.go:5", "a.json:1")
}

func TestRepositoriesUnderTheFolderWhereTheHostStarted(t *testing.T) {
	w := newPlainWorld(t, map[string]string{"notes.md": ""})
	w.person(`for r in api web; do mkdir $r; echo '{"a": 1}' > $r/a.json; git -C $r init -q; done`)
	w.in("api")
	w.in("web")
	w.shell("for f in */a.json; do echo , >> $f; done").says("api/a.json:2", "web/a.json:2")
	w.stopAs(true).says("api/a.json:2", "web/a.json:2")

	w.person("for n in 1 2 3 4 5 6 7; do git init -q more$n; done")
	w.shell("echo '{}' > web/a.json").says("1 fixed", "not checked", "over 8 repositories")
}

func TestAnErrorOfOneOfTwoSubagentsHoldsTheirParent(t *testing.T) {
	w := newWorld(t, shop)
	a, b := w.as("a", "one"), w.as("a", "two")
	end := a.begin(fakehost.Bash("make test"))
	b.shell(rename).says("may not be yours", "api/api.go:6")
	end()
	b.touch().silent()
	a.event("SubagentStop")
	b.event("SubagentStop")
	w.stopAs(true).says("2 errors in 2 files", "api/api.go:6")
}

func TestWorkThatIsCheckedOutIsNobodys(t *testing.T) {
	const other = "git switch -qc other; echo 'var N int = missing' >> api/api.go; git commit -qam other; git switch -q -; " +
		"git config core.logAllRefUpdates false; rm -r .git/logs"
	for name, c := range map[string]struct {
		setup, command string
		blamed         bool
	}{
		"a switch with no reflog":   {other, "git switch -q other", false},
		"a detached head":           {other, "git checkout -q --detach other", false},
		"a commit with no reflog":   {other, rename + "; git commit -qam rename", true},
		"a sparse checkout":         {"", "git sparse-checkout set api web && true > /dev/null", false},
		"the end of a sparse one":   {"git sparse-checkout set api web store", "git sparse-checkout disable", false},
		"jj":                        {other + "; jj git init --colocate", "jj edit --ignore-immutable other", false},
		"an edit that jj commits":   {other + "; jj git init --colocate", rename + "; jj commit -m rename", true},
		"an edit after an empty jj": {"jj git init --colocate", "jj new -m next; " + rename, true},
	} {
		t.Run(name, func(t *testing.T) {
			if slices.Contains(strings.Fields(c.setup), "jj") {
				testenv.Tool(t, "jj")
			}
			w := newWorld(t, shop)
			w.person(c.setup)
			w.event("SessionStart")
			w.touch()
			if heard := w.shell(c.command); c.blamed {
				heard.says("api/api.go:6", "!may not")
			} else {
				heard.says("!error")
			}
			w.stopAs(c.blamed)
		})
	}
}
