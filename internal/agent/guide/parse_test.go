package guide

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"pgregory.net/rapid"
)

const at = Folder + "/a.md"

// reading spells all that a file means.
func reading(name, text string) string {
	g, fault := Parse(name, []byte(text))
	switch {
	case fault != nil:
		return fmt.Sprintf("%d: %s", fault.Line, fault.Fact)
	case g == nil:
		return "no guide"
	}
	out := g.Description
	for _, t := range g.Triggers {
		out += fmt.Sprintf(" | %s=%s", t.Kind, t.Text)
	}
	return out
}

const clean = "---\ndescription: Prices are cents\npaths: [\"store/**\", \"*.sql\"]\nerrors: [\"undefined: Cents\"]\n---\nThe story.\n"

func utf16LE(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

var likeClean = map[string]string{
	"BOM":             "\ufeff" + clean,
	"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":              strings.ReplaceAll(clean, "\n", "\r"),
	"UTF-16":          utf16LE(clean),
	"blanks":          "\n\n" + strings.ReplaceAll(clean, "\n", " \t\n\n"),
	"no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
	"comment":         strings.Replace(clean, "cents", "cents # why", 1),
	"no body":         strings.TrimSuffix(clean, "\nThe story.\n"),
	"indented":        "  " + strings.ReplaceAll(clean, "\n", "\n  "),
	"curly quotes":    "---\ndescription: “Prices are cents”\npaths: [“store/**”, ‘*.sql’]\nerrors: “undefined: Cents”\n---\n",
	"strings":         "---\ndescription: Prices are cents\npaths: store/**, *.sql\nerrors: undefined: Cents\n---\n",
	"quoted strings":  "---\ndescription: 'Prices are cents' # why\npaths: \"store/**, *.sql\"\nerrors: 'undefined: Cents'\n---\n",
	"no brackets":     "---\ndescription: Prices are cents\npaths: \"store/**\", \"*.sql\"\nerrors: [undefined: Cents]\n---\n",
	"blocks":          "---\nDescription: >-\n  Prices\n  are cents\npaths:\n- store/** # here\n# and\n- *.sql\nerrors:\n\t- undefined: Cents\n...\n",
	"list over lines": "---\ndescription: Prices\n  are cents\npaths: [\n  store/**, # here\n  *.sql,\n]\nerrors: |\n  undefined: Cents\n---\n",
	"others' keys":    "---\nname: x\nmetadata:\n  paths: [no]\n  description: no\n" + clean[4:],
}

func TestFormsReadLikeTheCleanOne(t *testing.T) {
	const want = "Prices are cents | paths=store/** | paths=*.sql | errors=undefined: Cents"
	for name, text := range likeClean {
		if got := reading(at, text); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

var readings = []struct{ name, text, want string }{
	{at, "# Title\n", "1: it has no front matter"},
	{at, "", "1: it has no front matter"},
	{at, "\x00\x01", "1: it is not text"},
	{at, "\n---\ndescription: a\n", "2: the front matter does not end"},
	{at, "---\ndescription: a\nThe story is: long\n", "3: this line is not `key: value`"},
	{at, "---\npaths: a\n---\n", "1: it has no description"},
	{at, "---\ndescription: a\npaths: []\n---\n", "1: it has no trigger, so it would never fire"},
	{at, "---\ndescription: a\npaths: '!a'\n---\n", "1: it has no trigger, so it would never fire"},
	{at, "---\ndescription: a\ndescription: b\n---\n", "3: it has two descriptions"},
	{at, "---\ndescription: [a\npaths: a\n---\n", "2: a list is not closed"},
	{at, "---\ndescription: \"a\npaths: a\n---\n", "2: a quote is not closed"},
	{at, "---\ndescription: a\nglobs: a\n---\n", "3: globs is not a trigger"},
	{at, "---\ndescription: a\npaths: [a,\n  b\n---\n", "3: a list is not closed"},
	{at, "---\ndescription: a\npaths:\n  - a\n  - \"b\n---\n", "5: a quote is not closed"},
	{at, "---\ndescription: a\nerrors: [E1] bad\n---\n", "3: something follows the end of a list"},
	{at, "---\ndescription: a\npaths: [a,\n  '../b']\n---\n", "4: ../b is not a glob within the workspace"},
	{at, "---\ndescription: a\npaths: a/[\n---\n", "3: a/[ is not a glob within the workspace"},
	{at, "---\ndescription: a\npaths: " + strings.Repeat("{a,b}", 40) + "\n---\n", "3: {a,b}"},
	{at, "---\ndescription: a\nerrors: '*'\n---\n", "3: an entry of errors has no text"},
	{at, "---\ndescription: Use when: a #1 breaks\nerrors: \"os\" imported, not used\n---\n", `Use when: a #1 breaks | errors="os" imported, not used`},
	{at, "---\ndescription: \"a\\nsquiggle: \\x1b[2Jb\"\nkeywords: [404, yes, 1.10]\n---\n", "a squiggle: [2Jb | keywords=404 | keywords=yes | keywords=1.10"},
	{at, "---\ndescription: " + strings.Repeat("é", 400) + "\npaths: [*.{c,h}]\n---\n", strings.Repeat("é", 150) + "… | paths=*.{c,h}"},
	{at, "---\ndescription: a\npaths: [\"x\\*.go\", a/[bc], {d,{e,f},g} # no, nor]\n]\n---\n", `a | paths=x\*.go | paths=a/[bc] | paths={d,{e,f},g}`},
	{Folder + "/README.md", "# Guides\n", "no guide"},
	{"api/SKILL.md", "---\ndescription: a\nfiles: b\n---\n", "a | paths=api/**"},
	{"api/.claude/skills/x/SKILL.md", "---\ndescription: a\n---\n", "a | paths=api/**"},
	{"skills/x/SKILL.md", "---\ndescription: a\n---\n", "a | paths=skills/x/**"},
	{".claude/skills/x/SKILL.md", "---\ndescription: a\n---\n", "no guide"},
	{"api/SKILL.md", "---\ndescription: a\nkeywords: b\n---\n", "a | keywords=b"},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		if got := reading(c.name, c.text); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %q:\n got %s\nwant %s", c.name, c.text, got, c.want)
		}
	}
}

// What a YAML library writes, and reads back, means the same here.
func TestAgreesWithYAML(t *testing.T) {
	type matter struct {
		Description string
		Errors      []string
	}
	text := rapid.StringMatching(`[a-c"'#:,\[\]{}&!%@|>\\é-]{0,6}x( [a-c"'#:,\[\]{}*\\-]{1,3}){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		want := matter{text.Draw(t, "description"), rapid.SliceOfN(text, 1, 4).Draw(t, "errors")}
		data, err := yaml.MarshalWithOptions(want, yaml.IndentSequence(rapid.Bool().Draw(t, "indent")), yaml.UseSingleQuote(rapid.Bool().Draw(t, "single")))
		if rapid.Bool().Draw(t, "flow") {
			list, _ := yaml.MarshalWithOptions(want.Errors, yaml.JSON())
			data = fmt.Appendf(nil, "description: %q\nerrors: %s", want.Description, list)
		}
		var back matter
		if err != nil || yaml.Unmarshal(data, &back) != nil || back.Description != want.Description || !slices.Equal(back.Errors, want.Errors) {
			t.Skip("the library does not read its own writing")
		}
		if got := reading(at, "---\n"+string(data)+"---\n"); got != want.Description+" | errors="+strings.Join(want.Errors, " | errors=") {
			t.Fatalf("%s\nwas read as %s", data, got)
		}
	})
}

func FuzzFrontMatter(f *testing.F) {
	for _, text := range likeClean {
		f.Add(text)
	}
	for _, c := range readings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, fault := Parse(at, []byte(text))
		if (g == nil) == (fault == nil) {
			t.Fatalf("got %v and %v", g, fault)
		}
		if fault != nil && (fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") || strings.Count(fault.Message(at, "").Error(), "\n") != 1) {
			t.Fatalf("%q", fault.Message(at, ""))
		}
		if g != nil {
			if line := g.Pointer(at).Text; len(line) > 400 || !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' }) {
				t.Fatalf("%q", line)
			}
			x := index{entries: map[pattern]*entry{}}
			x.add(g)
			x.match(Activity{[]string{"store/a.sql"}, lines(text), []string{text}, []string{text}, nil})
			if x.remove(g); len(x.entries) > 0 {
				t.Fatalf("%d entries are left", len(x.entries))
			}
		}
		if strings.HasPrefix(text, "---\n") && utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00") {
			if got, want := reading(at, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), reading(at, text); got != want {
				t.Fatalf("from Windows it is %q, and not %q", got, want)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte("---\ndescription: Prices are whole cents\npaths: [\"store/a/**\", 'b/*.sql']\ncommands:\n  - make prices\n" +
		"keywords: price\nerrors: [undefined: Cents]\n---\nThe story.\n")
	for b.Loop() {
		if _, fault := Parse(at, text); fault != nil {
			b.Fatal(fault)
		}
	}
}
