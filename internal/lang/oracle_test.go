package lang_test

import (
	"encoding/json"
	"go/scanner"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"squiggle/internal/testenv"
)

// agree compares the lexer's comments and strings in real files with those that a language's own tools find.
func agree(t *testing.T, want map[string][]string) {
	total := 0
	for file, expected := range want {
		raw, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range literals(file, string(raw)) {
			got = append(got, string(raw[s[0]:s[1]]))
		}
		if !slices.Equal(got, expected) {
			i := 0
			for i < min(len(got), len(expected)) && got[i] == expected[i] {
				i++
			}
			t.Errorf("%s: got %.100q, want %.100q", file, got[i:min(i+1, len(got))], expected[i:min(i+1, len(expected))])
		}
		total += len(expected)
	}
	t.Logf("%d comments and strings in %d files", total, len(want))
	if total < 1000 {
		t.Error("too few to compare")
	}
}

// ask runs a script that prints the comments and strings of files as JSON.
func ask(t *testing.T, program string, args ...string) (want map[string][]string) {
	cmd := exec.Command(testenv.Tool(t, program), args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func TestAgreesWithGoScanner(t *testing.T) {
	root, err := testenv.Go(".", "env", "GOROOT")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(root, "src", "*", "*.go"))
	want := map[string][]string{}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(file, -1, len(text)), text, nil, scanner.ScanComments)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if kind == token.COMMENT || kind == token.STRING || kind == token.CHAR {
				want[file] = append(want[file], literal)
			}
		}
	}
	agree(t, want)
}

// To the lexer a prefix is a word, and an f-string ends at its next quote, so files that nest quotes in one are left out.
const pythonOracle = `
import glob, io, json, os, re, tokenize
found = {}
for name in glob.glob(os.path.dirname(os.__file__) + "/*.py"):
    lines = open(name, encoding="utf-8", newline="").readlines()
    texts, starts, nested = [], [], False
    for t in tokenize.generate_tokens(io.StringIO("".join(lines)).readline):
        kind = tokenize.tok_name[t.type]
        if kind.endswith("STRING_START"):
            starts.append(t.start)
        elif kind.endswith("STRING_END"):
            (row, col), (last, end) = starts.pop(), t.end
            if not starts:
                text = ("".join(lines[row-1:last-1]) + lines[last-1][:end])[col:].lstrip("rRfFtT")
                nested = nested or t.string in re.sub(r"\\.", "", text)[len(t.string):-len(t.string)] or len(t.string) == 1 and last > row
                texts.append(text)
        elif kind in ("STRING", "COMMENT") and not starts:
            texts.append(t.string.lstrip("rRbBuUfF"))
    if not nested:
        found[name] = texts
print(json.dumps(found))
`

func TestAgreesWithPythonTokenize(t *testing.T) { agree(t, ask(t, "python3", "-c", pythonOracle)) }

// TypeScript's scanner cannot tell a regular expression from a division alone, so this asks its parser.
const scriptOracle = `
const [, typescript, ...files] = process.argv, ts = require(typescript), found = {}
for (const name of files) {
  const text = require("fs").readFileSync(name, "utf8"), texts = found[name] = []
  const file = ts.createSourceFile(name, text, {languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone}, true)
  const visit = node => {
    const literal = ts.isStringLiteral(node) || ts.isTemplateLiteral(node) || ts.isTemplateLiteralTypeNode(node) || ts.isRegularExpressionLiteral(node)
    if (!literal && !ts.isToken(node)) return node.getChildren().forEach(visit)
    const trivia = ts.createScanner(ts.ScriptTarget.Latest, false, 0, text.slice(node.pos, node.getStart()))
    while (trivia.scan() != ts.SyntaxKind.EndOfFileToken) if (trivia.getTokenText().trim()) texts.push(trivia.getTokenText())
    if (literal) texts.push(node.getText().replace(/\/[a-z]+$/, "/"))
  }
  visit(file)
}
console.log(JSON.stringify(found))
`

func TestAgreesWithTypeScript(t *testing.T) {
	typescript := testenv.Installed(t, "typescript5/node_modules/typescript")
	rules, _ := filepath.Glob(filepath.Join(testenv.Installed(t, "npm/node_modules/eslint"), "lib", "*", "*.js"))
	types, _ := filepath.Glob(filepath.Join(typescript, "lib", "lib.es*.d.ts"))
	agree(t, ask(t, "node", slices.Concat([]string{"-e", scriptOracle, typescript}, rules, types)...))
}
