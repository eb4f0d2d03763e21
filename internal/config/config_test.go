package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"squiggle/internal/agent/guard"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/testenv"
)

const (
	rule    = "[[rule]]\nid = \"r\"\npaths = \"./store/\"\npattern = 'print\\('\nmessage = \"m\"\nhelp = \"h\"\n"
	checker = "[[checker]]\nname = \"sql\"\npaths = [\"*.sql\"]\ncommand = [\"sh\", \"lint.sh\"]\n"
	server  = "[[server]]\nname = \"zig\"\npaths = [\"**/*.zig\"]\nroots = [\"build.zig\"]\ncommand = \"zls\"\n"
)

func project(t testing.TB, text string) string {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	return testenv.Project(t, map[string]string{FileName: text})
}

func rewrite(t *testing.T, root, text string) *Settings {
	testenv.Write(t, root, map[string]string{FileName: text})
	return Load(root)
}

func TestEveryEncodingReadsAlike(t *testing.T) {
	const text = "version = 1\n" + rule + checker + server
	crlf, wide := strings.ReplaceAll(text, "\n", "\r\n"), []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{text, "\ufeff" + crlf, string(wide)} {
		got := Load(project(t, saved))
		want := &Settings{
			Rules:    []rules.Rule{{ID: "r", Paths: []string{"store/**"}, Pattern: `print\(`, Message: "m", Help: "h"}},
			Checkers: []Checker{{Tool: declared.Tool{Name: "sql", Paths: []string{"*.sql"}, Command: []string{"sh", "lint.sh"}}, Format: "gnu"}},
			Servers:  []Server{{Language: "zig", Tool: declared.Tool{Name: "zig", Paths: []string{"**/*.zig"}, Roots: []string{"build.zig"}, Command: []string{"zls"}}}},
			Limits:   defaultLimits,
			Digest:   got.Digest,
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAFaultCostsOneEntryOrKey(t *testing.T) {
	for _, c := range []struct {
		old, new, problem string
		kept              int
	}{
		{"pattern =", "patern =", `:4: this rule is left out: unknown key "patern"; the nearest valid spelling is "pattern".`, 2},
		{`paths = "`, `files = "`, `:3: this rule is left out: unknown key "files"; the nearest valid spelling is "paths".`, 2},
		{"help =", "hlep =", `:6: unknown key "hlep" is left out; the nearest valid spelling is "help".`, 3},
		{"help =", "severity =", `:6: unknown key "severity" is left out; the valid ones are id, paths`, 3},
		{`help = "h"`, `disable = ["a"]`, `:6: disable is left out; it belongs at the top`, 3},
		{`help = "h"`, `id = "b"`, `:6: this rule is left out: id is set twice`, 2},
		{`id = "r"`, `id = 3`, `:2: this rule is left out: id must be one string`, 2},
		{`message = "m"`, ``, `:1: this rule is left out: it has no message`, 2},
		{`print\(`, `print(`, `:4: this rule is left out: pattern is not a valid regular expression`, 2},
		{`print\(`, `a(?!b)`, `no lookaround`, 2},
		{`'print\('`, `"print\("`, `:4: this is not valid TOML`, 2},
		{`'print\('`, `"\bprint"`, `holds a backspace`, 2},
		{`"./store/"`, `'store\*.go'`, `must use / between folders`, 2},
		{`["*.sql"]`, "[\n\"a\",\n\"[b\"]", `:11: this checker is left out: "[b" is not a valid glob`, 2},
		{`["*.sql"]`, `["*.sql"`, `:10: this is not valid TOML`, 2},
		{`["sh", "lint.sh"]`, `"sh lint.sh"`, `:10: this checker is left out: command must be a list of words, as in ["sh", "lint.sh"]`, 2},
		{`name = "sql"`, "name = \"sql\"\nformat = \"sarrif\"", `:9: this checker is left out: format "sarrif" is unknown; the nearest valid spelling is "sarif"`, 2},
		{`name = "sql"`, "name = \"sql\"\npattern = 'a'", `needs the groups`, 2},
		{`name = "sql"`, "name = \"sql\"\nlanguages = \"sequel\"", `:9: this checker is left out: the language "sequel" is unknown`, 2},
		{`name = "sql"`, "name = \"sql\"\nenv = \"A\"", `:9: this checker is left out: env must be a list such as`, 2},
		{`name = "sql"`, "name = \"sql\"\nwritable = \"../a\"", `:9: this checker is left out: writable must list folders within`, 2},
		{`name = "sql"`, "name = \"sql\"\nsyntax = '('", `:9: this checker is left out: syntax is not a valid regular expression`, 2},
		{`["*.sql"]`, `["!*.sql"]`, `:9: this checker is left out: paths only excludes`, 2},
		{`name = "zig"`, "name = \"zig\"\noptions = {a = 1}", `:13: this server is left out: options must be a JSON object`, 2},
		{"[[checker]]", "[[checker]", `:7: this is not valid TOML`, 2},
		{"[[checker]]", "[checker]", `:7: this checker is left out; write [[checker]]`, 2},
		{"[[rule]]", "[[rules]]", `:1: unknown table "rules" is left out; the nearest valid spelling is "rule"`, 2},
		{"[[rule]]", "disabled = []\n[[rule]]", `:1: unknown key "disabled" is left out; the nearest valid spelling is "disable"`, 3},
		{"[[rule]]", "version = 2\n[[rule]]", `:1: the file is of version 2`, 3},
		{"[[rule]]", "[[verify]]\nname = \"t\"\n[[rule]]", `:1: this verify is left out: it has no command.`, 3},
		{"[[rule]]", "[[verify]]\nname = \"t\"\ncommand = [\"make\"]\ntimeout = \"1h\"\n[[rule]]", `:4: timeout is left out`, 3},
		{"[[rule]]", "[[verify]]\nname = \"t\"\ncommand = [\"make\"]\ndir = \"../a\"\n[[rule]]", `:4: this verify is left out: dir must be a folder of the workspace`, 3},
		{"[[rule]]", "[guard]\nprotect = []\n[[guard.command]]\n[[rule]]", `:3: this guard.command is left out: match is empty`, 3},
		{"[[rule]]", "[guard]\nprotected = []\n[[rule]]", `:2: unknown key "protected" is left out; the nearest valid spelling is "protect"`, 3},
		{"[[rule]]", "[guards]\n[[rule]]", `:1: unknown table "guards" is left out; the nearest valid spelling is "guard"`, 3},
		{"[[rule]]", "[limits]\nnudge = 1\n[[rule]]", `:2: nudge is left out, because it must be a whole number from 2`, 3},
		{"[[rule]]", "[trace]\nenabled = \"no\"\n[[rule]]", `:2: enabled is left out, because it must be true or false`, 3},
		{"[[server]]", checker + "[[server]]", `:11: this checker is left out: an earlier one is also named "sql"`, 3},
	} {
		s := Load(project(t, strings.Replace(rule+checker+server, c.old, c.new, 1)))
		if kept := len(s.Rules) + len(s.Checkers) + len(s.Servers); kept != c.kept || len(s.Problems) != 1 || !strings.Contains(s.Problems[0], c.problem) {
			t.Errorf("%s: kept %d, with %q", c.new, kept, s.Problems)
		}
	}
}

func TestUnreadableFile(t *testing.T) {
	root := project(t, "\x00\x01")
	folder := testenv.Project(t, map[string]string{FileName + "/a": ""})
	for _, s := range []*Settings{Load(root), Load(folder)} {
		if len(s.Problems) != 1 || !strings.Contains(s.Problems[0], "cannot be read") {
			t.Errorf("got %q", s.Problems)
		}
	}
}

func approve(t *testing.T, root string) {
	t.Helper()
	if err := NewReview(root).Approve(); err != nil {
		t.Fatal(err)
	}
}

func TestTrustIsPerCommand(t *testing.T) {
	const text = "disable = [\"ruff\"]\n" + checker + server
	root := project(t, text)
	before := Load(root)
	if before.Trusted || before.Checkers[0].Trusted || before.Disable != nil || !strings.Contains(before.Problems[0], "squiggle trust") || Load(root) != before {
		t.Errorf("before trust: %+v", before)
	}
	approve(t, root)
	if s := Load(root); !s.Trusted || !s.Checkers[0].Trusted || !s.Servers[0].Trusted || len(s.Disable) != 1 || s.Problems != nil || s.Digest == before.Digest {
		t.Errorf("after trust: %+v", s)
	}
	if s := rewrite(t, root, "# a comment\n"+strings.Replace(text, "*.sql", "db/*", 1)+rule); !s.Checkers[0].Trusted {
		t.Error("trust lapsed though no command changed")
	}
	if s := rewrite(t, root, strings.NewReplacer(`"sh", "`, `"sh `, "ruff", "mypy").Replace(text)); s.Checkers[0].Trusted || !s.Servers[0].Trusted || s.Disable != nil {
		t.Errorf("after changes: %+v", s)
	}
	for _, key := range []string{`env = "NODE_OPTIONS=-r ./x"`, `writable = ".git"`, `options = '{}'`, `settings = '{}'`, `packages = "npm:x@1"`} {
		if rewrite(t, root, text+key).Servers[0].Trusted {
			t.Errorf("trust did not lapse with %s", key)
		}
	}
	if err := Revoke(root); err != nil || Load(root).Trusted || Load(root).Servers[0].Trusted {
		t.Errorf("after revoking: %v, %+v", err, Load(root))
	}
}

func TestEverySpellingOfASectionReadsAlike(t *testing.T) {
	want := Guard{Protect: []string{"db/**"}, Commands: []guard.Rule{{Match: []string{"npm publish *"}, Decision: guard.Deny, Reason: "CI publishes"}}}
	const inline = `[{match = "npm publish *", reason = "CI publishes"}]`
	for _, text := range []string{
		"[guard]\nprotect = [\"db/\"]\n[[guard.command]]\nmatch = \"npm publish *\"\nreason = \"CI publishes\"",
		"guard.protect = \"./db/\"\nguard.command = " + inline,
		"guard = {protect = [\"db/**\"], command = " + inline + "}",
	} {
		if s := Load(project(t, text)); !reflect.DeepEqual(s.Guard, want) || s.Problems != nil {
			t.Errorf("%s: got %+v, %q", text, s.Guard, s.Problems)
		}
	}
}

func TestWhatTightensAppliesAtOnceAndWhatLoosensWaits(t *testing.T) {
	const text = `[[verify]]
name = "tests"
command = ["make", "test"]
[guard]
secret = ["prod.yml", "!.env"]
[limits]
nudge = 2
hand_over = 0
[trace]
enabled = false
`
	root := project(t, text)
	if s := Load(root); s.Verify[0].Trusted || len(s.Guard.Secret) != 1 || s.Limits.Nudge != 2 || s.Limits.HandOver != 5 || !s.NoTrace || len(s.Problems) != 2 {
		t.Errorf("before trust: %+v", s)
	}
	approve(t, root)
	if s := Load(root); !s.Verify[0].Trusted || len(s.Guard.Secret) != 2 || s.Limits.HandOver != 0 || s.Problems != nil {
		t.Errorf("after trust: %+v", s)
	}
	if s := rewrite(t, root, strings.Replace(text, "[guard]", "network = true\n[guard]", 1)); s.Verify[0].Trusted {
		t.Error("a command was given the network unasked")
	}
}

func TestOnlyWhatWasShownIsApproved(t *testing.T) {
	root := project(t, strings.Replace(checker, "lint.sh", `a\u001b[2K\u202e`, 1))
	review := NewReview(root)
	if got := review.Waiting[0].String(); got != `checker "sql" runs ["sh", "a\x1b[2K\u202e"]` {
		t.Errorf("shown as %s", got)
	}
	rewrite(t, root, checker)
	if err := review.Approve(); err != nil || Load(root).Checkers[0].Trusted {
		t.Errorf("a command that was never shown is trusted (%v)", err)
	}
}

func TestUserFile(t *testing.T) {
	root := project(t, rule+strings.Replace(checker, "lint.sh", "theirs.sh", 1))
	testenv.Write(t, filepath.Dir(UserFile()), map[string]string{"config.toml": "disable = 'ruff'\n" + rule + checker})
	if s := Load(root); s.Trusted || len(s.Rules) != 1 || len(s.Disable) != 1 || len(s.Checkers) != 1 || !s.Checkers[0].Trusted || s.Checkers[0].Command[1] != "lint.sh" {
		t.Errorf("before trust: %+v", s)
	}
	approve(t, root)
	if s := Load(root); len(s.Checkers) != 1 || s.Checkers[0].Command[1] != "theirs.sh" {
		t.Errorf("after trust: %+v", s)
	}
}

func TestWorktreesInherit(t *testing.T) {
	root := project(t, checker)
	testenv.Commit(t, root)
	linked := filepath.Join(testenv.Project(t, nil), "linked")
	testenv.Git(t, root, "worktree", "add", "-q", linked)
	link, _ := os.ReadFile(filepath.Join(linked, ".git"))
	copied := testenv.Project(t, map[string]string{".git": string(link), FileName: checker})
	approve(t, root)
	if !Load(linked).Checkers[0].Trusted || Load(copied).Trusted {
		t.Errorf("linked: %+v; a copy of it: %+v", Load(linked), Load(copied))
	}
	if err := Revoke(linked); err != nil || Load(linked).Trusted || !Load(root).Trusted {
		t.Errorf("revoking in a linked worktree must reach it and no other (%v)", err)
	}
}

func TestStarter(t *testing.T) {
	t.Setenv("SQUIGGLE_HOME", t.TempDir())
	root := testenv.Project(t, nil)
	without := Load(root).Digest
	if rewrite(t, root, string(Starter())); Load(root).Digest != without {
		t.Errorf("%+v", Load(root))
	}
	rewrite(t, root, regexp.MustCompile(`(?m)^# (\[|\w+ = )`).ReplaceAllString(readProject(root).raw, "$1"))
	approve(t, root)
	if s := Load(root); s.Problems != nil || len(s.Rules) != 1 || len(s.Checkers) != 1 || len(s.Verify) != 1 || len(s.Guard.Protect) != 1 {
		t.Errorf("uncommented: %+v", s)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(rule + checker + server)
	f.Add("rule = [{id = 'a', pattern = 'b', message = 'c'}]\n[[rule]\na = [")
	f.Fuzz(func(t *testing.T, text string) {
		parsed := parse(input{name: "f", raw: text})
		for _, r := range parsed.rules {
			if err := r.Validate(); err != nil {
				t.Error(err)
			}
		}
		for _, sentence := range parsed.sentences() {
			if strings.HasPrefix(sentence, "f:0") || strings.ContainsAny(sentence, "\n\x1b") {
				t.Errorf("got %q", sentence)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for root := project(b, rule+checker+server); b.Loop(); {
		Load(root)
	}
}

func TestTheDefaultRulesAreValidSettings(t *testing.T) {
	s := Load(project(t, guard.DefaultRules))
	if s.Problems != nil || len(s.Guard.Commands) != strings.Count(guard.DefaultRules, "[[guard.command]]") {
		t.Fatalf("got %d rules, and %q", len(s.Guard.Commands), s.Problems)
	}
	if r := s.Guard.Commands[0]; r.ID == "" || len(r.Match) < 2 || r.Statement == nil || r.Unless == nil || r.UnlessTest != guard.AnyTest {
		t.Errorf("a key was not read: %+v", r)
	}
}

func TestTurningADefaultRuleOffWaitsForTrust(t *testing.T) {
	root := project(t, "[guard]\noff = [\"volumes\", \"clutser\"]\n")
	s := Load(root)
	if problems := strings.Join(s.Problems, "\n"); s.Guard.Off != nil || !strings.Contains(problems, `"volumes" stays on`) ||
		!strings.Contains(problems, `"cluster"`) {
		t.Errorf("before trust: %q, %s", s.Guard.Off, problems)
	}
	if err := NewReview(root).Approve(); err != nil || !reflect.DeepEqual(Load(root).Guard.Off, []string{"volumes"}) {
		t.Errorf("after trust: %v, %q", err, Load(root).Guard.Off)
	}
}

func TestTheBuiltinDeclarationsAreValid(t *testing.T) {
	if s := Builtin(); s.Problems != nil || len(s.Checkers) == 0 || !s.Servers[0].Trusted {
		t.Errorf("got %q", s.Problems)
	}
}

func BenchmarkBuiltinDeclarations(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		parse(input{raw: declared.Builtin})
	}
}
