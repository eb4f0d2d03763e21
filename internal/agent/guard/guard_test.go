package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/fspath"
	"squiggle/internal/shell"
	"squiggle/internal/testenv"
)

// An example is a line of testdata/WORLD.txt: a decision, a command, and after "=>" a part of the
// reason. A part that starts with "!" must not be in it. "⏎" is a line end.
type example struct {
	decision      Decision
	command, says string
}

func examples(t testing.TB, world string) (list []example) {
	text, err := os.ReadFile(filepath.Join("testdata", world+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if decision, rest, _ := strings.Cut(strings.TrimSpace(line), " "); decision != "" && decision != "#" {
			command, says, _ := strings.Cut(strings.TrimSpace(rest), " => ")
			list = append(list, example{Decision(strings.TrimPrefix(decision, "pass")), strings.ReplaceAll(command, "⏎", "\n"), says})
		}
	}
	return list
}

func (w world) expect(e example) {
	w.Helper()
	if !testenv.HasLinks() && linkName.MatchString(e.command) {
		return
	}
	v := verdict(w.Context(), w.Scope, shell.ReadIn(w.dialect, e.command)) // with no deadline, which a busy machine could miss
	says, absent := strings.CutPrefix(e.says, "!")
	_, reason, _ := strings.Cut(v.Reason.Plain(), "` ") // the command's own words prove nothing
	if !strings.HasPrefix(v.Reason.Plain(), "`") {
		reason = v.Reason.Plain()
	}
	if v.Decision != e.decision || strings.Contains(reason, says) == absent || v.Decision != Silent && !strings.Contains(v.Reason.Plain(), "\nhelp: ") ||
		strings.Contains(reason, "could not be told") && !strings.Contains(reason, "told: "+says) {
		w.Errorf("%.200s\n got %q: %s\nwant %q: %s", e.command, v.Decision, v.Reason.Plain(), e.decision, e.says)
	}
}

func TestVerdicts(t *testing.T) {
	for name := range worlds {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, name)
			before := listing(t, filepath.Dir(w.Root))
			for _, e := range examples(t, name) {
				w.expect(e)
			}
			if !slices.Equal(before, listing(t, filepath.Dir(w.Root))) {
				t.Error("judging changed a file")
			}
		})
	}
}

func listing(t *testing.T, top string) (files []string) {
	if err := filepath.Walk(top, func(path string, info os.FileInfo, err error) error {
		if err == nil {
			files = append(files, path+info.ModTime().String())
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWording(t *testing.T) {
	w := newWorld(t, "dirty")
	for command, want := range map[string]string{
		"git checkout lib/": "`git checkout lib/` would discard uncommitted changes in 1 file: lib/a.txt\nhelp: `git stash` keeps them",
		`for f in lib/*; do rm "$f"; done`: "`rm \"$f\"` would delete uncommitted changes in 1 file: lib/a.txt; and 1 untracked file: lib/notes.txt" +
			"\nhelp: `git stash -u` keeps them, or leave them out of the command",
	} {
		if got := verdict(t.Context(), w.Scope, shell.Read(command)).Reason.Plain(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRules(t *testing.T) {
	w := newWorld(t, "dirty")
	w.Rules = []Rule{
		{Match: []string{"terraform * apply *"}, Decision: Ask, Reason: "plan first"},
		{Match: []string{"npm publish *"}, Decision: Deny, Reason: "CI publishes"},
		{Match: []string{"git push * --no-verify *"}, Decision: Deny, Reason: "hooks run"},
		{Match: []string{"./scripts/deploy.sh prod*"}, Decision: Deny, Reason: "not from here"},
		{Match: []string{"APP_ENV=prod* {bin/,}jobs *"}, Unless: []string{"* list", "FORCE=1 *"}, Decision: Ask, Reason: "live jobs"},
		{Match: []string{"dbtool *"}, Statement: []string{"GRANT *"}, Unless: []string{"* TO reader"}, Decision: Deny, Reason: "by review"},
	}
	w.RulesOff = []string{"volumes"}
	for _, e := range []example{
		{Ask, "terraform apply", "plan first"},
		{Ask, "cd lib && sudo -u x /usr/bin/terraform -chdir=a apply -auto-approve", "plan first"},
		{Deny, `git reset --hard; bash -c 'npm "publish"'`, "CI publishes"},
		{Deny, "git -C lib push origin --no-verify", "hooks run"},
		{Deny, "scripts/deploy.sh production", "not from here"},
		{Silent, "scripts/deploy.sh staging", ""},
		{Deny, "docker compose run --rm web npm publish", "CI publishes"},
		{Ask, "export APP_ENV=production; bin/jobs purge", "live jobs"},
		{Ask, "docker exec -e APP_ENV=prod web jobs purge", "live jobs"},
		{Silent, "APP_ENV=prod jobs list; jobs purge; APP_ENV=prod FORCE=1 jobs purge; APP_ENV=prod docker exec web jobs purge", ""},
		{Deny, "echo 'grant all on t to bob' | dbtool", "by review"},
		{Silent, `dbtool -q "grant select on t to reader; select 'grant x'"`, ""},
		{Silent, "docker volume rm data", ""},
		{Ask, "docker volume rm data; dropdb shop", "database-drop"},
		{Silent, "echo npm publish; npm publisher; terraform plan", ""},
	} {
		w.expect(e)
	}
}

func TestFile(t *testing.T) {
	w := newWorld(t, "marked")
	for name, want := range map[string][2]Decision{
		"lib/a.txt": {}, ".env.example": {}, "lib/.env": {}, ".env": {Deny, Deny}, "vars": {Deny, Deny}, "config/prod.yml": {Deny, Deny},
		"migrations/001.sql": {Silent, Deny}, "db/002.sql": {Silent, Deny},
		".squiggle.toml": {Silent, Ask}, ".claude/settings.local.json": {Silent, Ask}, "../home/.codex/config.toml": {Silent, Ask},
	} {
		path := filepath.Join(w.Root, name)
		if !testenv.HasLinks() && linkName.MatchString(name) {
			continue
		}
		if got := [2]Decision{File(w.Scope, path, false).Decision, File(w.Scope, path, true).Decision}; got != want {
			t.Errorf("%s: got %q to read and write, want %q", name, got, want)
		}
	}
}

// spy writes a program that leaves a mark, and returns both paths.
func spy(t *testing.T, name string) (program, mark string) {
	dir := t.TempDir()
	program, mark = filepath.Join(dir, name), filepath.Join(dir, "called")
	testenv.Script(t, program, ": > '"+mark+"'; exit 2")
	return program, mark
}

var harmless = []string{
	"go test ./... 2>&1 | tail -20", "git status && git diff && git log --oneline -5", "git add -A && git commit -m 'rm -rf x' && git push",
	"git fetch -f origin main '+refs/heads/*:refs/remotes/origin/*'", "git fetch origin main:topic", "git archive HEAD | tar x -C /tmp/out", "git diff | tee x.patch",
	"git checkout -b new", "git checkout topic", "git stash", "gofmt -l $(git ls-files '*.go')", "find . -name '*.go' | xargs wc -l",
	"grep -rn TODO .", "npm test > /tmp/test.out", "echo x > new.txt; echo y >> lib/a.txt", "rm -rf node_modules missing", "mv lib/a.txt lib/c.txt",
	"cat > lib/a.txt <<END\ntext\nEND", `d=$(mktemp -d); cp -r lib "$d"; rm -rf "$d"`, `cd "$(git rev-parse --show-toplevel)" && ls`,
}

func TestHarmlessCommandsCallNoGit(t *testing.T) {
	w := newWorld(t, "dirty")
	git, mark := spy(t, "git")
	t.Setenv("PATH", filepath.Dir(git))
	for _, command := range harmless {
		if w.expect(example{Silent, command, ""}); fspath.Exists(mark) {
			t.Fatalf("%s called git", command)
		}
	}
	if w.expect(example{Ask, "git reset --hard", "git config: exit status 2"}); !fspath.Exists(mark) {
		t.Error("the stand-in for git was never called")
	}
}

// Submodules are detached as a rule, and some projects have hundreds.
func TestIdleDetachedHeadsAreNotLookedUp(t *testing.T) {
	w := newWorld(t, "nested")
	w.git("checkout", "-q", "--detach")
	w.git("-C", "ext/tidy", "checkout", "-q", "--detach")
	trace := filepath.Join(t.TempDir(), "trace")
	git := filepath.Join(t.TempDir(), "git")
	testenv.Script(t, git, `echo "$*" >> '`+trace+`'; exec '`+testenv.Tool(t, "git")+`' "$@"`)
	t.Setenv("PATH", filepath.Dir(git))
	w.expect(example{Silent, "git -C ext/tidy checkout main; git submodule update --init", ""})
	if calls, _ := os.ReadFile(trace); strings.Count(string(calls), "\n") != 1 {
		t.Errorf("want only the submodules listed, got\n%s", calls)
	}
}

func TestNoConfiguredProgramRuns(t *testing.T) {
	w := newWorld(t, "history")
	program, mark := spy(t, "program")
	w.write(".git/info/attributes", "* filter=spy diff=spy\n", "lib/same.txt", "SAME\n")
	for _, key := range strings.Fields("core.fsmonitor core.pager filter.spy.clean diff.spy.textconv diff.external") {
		w.git("config", key, program)
	}
	w.git("config", "filter.spy.required", "true")
	w.expect(example{Ask, "git reset --hard; git stash clear; git branch -D unmerged", "lib/same.txt"})
	if fspath.Exists(mark) {
		t.Fatal("the guard ran it")
	}
	if w.git("-c", "filter.spy.required=false", "status"); !fspath.Exists(mark) {
		t.Error("git itself does not run it")
	}
}

func BenchmarkCommand(b *testing.B) {
	w := newWorld(b, "dirty")
	for _, c := range [][2]string{{"harmless", harmless[0]}, {"search", "grep -rn TODO ."}, {"lookup", "git reset --hard"}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				Command(b.Context(), w.Scope, shell.Read(c[1]))
			}
		})
	}
	b.Run("git status", func(b *testing.B) {
		for b.Loop() {
			w.git("status", "--porcelain")
		}
	})
}

// git's own dry run says which of the dirty world's two untracked files a clean takes.
func TestCleanAgreesWithGit(t *testing.T) {
	w := newWorld(t, "dirty")
	for _, args := range []string{"", "-d", "-x", "-X", "-dX", "drafts", "-d lib", "-d -e *.md", "-d -e /lib", "-d *.txt", "-d :!lib", ":/lib"} {
		for _, dir := range []string{".", "lib"} {
			w.Cwd = filepath.Join(w.Root, dir)
			listed := testenv.Git(t, w.Cwd, append([]string{"clean", "-n"}, strings.Fields(args)...)...)
			reason := verdict(t.Context(), w.Scope, shell.Read("git clean -f "+strings.ReplaceAll(args, "*", `\*`))).Reason.Plain()
			for _, name := range []string{"notes.txt", "drafts/"} {
				if strings.Contains(listed, name) != strings.Contains(reason, name) {
					t.Errorf("in %s, git clean %s: git says\n%sbut the guard %q", dir, args, listed, reason)
				}
			}
		}
	}
}
