package runners

import (
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

var (
	mavenModule = lazy.Regexp(`^\[INFO\] --- \S*(?:surefire|failsafe)\S* .*@ (\S+) ---$`)
	mavenList   = lazy.Regexp(`^\[\w+\] (Failures|Errors|Flakes):$`)
	// mavenFailure has the class, the base class that has the test, the test and its line or the test alone, and the message.
	mavenFailure = lazy.Regexp(`^\[ERROR\]   (?:Run \d+: )?(\w+)[\w$]*(?:>(\w+)[\w$]*)?(?:\.([^:»]+):(\d+)|\.(\w+))?\S*(.*)`)
	mavenEnd     = lazy.Regexp(`^\[\w+\] Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: (\d+)(?:, Flakes: \d+)?$`)
)

// A mavenReader reads the results that Surefire prints after each module, which is a unit. With --quiet, it does not name those.
type mavenReader struct {
	*recorder
	module string
	inList bool
}

func (v *mavenReader) line(line string) {
	if m := match(line, " --- ", mavenModule); m != nil {
		v.module = m[1]
	} else if m := match(line, "s:", mavenList); m != nil {
		v.inList = m[1] != "Flakes"
	} else if m := match(line, "] Tests run: ", mavenEnd); m != nil {
		v.tally(number(m[1]) - number(m[2]))
		v.finish(v.module)
		v.inList = false
	} else if strings.Contains(line, "mvn <args> -r") { // how to go on with the other modules
		v.Abandoned = true
		delete(v.Finished, "")
	} else if m := match(line, "[ERROR]   ", mavenFailure); m != nil && v.inList {
		n := note{text: strings.TrimLeft(m[6], " »")}
		n.inClass(cmp.Or(m[2], m[1]), m[4])
		v.add(n.failure(ID{m[1], m[3] + m[5]}, v.module))
	}
}

// inClass adds the files that may hold a class.
func (n *note) inClass(class, line string) {
	for _, extension := range []string{".java", ".kt", ".groovy", ".scala"} {
		n.at(class+extension, line)
	}
}

var (
	gradleTask    = lazy.Regexp(`^> Task (\S+)(?: (\S+))?$`)
	gradleFailure = lazy.Regexp(`^(?:\w+\.)*(\w+)(?: > .*)? > (.+) FAILED$`)
	gradleCause   = lazy.Regexp(`^    (\S.*?)(?: at (\S+):(\d+))?$`)
	gradleEnd     = lazy.Regexp(`^(\d+) tests? completed(?:, \d+ failed)?(?:, (\d+) skipped)?$`)
	gradleReport  = lazy.Regexp(`^> There were failing tests\. See the report at: (file:.*)/reports/tests/([^/]+)/index\.html$`)
)

// A gradleReader reads what Gradle prints of each task, which is a unit. It counts only the tests of one that fails.
type gradleReader struct {
	*recorder
	task, class, test string
}

func (g *gradleReader) line(line string) {
	if g.test != "" {
		var n note
		if m := match(line, "    ", gradleCause); m != nil {
			n.addText(m[1])
			n.at(m[2], m[3])
		}
		n.inClass(g.class, "")
		g.add(n.failure(ID{g.class, g.test}, g.task))
		g.test = ""
	}
	if m := match(line, "> Task ", gradleTask); m != nil {
		g.task = m[1]
		name := afterLast(g.task, ":")
		isTest := name == "test" || strings.HasSuffix(name, "Test")
		if isTest && m[2] != "NO-SOURCE" && m[2] != "SKIPPED" {
			g.finish(g.task)
			g.Uncounted = true
		}
		named := slices.ContainsFunc(g.Failures, func(f Failure) bool { return f.Unit == g.task })
		g.Abandoned = g.Abandoned || m[2] == "FAILED" && !named
	} else if m := match(line, " FAILED", gradleFailure); m != nil {
		g.class, g.test = m[1], m[2]
	} else if m := match(line, " completed", gradleEnd); m != nil {
		g.tally(number(m[1]) - number(m[2]))
	} else if m := match(line, "failing tests", gradleReport); m != nil {
		g.Results = with(g.Results, fspath.FromURI(m[1]+"/test-results/"+m[2]))
	}
}
