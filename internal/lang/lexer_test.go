package lang_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"squiggle/internal/lang"
)

// In each text, « and » surround the comments and strings.
func TestCommentsAndStrings(t *testing.T) {
	for _, c := range [][2]string{
		{"a.go", "a := «`\\`» + «'\"'» «// \"b»\n«/* /* */» c"},
		{"a.ts", "«#!/bin/node»\nx = a / b / c; y = «/['\"/]/».test(«`a${f(`}`, '`')}b`»)"},
		{"a.tsx", "<p>it's {a}/{b}</p> «// c»\n<br />"},
		{"a.py", "r«'\\''» «\"\"\"a\n\"b\" \"\"\"» «'a\\\nb'» «# 'c»"},
		{"a.rs", `fn f<'a>(x: &'a u8) { «'"'»; «'\''»; «'é'»; «r##"a"#\"##»; b«"` + "\n" + `"»; r#type «/* /* */ */» }`},
		{"a.cc", "#include «<a//b.h>»\nx = «u8R\"x(a)\"\n)x\"» + a<b>c «/**/»"},
		{"a.sh", "«# a»\necho ${#a} $# «\"#\"» a#b «# c»"},
		{"a.cs", `«@"c:\"» + «"\""» «"""a\"""»`},
		{"a.html", "it's «<!-- a -->» it's"},
		{"a.js", "a «/* never closed\n»"},
	} {
		for _, saved := range []string{c[1], "\uFEFF" + strings.ReplaceAll(c[1], "\n", "\r\n")} {
			text := strings.NewReplacer("«", "", "»", "").Replace(saved)
			got, end := "", 0
			for _, s := range literals(c[0], text) {
				got, end = got+text[end:s[0]]+"«"+text[s[0]:s[1]]+"»", s[1]
			}
			got += text[end:]
			if got != saved {
				t.Errorf("%s:\n got %q\nwant %q", c[0], got, saved)
			}
		}
	}
}

// literals gives the start and end of each comment and string.
func literals(file, text string) (spans [][2]int) {
	for t := range lang.Of(file).Syntax.Tokens(text) {
		if t.Kind == lang.String || t.Kind == lang.Comment {
			spans = append(spans, [2]int{t.Offset, t.End()})
		}
	}
	return spans
}

func TestStrip(t *testing.T) {
	code, uncommented, complete := lang.PythonSyntax.Strip("a = '''b\nc''' # d")
	if code != "a = ''' \n '''    " || uncommented != "a = '''b\nc'''    " || !complete {
		t.Errorf("got %q, %q, %t", code, uncommented, complete)
	}
	if _, _, complete := lang.PythonSyntax.Strip("'''a"); complete {
		t.Error("a string without an end is complete")
	}
}

func TestTokensCoverAnyText(t *testing.T) {
	pieces := strings.Split("\"|'|`|\\|\n|\r| |/|*|#|${|{|}|[|]|(|)|=|>|<|-|!|@|r|R|a|é|\xff|\"\"\"|include|<!--", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for _, l := range lang.All {
		for i := 0; l.Syntax != nil && i < 500; i++ {
			text := ""
			for range random.IntN(20) {
				text += pieces[random.IntN(len(pieces))]
			}
			end := 0
			for token := range l.Syntax.Tokens(text) {
				if token.Text == "" || text[token.Offset:token.End()] != token.Text || strings.Trim(text[end:token.Offset], " \r\n\\") != "" {
					t.Fatalf("%s: %+v in %q", l.Name, token, text)
				}
				end = token.End()
			}
			if code, _, _ := l.Syntax.Strip(text); strings.Trim(text[end:], " \r\n\\") != "" || len(code) != len(text) {
				t.Fatalf("%s: %q is not read to its end", l.Name, text)
			}
		}
	}
}

func BenchmarkStrip(b *testing.B) {
	text := strings.Repeat("export function add(a: number, b = \"two\") { // a comment\n\treturn `${a}` + b.length / 2\n}\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		lang.ScriptSyntax.Strip(text)
	}
}
