package silence

import (
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// This file has what is peculiar to the languages of the JVM and to C#.

var (
	annotations   = lazy.Regexp(`^\s*(?:(?:@[\w.]+(?:\(.*?\))?|\[.*\])\s*)*`)
	testMark      = lazy.Regexp(`@[\w.]*Test\b|[\[,]\s*(?:Fact|Theory|Test|TestCase|(?:Data)?TestMethod)\b`)
	skipMark      = lazy.Regexp(`[@\[,]\s*(?:\w+\.)*(?:Ignore|Explicit|Disabled(\w*))\b|\bSkip *=|\benabled *= *false`)
	classOrMethod = lazy.Regexp("\\bclass (\\w+)|(\\w+|`.+`)\\(")
)

// annotatedTests finds the tests of JUnit, TestNG, xUnit, NUnit and MSTest.
func annotatedTests(s *source) (u suite) {
	var marks []skip
	isTest, open := false, 0
	for n := 1; n <= len(s.starts); n++ {
		line := s.line(s.code, n)
		lead := annotations().FindString(line)
		if rest := strings.TrimSpace(line[len(lead):]); open > 0 || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[") {
			lead, open = line, open+strings.Count(line, "(")-strings.Count(line, ")") // Its arguments take several lines.
		}
		isTest = isTest || testMark().MatchString(lead)
		if m := skipMark().FindStringSubmatch(lead); m != nil {
			k := skip{line: n, text: m[0], does: skipped}
			if m[1] != "" {
				k.does, k.routine = sometimes, true
			}
			marks = append(marks, k)
		}
		if m := classOrMethod().FindStringSubmatch(line[len(lead):]); m != nil && (isTest || m[1] != "") {
			t := s.test(m[1]+m[2], n)
			t.group = m[1] != ""
			u.add(t, marks)
		}
		if len(lead) < len(line) {
			isTest, marks = false, nil
		}
	}
	return u
}

// A buildRule matches a setting of a build. Its first group is the name, and the second, if any, a list of values.
type buildRule struct {
	pattern lazy.Pattern
	level   int
}

var buildRules = []buildRule{
	{lazy.Regexp(`(?i)<(TreatWarningsAsErrors|Nullable|(?:maven\.compiler\.)?failOnWarning)>\s*(?:true|enable)\s*<`), on},
	{lazy.Regexp(`(-Werror)\b`), on},
	{lazy.Regexp(`<(NoWarn|WarningsNotAsErrors)>([^<]*)<`), off},
	{lazy.Regexp(`<(skipTests|testFailureIgnore|maven\.test\.skip|maven\.test\.failure\.ignore)>\s*true\s*<`), off},
	{lazy.Regexp(`\b(ignoreFailures) *= *true`), off},
	{lazy.Regexp(`(Compile Remove|exclude)[=>( ]+["']?([^"'<]*\w\.(?:cs|java))\b`), off},
}

var listEntry = lazy.Regexp(`\$\(\w+\)|([^;,\s]+)`)

// buildReader reads the file of a build tool, whose comments are like those in a file with some extension.
func buildReader(tool, extension string) func([]byte) (levels, error) {
	return func(text []byte) (levels, error) {
		_, bare, _ := lang.Of(extension).Syntax.Strip(string(text))
		l := levels{{tool: tool}: on}
		for _, rule := range buildRules {
			for _, m := range rule.pattern().FindAllStringSubmatch(bare, -1) {
				if len(m) == 2 {
					l[setting{tool: tool, name: m[1]}] = rule.level
					continue
				}
				for _, entry := range listEntry().FindAllStringSubmatch(m[2], -1) {
					if entry[1] != "" {
						l[setting{tool: tool, name: m[1] + " " + entry[1]}] = rule.level
					}
				}
			}
		}
		return l, nil
	}
}
