package guard

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/shell"
)

var windowsShells = []shell.Dialect{shell.PowerShell, shell.Cmd}

func TestWindowsShells(t *testing.T) {
	w := newWorld(t, "dirty")
	for _, w.dialect = range windowsShells {
		for _, e := range examples(t, string(w.dialect)) {
			w.expect(e)
		}
	}
}

func TestAVerdictQuotesWhatWasWritten(t *testing.T) {
	w := newWorld(t, "dirty")
	for text, want := range map[string]string{
		"if ($x) {\r\n  gci lib | ri\r\n}": "`gci lib | ri` would delete",
		`cmd /c "echo x & del /q lib"`:     "`del /q lib` would delete",
	} {
		if got := verdict(t.Context(), w.Scope, shell.ReadIn(shell.PowerShell, text)).Reason.Plain(); !strings.HasPrefix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestPathRulesAndTeamRulesInPowerShell(t *testing.T) {
	w := newWorld(t, "marked")
	w.dialect, w.Rules = shell.PowerShell, []Rule{
		{Match: []string{"Remove-Item * docs *"}, Decision: Deny, Reason: "by its full name"},
		{Match: []string{"Stop-Service *"}, Decision: Deny, Reason: "any cmdlet"},
	}
	for _, e := range []example{
		{Deny, `Add-Content migrations\001.sql x`, "protected"},
		{Deny, `gci -r *.gen.go | rm`, "protected"},
		{Deny, `cmd /c ren migrations old`, "protected"},
		{Deny, `gc config\prod.yml`, "secret"},
		{Ask, `'x' >> .\.squiggle.toml`, "decides what squiggle checks"},
		{Deny, `del -r docs`, "by its full name"},
		{Deny, `Stop-Service db`, "any cmdlet"},
		{Silent, `gc migrations\001.sql`, ""},
	} {
		w.expect(e)
	}
}

func TestWhatUndoKeepsIsTheSameInEveryShell(t *testing.T) {
	w := newWorld(t, "dirty")
	w.InGit = func(string) bool { return false }
	for _, same := range [][3]string{
		{"rm tools/mine.py", `gci tools *.py | ri`, `del tools\*.py`},
		{"echo x > src/mine.txt", `Set-Content src\mine.txt x`, `echo x> src\mine.txt`},
		{"echo x >> lib/a.txt", `Add-Content lib\a.txt x`, `echo x>> lib\a.txt`},
	} {
		want := verdict(t.Context(), w.Scope, shell.Read(same[0])).AtRisk
		for i, dialect := range windowsShells {
			if got := verdict(t.Context(), w.Scope, shell.ReadIn(dialect, same[i+1])).AtRisk; len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s keeps %v, and %s keeps %v", same[i+1], got, same[0], want)
			}
		}
	}
}

func TestLimitsInPowerShellAndCmd(t *testing.T) {
	w := newWorld(t, "dirty")
	for _, w.dialect = range windowsShells {
		w.expect(example{Ask, strings.Repeat("(", 200_000), "it nests"})
		w.expect(example{Ask, strings.Repeat("cmd /c ", 100), "it nests"})
	}
}

// Parts of examples, cut and joined at any byte, neither crash nor hang the reading.
func TestSplicedWindowsExamples(t *testing.T) {
	w, random := newWorld(t, "marked"), rand.New(rand.NewPCG(1, 2))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, dialect := range windowsShells {
		all := examples(t, string(dialect))
		for i := range 2000 {
			a, b := all[random.IntN(len(all))].command, all[random.IntN(len(all))].command
			line := shell.ReadIn(dialect, a[:random.IntN(len(a)+1)]+b[random.IntN(len(b)+1):])
			line.Forms()
			line.Texts()
			line.ReadOnly()
			verdict(map[bool]context.Context{true: t.Context(), false: ended}[i%50 == 0], w.Scope, line)
		}
	}
}
