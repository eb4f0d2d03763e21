package guide

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squiggle/internal/shell"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func source(triggers string) string { return "---\ndescription: a\n" + triggers + "\n---\n" }

func lines(commands ...string) (list []*shell.Line) {
	for _, command := range commands {
		list = append(list, shell.Read(command))
	}
	return list
}

func nothingHidden(*workspace.File) bool { return false }

func libraryOf(t *testing.T, files map[string]string) (*Library, *workspace.Snapshot) {
	w, err := workspace.Open(testenv.Project(t, files), workspace.Options{Sweep: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	now, _ := w.Sync()
	return Open(now), now
}

func fired(l *Library, o Activity) (paths []string) {
	for _, g := range l.Match(o, math.MaxInt, func(*Guide) bool { return true }) {
		paths = append(paths, strings.TrimSuffix(strings.TrimPrefix(g.Path, Folder+"/"), ".md"))
	}
	return paths
}

func TestTriggers(t *testing.T) {
	for _, c := range []struct{ name, trigger, fires, quiet string }{
		{at, "paths: store/**", "store/a.go; store/x/y; store", "stores/a.go; x/store/a.go"},
		{at, "paths: '*.{sql,ddl}'", "a.sql; x/y/b.ddl", "a.sqlx; sql"},
		{at, "paths: [./api/, /go.mod, Makefile]", "api/v1/a; go.mod; x/Makefile", "x/api/a; x/go.mod; api.go"},
		{at, `paths: store\*.go`, "store/a.go", "store/x/a.go"},
		{at, "paths: ['**/*.go', '!*_test.go']", "a.go; x/b.go", "x/b_test.go"},
		{at, `paths: app/\[id\]/**`, "app/[id]/page.ts", "app/i/page.ts"},
		{"app/[id]/SKILL.md", "", "app/[id]/page.ts", "app/i/page.ts"},
		{"api/.claude/skills/x/SKILL.md", "paths: ['*.sql', api/v1/**, gen/**]", "api/x/a.sql; api/v1/a; api/gen/a", "a.sql; gen/a; api/a.go"},
		{"docs/SKILL.md", "paths: store/**", "store/a; docs/store/a", "docs/a"},
		{at, "commands: git push --force", "git push origin main --force; cd x && A=1 sudo /bin/git -C . 'push' --force=1 | cat; bash -lc 'git push --force'; x=$(git push --force); git push --force (",
			"git push; echo git push --force; git commit -m 'git push --force'; git push --force-with-lease; legit push --force; cat <<E\ngit push --force\nE"},
		{at, "commands: [git push, npm test, cargo test]", "git -C x push; npm run test; cargo +nightly test", "git stash push; npm install test; cargo help test"},
		{at, "commands: ['npm run test:*', make migrate-*, ./scripts/deploy, pytest]", "npm run test; npm run test:unit; make migrate-up; scripts/deploy prod; uv run pytest; python -m pytest", "make migrate; deploy; cat scripts/deploy; uv add pytest; poetry remove pytest"},
		{at, "commands: [unset CI, terraform apply]", "unset CI; t=terraform && $t apply; find . -execdir terraform apply +", "sudo echo terraform apply"},
		{at, "keywords: [price, C++, dead  letter, migrat*, 価格]", "The PRICE?; all prices; unit_price; in c++; a dead\nletter; migrating; 商品の価格を", "priceless; caprice; dead; immigration"},
		{at, "errors: ['undefined: Cents', 'cannot use * as int', 'no.*table']", "a.go:1: UNDEFINED:  Cents\nmore; \x1b[1;31mundefined\x1b[0m: Cents; cannot use x (float) as int64; no such table", "undefined: Euros; cannot use x\nas int"},
	} {
		l, _ := libraryOf(t, map[string]string{c.name: source(c.trigger)})
		l.Load(t.Context(), nothingHidden)
		for texts, want := range map[string]int{c.fires: 1, c.quiet: 0} {
			for text := range strings.SplitSeq(texts, "; ") {
				if got := fired(l, Activity{[]string{text}, lines(text), []string{text}, []string{text}, nil}); len(got) != want {
					t.Errorf("%s with %q: %q fires %q", c.name, c.trigger, text, got)
				}
			}
		}
	}
}

func TestMostSpecificFirst(t *testing.T) {
	triggers := []string{"errors: oops", "commands: go test", "commands: go", "paths: store/db/a.go", "paths: store/db/**", "paths: store/**/*.go", "paths: store/**", "paths: '*.go'", "paths: '**'"}
	files, want := map[string]string{}, []string{}
	for i, trigger := range triggers {
		want = append(want, fmt.Sprint(9-i))
		files[Folder+"/"+want[i]+".md"] = source(trigger)
	}
	l, _ := libraryOf(t, files)
	l.Load(t.Context(), nothingHidden)
	if got := fired(l, Activity{Paths: []string{"store/db/a.go"}, Commands: lines("go test"), Errors: []string{"oops"}}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// After any changes, the index finds just what trying every pattern would.
func TestTheIndexMissesNothing(t *testing.T) {
	name, globPart := `[ab]{1,2}(\.c)?`, `([ab]{1,2}|\*\*|\*|a\*|\?b|\[ab\]|\*\.c|\{a,bb\})`
	glob, phrase := rapid.StringMatching(globPart+`(/`+globPart+`){0,2}`), rapid.StringMatching(`(\./)?[ab]{1,2}\*?( \*?[ab]{1,2}){0,2}`)
	paths, texts := rapid.SliceOfN(rapid.StringMatching(name+`(/`+name+`){0,2}`), 0, 2), rapid.SliceOfN(rapid.StringMatching(`[ab]{1,3}([ /][ab]{1,3}){0,4}`), 0, 2)
	empty, now := libraryOf(t, nil)
	if !empty.Empty() {
		t.Fatal("a library of no files is not empty")
	}
	rapid.Check(t, func(rt *rapid.T) {
		l := Open(now)
		for range 30 {
			name, kind := fmt.Sprintf("%s/%d.md", Folder, rapid.IntRange(0, 9).Draw(rt, "file")), Kind(rapid.IntRange(0, int(kinds)).Draw(rt, "kind"))
			var f *workspace.File
			if entry := map[bool]*rapid.Generator[string]{true: glob, false: phrase}[kind == Paths]; kind < kinds {
				f = workspace.NewFile(name, []byte(source(fmt.Sprintf("%s: [%q, %q]", kind, entry.Draw(rt, "one"), entry.Draw(rt, "two")))))
			}
			l.Update(name, f)
			l.Load(t.Context(), nothingHidden)
			o, want := Activity{paths.Draw(rt, "paths"), lines(texts.Draw(rt, "commands")...), texts.Draw(rt, "prompts"), texts.Draw(rt, "errors"), nil}, map[string]bool{}
			for _, g := range l.guides {
				for _, s := range o.subjects() {
					if slices.ContainsFunc(g.patterns, func(p pattern) bool { return p.kind == s.kind && p.matches(s) }) {
						want[strings.TrimSuffix(filepath.Base(g.Path), ".md")] = true
					}
				}
			}
			if got := slices.Sorted(slices.Values(fired(l, o))); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
				rt.Fatalf("%v fires %q, want %v", o, got, want)
			}
		}
	})
}

func TestPatternsThatShareAFolderAreNotTriedTogether(t *testing.T) {
	x := index{entries: map[pattern]*entry{}}
	for i := range 1000 {
		g, _ := Parse(fmt.Sprintf("%s/%04d.md", Folder, i), []byte(source(fmt.Sprintf("paths: services/billing/**/f%d.go", i))))
		x.add(g)
	}
	tried := 0
	for n := range x.pieces[Paths].within("services/billing/x/f500.go") {
		tried += len(n.entries)
	}
	if tried != 2 {
		t.Errorf("%d patterns are tried", tried)
	}
}

// The caller's test reads files, so other agents must not wait for it.
func TestTheLibraryIsNotLockedWhileAGuideIsJudged(t *testing.T) {
	l, _ := libraryOf(t, map[string]string{at: source("paths: '**'")})
	l.Load(t.Context(), nothingHidden)
	unlocked := func(*Guide) bool {
		free := l.mu.TryLock()
		if free {
			l.mu.Unlock()
		}
		return free
	}
	if len(l.Match(Activity{Paths: []string{"x"}}, 1, unlocked)) != 1 {
		t.Error("the lock is held")
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	all := source("paths: '**'")
	l, _ := libraryOf(t, map[string]string{
		Folder + "/a.md": all, Folder + "/deep/b.md": all, Folder + "/secret.md": all, Folder + "/c.txt": all,
		Folder + "/big.md": all + strings.Repeat("x", maxSize), "vendor/x/SKILL.md": all, "node_modules/x/SKILL.md": all, "a.md": all,
	})
	everything := Activity{Paths: []string{"x", "vendor/x/y", "node_modules/x/y"}}
	l.Load(t.Context(), func(f *workspace.File) bool { return strings.Contains(f.Path, "secret") })
	if got := fired(l, everything); !slices.Equal(got, []string{"a", "deep/b"}) || l.Broken(Folder+"/big.md") == nil {
		t.Errorf("got %q", got)
	}
	l.Reconsider()
	if l.Load(t.Context(), nothingHidden); !slices.Contains(fired(l, everything), "secret") || l.Unread() != 0 {
		t.Error("a guide that is hidden no more does not fire")
	}
}

func TestWarnings(t *testing.T) {
	l, now := libraryOf(t, map[string]string{"store/a.go": "", at: source("paths: [store/**, shop/**, '!x']\nerrors: ['code \\d+', 'f(x) [y]']\npahts: a")})
	l.Load(t.Context(), nothingHidden)
	want := "[" + at + ":5: pahts is no key of a guide, and does nothing " + at + ":3: shop/** matches no file " + at + `:4: code \d+ looks like a regular expression, and is taken as text]`
	if got := fmt.Sprint(l.Warnings(now)); got != want {
		t.Errorf("got %s", got)
	}
}

func TestReads(t *testing.T) {
	paths := Reads(shell.Read(`bash -lc "cd api && sed -n 1p a.go"; cat 'b c.go' "$X" | head -3`), "top")
	if want := filepath.FromSlash("top/api/1p,top/api/a.go,top/b c.go"); strings.Join(paths, ",") != want {
		t.Errorf("got %q", paths)
	}
	if paths = Reads(shell.Read("git add a.go"), "top"); len(paths) > 0 {
		t.Errorf("got %q", paths)
	}
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
