package silence

import (
	"regexp"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

// A suite is the tests and skips of one file.
type suite struct {
	tests []test
	skips []skip
}

// testFinders find the tests and skips in a file.
var testFinders = map[lang.Family]func(*source) suite{
	lang.Go: goTests, lang.Script: scriptTests, lang.Python: pythonTests, lang.Rust: rustTests,
	lang.JVM: annotatedTests, lang.CSharp: annotatedTests,
}

// A test is one test, or a group of them such as a class.
type test struct {
	name       string
	line, last int
	body       string
	group      bool
}

// A skip keeps tests from running, or from counting.
type skip struct {
	// owner is the name of the test or group, or "" for the file.
	owner string
	line  int
	// text tells one skip from another, wherever it moves.
	text string
	// does completes "NAME is now ...".
	does string
	// routine is set for what a new test may well be born with.
	routine bool
}

const (
	skipped   = "skipped"
	sometimes = "skipped under a condition"
	alone     = "the only one that runs (.only)"
	expected  = "expected to fail"
)

func (s *source) test(name string, line int) test {
	last := s.blockEnd(line)
	return test{name: words.Line(name, 120), line: line, last: last,
		body: s.bare[s.starts[line-1] : s.starts[last-1]+len(s.line(s.bare, last))]}
}

var condition = lazy.Regexp(`\b(?:if|else|elif|case|default|except|catch|for|select)\b|&&|\|\|`)

// calls adds the skips that are statements within tests. Those in helpers say nothing of any one test.
func (u *suite) calls(s *source, call *regexp.Regexp) {
	if !strings.Contains(s.code, "kip") && !strings.Contains(s.code, "xfail") && !strings.Contains(s.code, "fixme") {
		return
	}
	for _, at := range call.FindAllStringIndex(s.code, -1) {
		line, owner := s.lineAt(at[0]), test{}
		for _, t := range u.tests {
			if t.line <= line && line <= t.last && !t.group {
				owner = t
			}
		}
		if owner.name == "" {
			continue
		}
		k := skip{owner: owner.name, line: line, text: strings.TrimSpace(s.line(s.bare, line)), does: skipped}
		k.routine = condition().MatchString(s.code[s.starts[line-1]:at[0]])
		for n, depth := line-1, indent(s.line(s.code, line)); n > owner.line && !k.routine; n-- {
			if above := s.line(s.code, n); above != "" && indent(above) < depth {
				k.routine = condition().MatchString(above) || strings.HasSuffix(above, "):") && !strings.Contains(above, "(")
				depth = indent(above)
			}
		}
		if k.routine {
			k.does = sometimes
		}
		u.skips = append(u.skips, k)
	}
}

var (
	goTest   = lazy.Regexp(`^func (?:\([^)]*\) )?((?:Test|Fuzz)(?:[^\p{Ll}(][\pL\d_]*)?)\(`)
	goSkip   = lazy.Regexp(`\b(?:t|tb|f|tt|T\(\))\.Skip(?:f|Now)?\(`)
	goIgnore = lazy.Regexp(`^//go:build ignore\b`)
)

func goTests(s *source) (u suite) {
	for n := 1; n <= len(s.starts); n++ {
		if line := s.line(s.code, n); strings.HasPrefix(line, "func ") {
			if m := goTest().FindStringSubmatch(line); m != nil && m[1] != "TestMain" {
				u.tests = append(u.tests, s.test(m[1], n))
			}
		} else if line == "" && len(u.tests) == 0 && goIgnore().MatchString(s.line(s.text, n)) &&
			strings.TrimSpace(s.code[:s.starts[n-1]]) == "" {
			u.skips = append(u.skips, skip{line: n, text: "ignore", does: skipped, routine: true})
		}
	}
	u.calls(s, goSkip())
	return u
}

var (
	pythonTest = lazy.Regexp(`^\s*(?:(?:async )?def (\w+)|class (\w+))`)
	pythonMark = lazy.Regexp(`^\s*(?:@|pytestmark *= *\[?)(?:\w+\.)*(skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b`)
	pythonSkip = lazy.Regexp(`\b(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\(`)
)

func pythonTests(s *source) (u suite) {
	var marks []skip
	within := 0 // the last line of the function in which a def is no test
	for n := 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		if start := strings.TrimSpace(line); n <= within || start == "" || !strings.Contains("@pdac", start[:1]) {
			continue
		}
		if m := pythonMark().FindStringSubmatch(line); m != nil {
			k := skip{line: n, text: strings.TrimSpace(s.line(s.bare, n)), does: sometimes, routine: m[1] != "skip"}
			switch m[1] {
			case "skip":
				k.does = skipped
			case "xfail", "expectedFailure":
				k.does = expected
			}
			if strings.Contains(m[0], "pytestmark") {
				u.skips = append(u.skips, k)
			} else {
				marks = append(marks, k)
			}
		} else if m := pythonTest().FindStringSubmatch(line); m != nil {
			t := s.test(m[1]+m[2], n)
			t.group = m[2] != ""
			if !t.group {
				within = t.last
			}
			if t.group || strings.HasPrefix(t.name, "test") && !strings.Contains(s.line(s.code, n-1), "fixture") {
				u.add(t, marks)
			}
			marks = nil
		}
	}
	u.calls(s, pythonSkip())
	return u
}

func (u *suite) add(t test, skips []skip) {
	u.tests = append(u.tests, t)
	for _, k := range skips {
		k.owner = t.name
		u.skips = append(u.skips, k)
	}
}

var (
	rustTest   = lazy.Regexp(`#\[(?:\w+::)*(?:test|rstest)[\](]`)
	rustIgnore = lazy.Regexp(`#\[(?:ignore\b|(cfg_attr)\(.*\bignore\b)`)
	rustFunc   = lazy.Regexp(`\bfn (\w+)`)
)

func rustTests(s *source) (u suite) {
	var marks []skip
	isTest := false
	for n := 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		if strings.Contains(line, "#[") {
			isTest = isTest || rustTest().MatchString(line)
			if m := rustIgnore().FindStringSubmatch(line); m != nil {
				// Slow tests are marked so from the start, to be run on request.
				k := skip{line: n, text: m[0], does: skipped, routine: true}
				if m[1] != "" {
					k.does = sometimes
				}
				marks = append(marks, k)
			}
		}
		if strings.Contains(line, "fn ") {
			if m := rustFunc().FindStringSubmatch(line); m != nil && isTest {
				u.add(s.test(m[1], n), marks)
			}
			isTest, marks = false, nil
		}
	}
	return u
}

var (
	scriptTest = lazy.Regexp(`(?:^|[^\w.$])([xf]?(?:it|describe)|x?test|suite|context)((?:\.\w+)*)[(` + "`]")
	scriptSkip = lazy.Regexp(`\b(?:this|ctx|context|t|test)\.(?:skip|fixme)\(`)
	skipOption = lazy.Regexp(`^\s*,\s*\{[^}]*\b(skip|only): *true`)
)

func scriptTests(s *source) (u suite) {
	calls := *s
	code := []byte(s.code)
	for n := 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		if !strings.Contains(line, "it") && !strings.Contains(line, "test") && !strings.Contains(line, "describe") &&
			!strings.Contains(line, "context") {
			continue
		}
		for _, m := range scriptTest().FindAllStringSubmatchIndex(line, 20) {
			base, modifiers := line[m[2]:m[3]], line[m[4]:m[5]]+"."
			title, rest, ok := s.title(s.starts[n-1]+m[5], modifiers != ".")
			if !ok || strings.Contains(modifiers, ".todo.") || strings.Contains(modifiers, ".step.") {
				continue
			}
			code[s.starts[n-1]+m[3]] = ' ' // so that it is not also taken for a call
			if option := skipOption().FindStringSubmatch(rest); option != nil {
				modifiers += option[1] + "."
			}
			t := s.test(`"`+title+`"`, n)
			t.group = !strings.HasSuffix(base, "it") && !strings.HasSuffix(base, "test") || strings.Contains(modifiers, ".describe.")
			u.add(t, scriptMarks(base, modifiers, n))
		}
	}
	calls.code = string(code)
	u.calls(&calls, scriptSkip())
	return u
}

func scriptMarks(base, modifiers string, line int) []skip {
	has := func(name string) bool { return strings.Contains(modifiers, "."+name+".") }
	k := skip{line: line}
	switch {
	case base[0] == 'x' || has("skip") || has("fixme"):
		k.does = skipped
	case base[0] == 'f' || has("only"):
		k.does = alone
	case has("skipIf") || has("runIf"):
		k.does, k.routine = sometimes, true
	case has("fails") || has("failing"):
		k.does, k.routine = expected, true
	default:
		return nil
	}
	k.text = k.does
	return []skip{k}
}

// maxTable is how far a title is sought past a table of cases.
const maxTable = 20 << 10

// title reads the first argument of the call that opens at an offset, and gives some of
// the code after it. If chained, another call may come first, as in it.each(cases)(title).
func (s *source) title(at int, chained bool) (title, rest string, ok bool) {
	code := s.code[at:min(at+maxTable, len(s.code))]
	if args := strings.TrimLeft(code[1:], " \t\r\n"); code[0] == '(' && args != "" && strings.Contains("\"'`", args[:1]) {
		title, rest, ok = strings.Cut(args[1:], args[:1])
		start := at + len(code) - len(args) + 1
		return s.text[start : start+len(title)], rest[:min(len(rest), 200)], ok && strings.HasPrefix(strings.TrimSpace(rest), ",")
	}
	for i, depth := 0, 0; chained && i+1 < len(code); i++ {
		switch code[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 && (code[0] == '(' || i > 0 && code[i] == '`') {
			if code[i+1] != '(' {
				break
			}
			return s.title(at+i+1, false)
		}
	}
	return "", "", false
}
