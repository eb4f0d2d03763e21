package guard

import (
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"squiggle/internal/shell"
)

// These call verdict with no deadline, so it is a limit that ends each of them.
func TestLimits(t *testing.T) {
	w := newWorld(t, "dirty")
	nested := func(open, shut string, n int) string { return strings.Repeat(open, n) + "ls" + strings.Repeat(shut, n) }
	for command, want := range map[string]error{
		nested("echo $(", ")", shell.MaxDepth-2):                    nil,
		nested("echo $(", ")", shell.MaxDepth):                      shell.ErrDepth,
		nested("( ", " )", 200_000):                                 shell.ErrDepth,
		nested("echo ${a:-", "}", 50_000):                           shell.ErrDepth,
		nested("sudo ", "", 100):                                    shell.ErrDepth,
		nested("eval ", "", 100):                                    shell.ErrDepth,
		"f() { f | f & }; f":                                        shell.ErrDepth,
		"git -c alias.x=x -c alias.y=x x":                           nil,
		nested("true && ", "", 20_000):                              nil,
		strings.Repeat("x", shell.MaxSize+1):                        shell.ErrSize,
		"a=xx; " + strings.Repeat("a=$a$a; ", 60):                   nil,
		"a=xx; " + strings.Repeat("a=${a//x/$a}; ", 60):             nil,
		"printf %999999999d 1; echo {1..999999999}":                 nil,
		nested("for i in {1..99}; do ", "; done", 6):                shell.ErrWork,
		"cat > x <<'E'\n" + strings.Repeat("rm -rf /\n", 1e5) + "E": nil,
	} {
		wanted := Verdict{}
		if want != nil {
			wanted = summary(unjudged(want))
		}
		if got := verdict(t.Context(), w.Scope, shell.Read(command)).Verdict; !reflect.DeepEqual(got, wanted) {
			t.Errorf("%.60s: got %q, want %q", command, got, wanted)
		}
	}
}

func TestALookupThatHangs(t *testing.T) {
	w := newWorld(t, "dirty")
	w.Own = func(string) bool { <-t.Context().Done(); return true }
	if got := Command(t.Context(), w.Scope, shell.Read("rm lib/notes.txt")).Verdict; !reflect.DeepEqual(got, summary(unjudged(context.DeadlineExceeded))) {
		t.Errorf("got %q", got)
	}
}

// Whatever the text, its statements come to an end, and none is empty.
func FuzzStatements(f *testing.F) {
	for _, text := range []string{"select 'a''b'; -- c", "/*", "with a as () ) (b", "alter table t drop a,,", "E'\\", "$a$ b", "\\c x;;GO", "copy t from stdin;\n\xff\n\\.", "a\u00a0$"} {
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, escapes bool) {
		for _, words := range splitStatements(text, escapes) {
			if len(words) == 0 || slices.Contains(words, "") || slices.ContainsFunc(clauses(words), func(c []string) bool { return len(c) == 0 }) {
				t.Errorf("%q gave %q", text, words)
			}
		}
	})
}

func FuzzCommand(f *testing.F) {
	w := newWorld(f, "marked")
	for name := range worlds {
		for i, e := range examples(f, name) {
			if i%4 == 0 {
				f.Add(e.command)
			}
		}
	}
	f.Fuzz(func(t *testing.T, command string) { survives(t, w.Scope, command) })
}

// survives calls verdict, which unlike Command hides no panic and is not left behind if it hangs.
func survives(t *testing.T, s Scope, command string) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	line := shell.Read(command)
	v := verdict(ctx, s, line).Verdict
	if (v.Decision == Silent) == strings.Contains(v.Reason.Plain(), "\nhelp: ") || len(v.Reason.Plain()) > 2000 || !utf8.ValidString(v.Reason.Plain()) {
		t.Errorf("%q: bad verdict: %q", command, v)
	}
	line.Forms()
	line.Texts()
}

// Changing whole words reaches each program's odd arguments sooner than changing bytes.
func TestExamplesWithOtherWords(t *testing.T) {
	w, random := newWorld(t, "marked"), rand.New(rand.NewPCG(1, 2))
	var all []string
	for _, name := range slices.Sorted(maps.Keys(worlds)) {
		for _, e := range examples(t, name) {
			all = append(all, e.command)
		}
	}
	for _, e := range examples(t, "rules") {
		all = append(all, e.command)
	}
	pick := func() []string { return strings.Split(all[random.IntN(len(all))], " ") }
	odd := []string{"", "''", "$X", "--", "-", "$X/", "lib/$X", "{}", "'['", ":", "$'\\0'", "$'\\xff'", "'" + strings.Repeat("a", 3000) + "'"}
	rounds := 500
	if os.Getenv("SQUIGGLE_LONG") != "" {
		rounds = 10_000
	}
	for range rounds {
		line, others := pick(), append(pick(), odd...)
		for range 1 + random.IntN(3) {
			line[random.IntN(len(line))] = others[random.IntN(len(others))]
		}
		survives(t, w.Scope, strings.Join(line, " "))
	}
}

// A disk that is slow must not make a find end in a question.
func TestAFindLeavesTimeToSpare(t *testing.T) {
	w := newWorld(t, "marked")
	const command = "find . -type f -exec cat {} +"
	w.expect(example{Deny, command, "secret"})
	if v := verdict(lateContext{t.Context()}, w.Scope, shell.Read(command)).Verdict; v.Decision != Silent {
		t.Errorf("%s went on with little time left: %s", command, v.Reason.Plain())
	}
}

// A lateContext always has a second left.
type lateContext struct{ context.Context }

func (lateContext) Deadline() (time.Time, bool) { return time.Now().Add(time.Second), true }
