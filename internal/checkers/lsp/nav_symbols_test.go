package lsp

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/testenv"
	"squiggle/internal/tools/symbol"
	"squiggle/lint"
)

// TestSymbols runs testdata/symbols/LANGUAGE.txtar with the real servers. An archive is a project, and then questions:
//
//	-- ? find NAME [PATH] --        lines that the answer must hold, or after "!" must not
//	-- ? refuse NAME NEW [PATH] --  the same for a rename that has to be refused
//	-- ? rename NAME NEW [PATH] --  all the lines that change, as they become; after "~", lines of the summary
//	-- ? outline PATH --            the whole outline
func TestSymbols(t *testing.T) {
	t.Parallel()
	rust := row{name: "rust-analyzer", language: "rust-analyzer", tools: []string{"rust-analyzer", "cargo", "rustc"}}
	for _, r := range append(slices.Clip(rows), rust) {
		if r.builds != "" || r.name == "basedpyright" || r.name == "typescript6" && os.Getenv("SQUIGGLE_LONG") == "" {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(filepath.Join("testdata", "symbols", r.language+".txtar"))
			if err != nil {
				t.Fatal(err)
			}
			first := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "? ") })
			s := r.open(t, archive.Files[:first])
			for _, f := range archive.Files[first:] {
				s.question(strings.Fields(f.Name)[1:], string(f.Data))
			}
		})
	}
}

func (s *session) scope() symbol.Scope {
	return symbol.Scope{Tree: s.present.Load(), Source: s.checker.(lint.Navigator)}
}

func (s *session) question(words []string, want string) {
	ctx, args := s.t.Context(), append(slices.Clone(words[1:]), "")
	var exact, answer string
	var wantExact, wantAnswer []string
	switch words[0] {
	case "find":
		text, err := symbol.Find(ctx, s.scope(), args[0], args[1], true)
		answer = fmt.Sprint(text, err)
	case "outline":
		list, err := s.checker.(lint.Outliner).Outline(ctx, s.present.Load(), args[0])
		for _, d := range list {
			exact += fmt.Sprintf("%d-%d %s: %s\n", d.First, d.Last, strings.TrimPrefix(d.Owner+"."+d.Name, "."), d.Summary)
		}
		answer = fmt.Sprint(err)
	default:
		if r, err := symbol.Rename(ctx, s.scope(), args[0], args[2], args[1]); err != nil {
			answer = err.Error()
		} else {
			exact, answer = s.changedLines(r.Files), r.Summary
		}
	}
	for line := range strings.Lines(want) {
		if rest, ok := strings.CutPrefix(line, "~"); ok || words[0] == "find" || words[0] == "refuse" {
			wantAnswer = append(wantAnswer, strings.TrimSpace(rest))
		} else {
			wantExact = append(wantExact, line)
		}
	}
	wrong := slices.DeleteFunc(wantAnswer, func(line string) bool {
		line, absent := strings.CutPrefix(line, "!")
		return strings.Contains(answer, line) != absent
	})
	if exact != strings.Join(wantExact, "") || len(wrong) > 0 {
		s.t.Errorf("%s: wrong about %q; got:\n%s%s", strings.Join(words, " "), wrong, exact, answer)
	}
}

func (s *session) changedLines(files map[string][]byte) (text string) {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		old, _ := s.present.Load().Read(file)
		before, after := strings.Split(string(old), "\n"), strings.Split(string(files[file]), "\n")
		if len(before) != len(after) {
			s.t.Fatalf("%s has another number of lines:\n%s", file, files[file])
		}
		for i, line := range after {
			if line != before[i] {
				text += file + ": " + strings.NewReplacer("\uFEFF", "$BOM", "\r", "$CR").Replace(strings.TrimLeft(line, " ")) + "\n"
			}
		}
	}
	return text
}

func TestANameThatIsOnlyUsedStartsNoServer(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{"a.py": "# Lookup is Go's\nimport x\nprint(x.Lookup('Lookup'))\n\ndef Get(): ...\n", "testdata/b.py": "class Lookup: ...\n"}), onlyTools(t)).speak("python")
	for name, wantGaps := range map[string]int{"Lookup": 0, "store.Get": 0, "Get": 1} {
		// With no server installed, any attempt to start one leaves a gap.
		if found, gaps, err := s.scope().Source.Symbols(t.Context(), s.present.Load(), name, ""); len(found) > 0 || len(gaps) != wantGaps || err != nil {
			t.Errorf("%s: got %v, %v, %v; want %d gaps", name, found, gaps, err, wantGaps)
		}
	}
}

func TestSymbolsThroughAServerFromTheSettings(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{"a.py": "def one() -> int:\n    return 1\n\ntwo = 2\n", "b.py": "from a import one, two\nprint(one(), two)\n"}), onlyTools(t, "ty"))
	s.declare(declared.Server{Language: "python", Tool: declared.Tool{Name: "mine", Paths: []string{"*.py"}, Command: []string{"ty", "server"}}})
	s.question([]string{"find", "one"}, "a.py:1:5: function a.one\nb.py:2:7")
	s.question([]string{"rename", "one", "uno"}, "a.py: def uno() -> int:\nb.py: from a import uno, two\nb.py: print(uno(), two)\n")
	s.question([]string{"refuse", "one", "print"}, "b.py:2:1")
}
