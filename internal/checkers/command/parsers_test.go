package command

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

func TestGNU(t *testing.T) {
	for line, want := range map[string]string{
		"a.c:3: text: more":                    "a.c 3 0 text: more",
		"a b.c:3:4: error: text\r":             "a b.c 3 4 text",
		"a.c:3.4-5.6: text":                    "a.c 3 4 text",
		`C:\a.c:3:4:text`:                      `C:\a.c 3 4 text`,
		"\x1b[1ma.c\x1b[0m:3:4: Warning: text": "a.c 3 4 text",
		"sh: 3: lint: not found":               "",
	} {
		r, _ := parseGNU(output{stderr: []byte(line)})
		var got string
		for _, f := range r.findings {
			got += fmt.Sprint(f.Path, " ", f.Line, f.Col, " ", oneLine(f.Message))
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

const sarifSample = `{"runs": [{"originalUriBaseIds": {"SRC": {"uri": "file:///src/"}}, "artifacts": [{"location": {"uri": "a.x"}}], "results": [
	{"locations": [{"physicalLocation": {"artifactLocation": {"uri": "a%20b.x", "uriBaseId": "SRC"}}}]},
	{"locations": [{"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 1, "startColumn": 3}}}], "suppressions": [{}]},
	{"message": {"text": "nowhere"}}]}]}`

func TestSARIF(t *testing.T) {
	r, err := parseSARIF(output{stderr: []byte(sarifSample)})
	if f := r.findings; err != nil || len(f) != 2 || f[0].Path != "/src/a b.x" || f[0].isNote || f[1].Path != "a.x" || !f[1].isNote {
		t.Errorf("got %+v, %v", f, err)
	}
	for _, text := range []string{sarifSample[:100], "{}", "usage: lint", `{"runs": [{"invocations": [{"executionSuccessful": false}]}]}`} {
		if _, err := parseSARIF(output{stdout: []byte(text)}); err == nil {
			t.Errorf("%q passes for a clean result", text)
		}
	}
}

// FuzzParsers gives any output to every parser. What comes of it must be fit to show.
func FuzzParsers(f *testing.F) {
	for _, seed := range []string{
		sarifSample,
		"a.x:1:2: error: text  [code]\n",
		"::error title=lint/a/b,file=a.x,line=1,endLine=1,col=3,endColumn=4::a%0Ab\n",
		`[{"code": "F1", "filename": "a.x", "location": {"row": 1, "column": 3}, "filePath": "a.x", "messages": [{"ruleId": "r", "line": 9}]}]`,
		`{"diagnostics": [{"code": "c", "filename": "a.x", "labels": [{}]}], "comments": [{"file": "a.x", "code": 1, "line": -1}]}`,
		`{"code": "SA1", "location": {"file": "a.x"}, "Issues": [{"Text": "a\nb", "Pos": {"Filename": "a.x"}}]}`,
		`{"message": {"level": "error", "spans": [{"is_primary": true, "expansion": {"span": {"file_name": "a.x"}}}]}, "filenames": ["build-script-"], "target": {"src_path": "a.x"}}`,
	} {
		f.Add([]byte(seed), 1)
	}
	ws, err := workspace.Open(testenv.Project(f, files{"a.x": "\ufeffé😀 text\r\n"}), workspace.Options{Sweep: true})
	if err != nil {
		f.Fatal(err)
	}
	defer ws.Close()
	tree, _ := ws.Sync()
	j := &job{checker: &checker{tool: &cargo}, tree: tree, dir: ".", root: tree.Root()}
	rust := func(out output) (r report, _ error) {
		b := parseCargo(out.stdout)
		b.cover(j, j.root, &r)
		r.findings = b.findings(j.resolve)
		return r, nil
	}
	parsers := []parser{parseGNU, parseSARIF, parseRuff, parseMypy, parseBiome, parseOxlint, parseShellcheck, parseStaticcheck, parseGolangci, rust}

	f.Fuzz(func(t *testing.T, text []byte, status int) {
		out := output{stdout: text, status: status}
		texts := []string{j.failure(out).Error()}
		for _, parse := range parsers {
			raw, _ := parse(out)
			for _, d := range j.normalize(raw).findings {
				if texts = append(texts, d.Message, d.Help, d.Code); d.Path != "a.x" || d.Line < 1 || d.Col < 1 || d.Kind == lint.Kind("") {
					t.Errorf("%+v", d)
				}
			}
		}
		for _, text := range texts {
			if strings.ContainsAny(text, "\r\n\x1b") || !utf8.ValidString(text) || len(text) > 2*maxMessage {
				t.Errorf("%q", text)
			}
		}
	})
}
