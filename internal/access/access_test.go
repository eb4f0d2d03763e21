package access_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/access"
	"squiggle/internal/testenv"
)

// Settings files, relative to the project.
const (
	shared  = ".claude/settings.json"
	local   = ".claude/settings.local.json"
	user    = "../home/.claude/settings.json"
	managed = "../managed/managed-settings.json"
)

type (
	files       = map[string]string
	permissions map[string][]string
)

func (p permissions) text() string {
	text, _ := json.Marshal(map[string]permissions{"permissions": p})
	return string(text)
}

func deny(rules ...string) string { return permissions{"deny": rules}.text() }

// A world is a project with a home folder and others beside it. "$TOP" in a file stands for their parent.
type world struct {
	testing.TB
	access.Scope
	top string
}

func newWorld(t testing.TB, f files) *world {
	top := testenv.Project(t, files{"project/a.go": ""})
	access.SetManagedDir(filepath.Join(top, "managed"))
	w := &world{t, access.Scope{Root: filepath.Join(top, "project"), Home: filepath.Join(top, "home")}, top}
	w.write(f)
	return w
}

func (w *world) abs(name string) string { return filepath.Join(w.top, "project", name) }

func (w *world) write(f files) {
	for name, text := range f {
		top := filepath.ToSlash(w.top) // an absolute rule starts with two slashes, also before a drive
		text = strings.NewReplacer("/$TOP", "//"+strings.TrimPrefix(top, "/"), "$TOP", top).Replace(text)
		testenv.Write(w, w.abs("."), files{name: text})
	}
}

func (w *world) link(target, name string) {
	testenv.Symlink(w, target, w.abs(name))
}

func (w *world) trust() {
	w.write(files{"../home/.claude.json": `{"projects": {"$TOP/project": {"hasTrustDialogAccepted": true}}}`})
}

// expect checks what may be done with each of some names: "rw", "r" or "".
func (w *world) expect(want, names string) {
	w.Helper()
	p := access.Load(w.Scope)
	for name := range strings.FieldsSeq(names) {
		_, readErr := p.Read(w.abs(name))
		_, writeErr := p.Write(w.abs(name))
		if (readErr == nil) != (want != "") || (writeErr == nil) != (want == "rw") {
			w.Errorf("%s: want %q, but Read says %v and Write says %v", name, want, readErr, writeErr)
		}
		if writeErr != nil && !strings.Contains(writeErr.Error(), "\nhelp: ") {
			w.Errorf("%s: no remedy in %q", name, writeErr)
		}
		dir, kind := filepath.Dir(w.abs(name)), os.ModeIrregular
		if info, err := os.Lstat(w.abs(name)); err == nil {
			kind = info.Mode().Type()
		}
		if real, _ := filepath.EvalSymlinks(dir); real == dir && p.HiddenAt(w.abs(name), kind) != (readErr != nil) {
			w.Errorf("%s: HiddenAt disagrees with Read, which says %v", name, readErr)
		}
		rel, _ := filepath.Rel(w.Root, w.abs(name))
		if real, _ := filepath.EvalSymlinks(w.abs(name)); real == "" && filepath.IsLocal(rel) && !strings.Contains(name, "link") {
			if p.Hidden(rel) != (readErr != nil) {
				w.Errorf("%s: Hidden disagrees with Read, which says %v", name, readErr)
			}
		}
	}
}

// approves checks Approves for each of some names.
func (w *world) approves(want bool, mode string, write bool, names string) {
	w.Helper()
	for name := range strings.FieldsSeq(names) {
		if access.Load(w.Scope).Approves(mode, write, []string{w.abs(name)}) != want {
			w.Errorf("Approves(%s, write=%v, %s) = %v", mode, write, name, !want)
		}
	}
}

// The expectations follow what Claude Code 2.1.358 answered for its own Read.
func TestPatterns(t *testing.T) {
	for _, c := range []struct{ file, rules, denied, allowed string }{
		{shared, "./.env", ".env s/.env .ENV ../added/.env", ".env2"},
		{shared, "sec/** ./dot/**", "sec/f s/sec/f s/dot/f ../added/sec/f", "second/f"},
		{shared, "a/b.txt", "a/b.txt ../added/a/b.txt", "s/a/b.txt"},
		{local, "/top.txt /anchored/**", "top.txt anchored/f", "s/top.txt .claude/top.txt s/anchored/f"},
		{shared, "dir trailing/ star/*", "dir/f s/dir/f trailing/f star/a/b", ""},
		{shared, "*.pem !ok.pem", "x.pem", "ok.pem"},
		{shared, "/*.x !a.x !/b.x ./*.y !./a.y", "a.x b.x a.y", ""},
		{shared, `p\(1\).txt #h [ab].c *.{k,j} ../added/up`, "p(1).txt #h a.c", "f.k ../added/up"},
		{user, "/u.txt ~/h.txt", "../home/.claude/u.txt ../home/h.txt", "u.txt ../home/s/h.txt"},
		{user, "/$TOP/project/abs $TOP/project/single //**/deep", "abs s/deep", "single"},
	} {
		var rules []string
		for pattern := range strings.FieldsSeq(c.rules) {
			rules = append(rules, "Read("+pattern+")")
		}
		w := newWorld(t, files{c.file: deny(rules...)})
		w.Added = []string{w.abs("../added"), w.Home}
		w.expect("", c.denied)
		w.expect("rw", c.allowed)
	}
}

func TestToolNames(t *testing.T) {
	for rule, want := range map[string]string{
		"Read": "", "Read(*)": "", "*": "", "Edit": "r", "Write": "r", "Ed*": "r", "Edit(**)": "r", "Write(f)": "r",
		"Read()": "rw", "Bash": "rw", "Bash(f)": "rw", "mcp__*": "rw",
	} {
		newWorld(t, files{shared: deny(rule)}).expect(want, "f")
	}
}

func TestEverySettingsFileCounts(t *testing.T) {
	w := newWorld(t, files{
		managed: deny("Read(1)"), "../managed/managed-settings.d/more.json": deny("Read(2)"), user: deny("Read(3)"),
		shared: deny("Read(/4)", "Read(!3)"), local: deny("Read(s/5)"), "../config/settings.json": deny("Read(6)"),
		".claude/worktrees/w/" + shared: permissions{"deny": {"Read(/7)"}, "additionalDirectories": {"$TOP"}}.text(),
	})
	w.trust()
	w.expect("", "1 2 3 4 s/5")
	w.expect("rw", "6 7")
	w.Project, w.Root, w.ConfigDir = w.Root, w.abs(".claude/worktrees/w"), w.abs("../config")
	for _, name := range strings.Fields("1 2 4 s/5 6 7") {
		w.expect("", ".claude/worktrees/w/"+name)
	}
	w.expect("rw", ".claude/worktrees/w/3")
	w.expect("", "../other")
	w.approves(true, "acceptEdits", true, ".claude/worktrees/w/a.go")
}

func TestSettingsAreFollowed(t *testing.T) {
	w := newWorld(t, files{shared: deny("Read(1)")})
	first := access.Load(w.Scope)
	if access.Load(w.Scope) != first {
		t.Error("unchanged settings were compiled again")
	}
	w.write(files{shared: deny("Read(2)")})
	w.expect("rw", "1")
	w.expect("", "2")
}

func TestOddSettingsFiles(t *testing.T) {
	clean := "{\n\"permissions\": {\n\"allow\": [\"Read(b)\"],\n\"deny\": [\n\"Read([x]y)\",\n\"Read(a)\"\n]\n}\n}\n"
	for text, parses := range map[string]bool{
		"\uFEFF" + clean:                        true,
		strings.ReplaceAll(clean, "\n", "\r\n"): true,

		strings.Replace(clean, `y)",`, `y)", // see "it [1]`, 1):    false,
		strings.Replace(clean, `"Read(a)"`, `5, "Read(a)",`, 1):     false,
		clean[:strings.LastIndex(clean, "]")]:                       false,
		"\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00"): false,
		`{"permissions": {"deny": "Read(a)"}}`:                      false,
	} {
		w := newWorld(t, files{shared: text})
		w.expect("", "a")
		w.expect("rw", "b")
		w.approves(parses, "default", false, "b")
	}
	newWorld(t, files{shared: " \n"}).approves(true, "default", false, "b")
	newWorld(t, files{shared + "/folder": ""}).approves(false, "default", false, "b")
}

func TestConfinement(t *testing.T) {
	w := newWorld(t, files{"../out/f": "", "d/e/f": "", "secret": "", shared: deny("Read(secret)", "Read(link-named)", "Read(/link-d/e/g)")})
	for name, target := range (files{
		"link-out": "../out", "link-dangling": "../out/new", "link-loop": "link-loop", "link-in": "d/new",
		"link-secret": "secret", "link-named": "a.go", "link-chain": "link-named", "link-d": "d",
		"link-e": "d/e", "link-up": "link-e/../up", "link-escape": "link-out/../x", "../link-alias": "project",
	}) {
		w.link(target, name)
	}
	w.expect("", "../out/f ../project2/f link-out/f link-out/new/deep link-dangling link-loop link-loop/f link-escape")
	w.expect("", "link-secret link-named link-chain ../link-alias/link-named link-e/g")
	w.expect("rw", ". new/deep/f a.go/below")

	p := access.Load(w.Scope)
	for given, want := range (files{"link-in": "d/new", "link-up": "d/up", "../link-alias/link-e/x/y": "d/e/x/y"}) {
		if real, err := p.Write(w.abs(given)); real != w.abs(want) || p.Base(real) != w.Root {
			t.Errorf("Write(%s) = %s, %v; want %s", given, real, err, want)
		}
	}
	for _, path := range []string{"", "a.go", w.Root + "/d/../../out/f", w.Root + "/a\x00", w.abs(strings.Repeat("x", 5000))} {
		if real, err := p.Read(path); err == nil {
			t.Errorf("Read(%q) = %s", path, real)
		}
	}
}

func TestAddedFolders(t *testing.T) {
	w := newWorld(t, files{
		user:   permissions{"additionalDirectories": {"~/notes", "$TOP/lib", ""}}.text(),
		shared: permissions{"additionalDirectories": {"../docs"}}.text(),
	})
	w.expect("rw", "../home/notes/f ../lib/f")
	w.expect("", "../docs/f ../home/f")
	w.trust()
	w.expect("rw", "../docs/f")
	w.approves(true, "acceptEdits", true, "../docs/f ../lib/f")
	if base := access.Load(w.Scope).Base(w.abs("../lib/x/f")); base != w.abs("../lib") {
		t.Errorf("Base = %s", base)
	}
}

func TestWhatIsNeverWritten(t *testing.T) {
	w := newWorld(t, files{"dotfiles/settings": "{}", ".claude/x": "", "gitdata/config": ""})
	w.link("../dotfiles/settings", local)
	w.link("gitdata", ".git")
	w.Added = []string{w.Home}
	w.expect("r", ".git .git/config sub/.git sub/.GIT/hooks/x .git./x .g\u200cit/x GIT~1/x .git::$INDEX_ALLOCATION/x gitdata/config")
	w.expect("r", shared+" sub/.Claude/Settings.local.json dotfiles/settings .mcp.json .codex/hooks.json .gemini/settings.json")
	w.expect("r", user+" ../home/.claude.json ../home/.codex/config.toml")
	w.expect("rw", ".gitignore .github/workflows/ci.yml a.git/x .claude/commands/x.md .claude-plugin/plugin.json settings.json")

	w.Root = w.abs("../home/.codex/worktrees/w")
	w.expect("rw", "../home/.codex/worktrees/w/a.go")
}

func TestApproves(t *testing.T) {
	w := newWorld(t, files{
		user: permissions{
			"ask": {"Edit(ask/**)", "Read(private/**)"}, "deny": {"Read(x/y)"},
			"allow": {"Edit(ok/**)", "Edit(.idea/**)", "Edit(ask/**)", "Write(w)", "*"},
		}.text(),
		local: permissions{"allow": {"Edit(trusted)"}}.text(),
	})
	for mode, edits := range map[string]bool{
		"default": false, "dontAsk": false, "plan": false, "acceptEdits": true, "auto": true, "bypassPermissions": true,
	} {
		w.approves(true, mode, false, ". a.go .vscode/x ask/f")
		w.approves(false, mode, false, "private private/f ../out/f x/y s/x/y a~1 a. x.con")
		w.approves(edits, mode, true, "a.go s/ok/f private/f w trusted")
		w.approves(mode != "plan", mode, true, "ok/f")
		w.approves(false, mode, true, "ask/f .idea/x s/.vscode/x s/.BASHRC .config/git/x .claude/commands/x.md lefthook.toml .git/x")
	}
	w.approves(false, "", false, "a.go")
	w.approves(false, "unheardOf", false, "a.go")
	if p := access.Load(w.Scope); p.Approves("default", false, nil) || p.Approves("default", false, []string{w.Root, w.Home}) {
		t.Error("approved no paths, or several of which one is outside")
	}

	w.trust()
	w.approves(true, "default", true, "trusted")
	w.write(files{managed: `{"allowManagedPermissionRulesOnly": true, "permissions": {"allow": ["Edit(m)"]}}`})
	w.approves(false, "default", true, "trusted ok/f")
	w.approves(true, "default", true, "m")

	w.Project = w.abs("sub")
	w.approves(true, "default", false, "sub/a.go")
	w.approves(false, "default", false, "a.go")
}

func TestMessage(t *testing.T) {
	w := newWorld(t, files{shared: deny("Edit(./locked/**)")})
	_, err := access.Load(w.Scope).Write(w.abs("locked/a.txt"))
	want := "locked/a.txt may not be written: .claude/settings.json denies Edit(./locked/**)\n" +
		"help: go on without it, or ask the user to change that rule"
	if fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestAWorktreeTakesTheMainCheckoutsLocalRules(t *testing.T) {
	w := newWorld(t, nil)
	main := w.abs("../main")
	testenv.Write(t, main, files{"a.txt": "", local: permissions{
		"deny": {"Read(private/**)", "Read(/top.txt)"}, "ask": {"Read(hr/**)"}, "additionalDirectories": {w.abs("../other")},
	}.text()})
	testenv.Commit(t, main)
	if err := os.RemoveAll(w.Root); err != nil {
		t.Fatal(err)
	}
	testenv.Git(t, main, "worktree", "add", "--no-checkout", w.Root)
	w.trust()
	w.expect("", "private/n.txt top.txt ../other/a.txt")
	w.expect("rw", "a.txt sub/top.txt")
	if p := access.Load(w.Scope); p.Approves("default", false, []string{w.abs("hr/pay.csv")}) || !p.Approves("default", false, []string{w.abs("a.txt")}) {
		t.Error("the ask rule does not decide what is approved")
	}
}

func BenchmarkPolicy(b *testing.B) {
	w := newWorld(b, files{user: deny("Read(~/.ssh/**)"), shared: deny("Read(./.env)", "Read(./.env.*)", "Read(./secrets/**)")})
	b.Run("Load", func(b *testing.B) {
		for b.Loop() {
			access.Load(w.Scope)
		}
	})
	b.Run("Hidden", func(b *testing.B) {
		for p := access.Load(w.Scope); b.Loop(); {
			p.Hidden("internal/store/user.go")
		}
	})
}
