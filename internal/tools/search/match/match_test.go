package match

import (
	"bytes"
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// numbers returns the numbers, from 1, of the lines that p matches. It fails unless every stage agrees.
func numbers(t *testing.T, pattern string, opts Options, text []byte) (lines []int) {
	t.Helper()
	p := mustCompile(t, pattern, opts)
	m := p.Matcher()
	number, counted := 1, 0
	for at := range m.Lines(text) {
		number, counted = number+bytes.Count(text[counted:at], []byte("\n")), at
		lines = append(lines, number)
	}
	if n := m.Count(t.Context(), text); n != len(lines) {
		t.Fatalf("%v in %.200q: Count gives %d, and Lines %d", pattern, text, n, len(lines))
	}
	if len(lines) > 0 && !p.MayMatch(NewFilter(text)) {
		t.Fatalf("%v in %.200q: the filter rules out a match", pattern, text)
	}
	return lines
}

func mustCompile(t *testing.T, pattern string, opts Options) *Pattern {
	t.Helper()
	p, err := Compile(pattern, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLines(t *testing.T) {
	regex, fold := Options{Regex: true}, Options{IgnoreCase: true}
	for _, c := range []struct {
		pattern string
		opts    Options
		text    string
		want    []int
	}{
		{"a.c", Options{}, "abc\na.c\n", []int{2}},
		{"end", Options{}, "x\nthe end", []int{2}},
		{"^$", regex, "a\n\nb\r\n\r\n", []int{2, 4}},
		{"^$", regex, "", nil},
		{`\s$`, regex, "a\r\nb \r\n", []int{2}},
		{`\r$`, regex, "a\nb\r\n", []int{2}},
		{`a\sb`, regex, "a\nb\n", nil},
		{`\Ab\z`, regex, "a\nb\nc\n", []int{2}},
		{"ПРИВЕТ", fold, "x\nпривет\n", []int{2}},
		{"οδος", fold, "ΟΔΟΣ\n", []int{1}},
		{"desk", fold, "de\u017f\u212a\n", []int{1}},
		{"b\nc", Options{}, "a\r\nb\r\nc\r\nd\r\n", []int{2, 3}},
		{"b\r\nc", Options{}, "b\nc\n", []int{1, 2}},
		{"b\n", Options{}, "b\nc\nb", []int{1}},
		{`\{[\s\n]*\}`, regex, "{\n\t}\nx\n", []int{1, 2}},
		{`a(\s|\n)b`, regex, "a\nb\n", []int{1, 2}},
		{`a[^\n]*\sb`, regex, "a\nb\n", nil},
		{`\bмир\b`, regex, "мирный\nэто мир!\n", []int{2}},
		{`\bcaf\b`, regex, "café\n", nil},
		{`^\w+\s\d$`, regex, "größe\u00a0٣\n", []int{1}},
		{`^[^\W\d][\w-.]+$`, regex, "é-1.\n1é\n", []int{1}},
		{`[]\S]\Q\w[\E[[:digit:]\W]`, regex, "]\\w[é\né\\w[→\n", []int{2}},
		{`\\w`, regex, "\\w\nw\n", []int{1}},
		{`a[\s\S]*?c`, regex, "x\na\nb\nc\nc\n", []int{2, 3, 4}},
	} {
		if got := numbers(t, c.pattern, c.opts, []byte(c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%q in %q: got lines %v, want %v", c.pattern, c.text, got, c.want)
		}
	}
}

// checkAgainstRegexp compares with package regexp.
func checkAgainstRegexp(t *testing.T, pattern string, fold bool, text []byte) {
	t.Helper()
	opts := Options{Regex: true, IgnoreCase: fold}
	p, err := Compile(pattern, opts)
	if err != nil || strings.Contains(pattern, `\A`) || strings.Contains(pattern, `\z`) || strings.Contains(pattern, "-m") {
		return
	}
	if strings.Contains(strings.ToLower(pattern), `\b`) { // which is ASCII to package regexp
		text = []byte(regexp.MustCompile(`[^\x00-\x7F]`).ReplaceAllString(string(text), "→"))
	}
	wide, _ := widen(pattern)
	re := regexp.MustCompile(map[bool]string{false: "(?m)", true: "(?mi)"}[fold] + wide)
	plain := text
	if !p.alphabet.keepCR {
		plain = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	var spans [][]int
	if p.multiline {
		spans = re.FindAllIndex(plain, -1)
	}
	var want []int
	number, start, m := 0, 0, p.Matcher()
	for line := range bytes.Lines(plain) {
		content := bytes.TrimSuffix(line, []byte("\n"))
		touches := func(span []int) bool { return span[0] <= start+len(content) && start < max(span[1], span[0]+1) }
		if number++; slices.ContainsFunc(spans, touches) || !p.multiline && re.Match(content) {
			want = append(want, number)
		}
		if at := re.FindIndex(content); at != nil && !p.multiline {
			if from, to := m.Locate(content); from != at[0] || to != at[1] {
				t.Fatalf("%q (fold %v) in %.200q: located at %d to %d, want %v", pattern, fold, content, from, to, at)
			}
		}
		start += len(line)
	}
	if got := numbers(t, pattern, opts, text); !slices.Equal(got, want) {
		t.Fatalf("%q (fold %v) in %.200q: got lines %v, want %v", pattern, fold, text, got, want)
	}
}

func FuzzAgainstRegexp(f *testing.F) {
	for _, pattern := range []string{`foo|ba[rz]`, `^\s*\w+$`, `\bks\B`, `(é|É)+.{2,3}\pL`, `a\n\s*b`, `x*`, `\r$`, `(?s)a.*b`} {
		f.Add(pattern, false, []byte("foo bar\r\n \u212asé\xff\n\nÉéab ω\na\n  b\nbaz"))
	}
	f.Fuzz(checkAgainstRegexp)
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int, pieces string) string {
		choices := strings.Split(pieces, ",")
		var out strings.Builder
		for range random.IntN(most + 1) {
			out.WriteString(choices[random.IntN(len(choices))])
		}
		return out.String()
	}
	for range 2500 {
		pattern := some(6, `a,b,ab,xyz,K,s,é,世, ,.,\w,\s,\b,\B,^,$,|,|,*,+,?,{2},[ab],[^a],(a|xyz),(ab)?,(?i:B),\n,\n,(?s:.),\r,\x{FFFD}`)
		text := some(80, "a,b,ab,xyz,XYZ,B,k,\u212a,S,\u017f,é,É,世, ,\n,\n,\r\n,\r,\xff,😀,\xe4\xb8,\xed\xa0\x80,\xe0\x81\xa1")
		checkAgainstRegexp(t, pattern, random.IntN(3) == 0, []byte(text))
	}
}

// The needles change their way of looking with how often their bytes turn up.
func TestLiteralsAreFoundAtAnyDensity(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"Q", "QZ", "QZJ", "ZJ", "да", "не", "д", "мы", "一", "丁", "\n"}
	for range 300 {
		var text strings.Builder
		gap := 1 << random.IntN(10)
		for range 60 {
			text.WriteString(strings.Repeat(" ", random.IntN(2)*random.IntN(gap)) + pieces[random.IntN(len(pieces))])
		}
		for _, pattern := range []string{"QZJ", "Q", "да|не|по|мы", "[一-丁]{2}", `(да|не|мы)\n`} {
			checkAgainstRegexp(t, pattern, random.IntN(4) == 0, []byte(text.String()))
		}
	}
}

func TestEveryCaseOfEveryLetterIsFound(t *testing.T) {
	for r := range rune(0x20000) {
		if other := unicode.SimpleFold(r); other != r {
			if len(numbers(t, "q"+string(r)+"z", Options{IgnoreCase: true}, []byte("Q"+string(other)+"Z"))) != 1 {
				t.Errorf("%#U does not find %#U", r, other)
			}
		}
	}
}

func TestAPatternWithTooManyStatesStillMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := make([]byte, 90_000)
	for i := range text {
		if text[i] = "ab"[random.IntN(2)]; i%500 == 499 {
			text[i] = '\n'
		}
	}
	checkAgainstRegexp(t, `a[ab]{24}$`, false, text)
	checkAgainstRegexp(t, `a[ab]{24}\n[ab]{24}a`, false, text)
}

func TestAPatternWithTooManyClassesIsRefused(t *testing.T) {
	if _, err := Compile(strings.Repeat(`\d`, MaxClasses+1), Options{Regex: true}); err == nil {
		t.Error("it compiled")
	}
	mustCompile(t, strings.Repeat(`\d`, MaxClasses), Options{Regex: true})
}

func TestTheFilterRulesOutWhatIsAbsent(t *testing.T) {
	f := NewFilter([]byte(strings.Repeat("func Lookup(id string) string { return names[id] }\n", 50)))
	for _, pattern := range []string{`Customer`, `(?i)customer`, `Lookup\w+Customer`, `Invoice|Payment`, `gr[ae]yscale`, `(Invoice)+s?`} {
		if mustCompile(t, pattern, Options{Regex: true}).MayMatch(f) {
			t.Errorf("%q passes", pattern)
		}
	}
}

func TestCountStopsWithItsContext(t *testing.T) {
	m, text := mustCompile(t, "a", Options{}).Matcher(), bytes.Repeat([]byte(strings.Repeat("b", 98)+"a\n"), 25_000)
	ctx, cancel := context.WithCancel(t.Context())
	if n := m.Count(ctx, text); n != 25_000 {
		t.Errorf("got %d lines", n)
	}
	if cancel(); m.Count(ctx, text) != 0 {
		t.Error("it went on")
	}
}
