package runners

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// A goReader reads go test, plain, with -v, or with -json.
type goReader struct {
	*recorder
	// streams are by package for -json, which interleaves them. Text has one, named "".
	streams map[string]*goStream
	// builds has the first compiler error of each package.
	builds    notes
	building  *note
	lastBuild *note
}

// A goStream is the output of one package, whose name comes last.
type goStream struct {
	logs    map[string]*goLog
	current string // the test that indented lines belong to
	failed  []string
	crash   *note
	crashed []string // the tests that the crash is blamed on
	// running is set in the list of tests that follows a timeout.
	running bool
	ended   bool   // the test program gave its verdict
	verbose bool   // it names each test that it starts
	last    string // the last line that belongs to no test
}

// A goLog picks, from what a test logged, the entry that says why it failed.
// The output does not tell t.Log from t.Error, so that is the first which sounds so, or else the last.
type goLog struct {
	note
	closed bool
}

var (
	goVerdict    = lazy.Regexp(`^( *)--- (FAIL|PASS|SKIP): (\S+)(?: \(.*\))?$`)
	goHeading    = lazy.Regexp(`^=== (?:RUN|CONT|NAME) +(\S*)$`)
	goEntry      = lazy.Regexp(`^ {4,}(\S+\.go):(\d+):(?: (.*))?$`)
	goSummary    = lazy.Regexp(`^(ok|FAIL|\?)[ \t]+(\S+)[ \t]+(\[.*\]|\(cached\)|[\d.]+s)`)
	goCompiler   = lazy.Regexp(`^(?:vet: )?(\S+\.go):(\d+)(?::\d+)?: (.*)`)
	goBuild      = lazy.Regexp(`^# \[?([^\s\]]+)\]?(?: \[.*\])?$`)
	goFrame      = lazy.Regexp(`^\s+(\S+\.go):(\d+)(?: \+0x.*)?$`)
	goTestCall   = lazy.Regexp(`^(?:created by )?\S+?\.((?:Test|Fuzz|Example)[\pL\d_]*)(?:[.( ]|$)`)
	goRunning    = lazy.Regexp(`^\t\t(\S+) \(.*\)$`)
	failureWords = lazy.Regexp(`(?i)\b(?:want(?:ed)?|got|(?:un)?expected|error|fail(?:ed)?|mismatch|should)\b`)
)

func (g *goReader) event(line string) (string, bool) {
	var e struct{ Action, Package, Test, Output string }
	if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"Action":"`) || json.Unmarshal([]byte(line), &e) != nil {
		return "", false
	}
	line = strings.TrimRight(e.Output, " \r\n")
	if e.Output != "" {
		if e.Test != "" {
			g.stream(e.Package).current = e.Test
		}
		g.streamLine(e.Package, line)
	}
	return line, true
}

func (g *goReader) line(line string) { g.streamLine("", line) }

func (g *goReader) stream(name string) *goStream {
	if len(g.streams) > maxFailures {
		name = ""
	}
	if g.streams[name] == nil {
		g.streams[name] = &goStream{logs: map[string]*goLog{}}
	}
	return g.streams[name]
}

func (g *goReader) streamLine(stream, line string) {
	if m := match(line, "# ", goBuild); m != nil {
		g.building = g.builds.of(strings.TrimSuffix(m[1], "_test"))
		return
	}
	if n := g.building; n != nil {
		if n.text == "" {
			if m := goCompiler().FindStringSubmatch(line); m != nil {
				n.at(m[1], m[2])
				line = m[3]
			}
			n.addText(line)
			g.lastBuild = n
			return
		}
		if strings.HasPrefix(line, "\t") {
			n.addText(line)
			return
		}
		g.building = nil
	}
	if m := goSummary().FindStringSubmatch(line); m == nil {
		g.stream(stream).line(line)
	} else {
		g.hidesPasses = g.hidesPasses || m[1] == "FAIL" && !g.stream(stream).verbose
		g.Uncounted = g.Uncounted || m[1] == "ok" && !g.stream(stream).verbose && !strings.HasSuffix(line, "[no tests to run]")
		g.end(g.stream(stream), m[2], m[1] == "FAIL", m[3])
		delete(g.streams, stream)
	}
}

func (g *goReader) end(s *goStream, pkg string, failed bool, how string) {
	switch {
	case !failed:
		g.finish(pkg)
	case strings.HasPrefix(how, "["): // a package without errors of its own fails by those of an import
		g.add(cmp.Or(g.builds[pkg], g.lastBuild, &note{text: strings.Trim(how, "[]")}).failure(ID{Suite: pkg}, pkg))
	case !s.report(g.recorder, pkg):
		g.add(cmp.Or(s.crash, &note{text: cmp.Or(s.last, "the test program failed")}).failure(ID{Suite: pkg}, pkg))
	case s.crash == nil && s.ended:
		g.finish(pkg)
	}
}

func (g *goReader) flush() {
	for _, pkg := range slices.Sorted(maps.Keys(g.streams)) {
		g.streams[pkg].report(g.recorder, pkg)
	}
}

func (s *goStream) line(line string) {
	if m := match(line, "--- ", goVerdict); m != nil {
		s.verdict(m[1] != "", m[2], m[3])
	} else if m := match(line, "=== ", goHeading); m != nil {
		s.current, s.crash, s.crashed, s.verbose = m[1], nil, nil, true
	} else if line == "FAIL" { // the test program lived to say so
		s.crash, s.crashed, s.current, s.ended = nil, nil, "", true
	} else if s.crash != nil {
		s.trace(line)
	} else if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		text, _, recovered := strings.Cut(line, " [recovered")
		s.crash = &note{text: text}
		if recovered && len(s.failed) > 0 {
			s.crashed = []string{s.deepestFailed()}
		}
	} else if s.current != "" && (strings.HasPrefix(line, "    ") || strings.HasPrefix(s.current, "Example")) {
		s.log(line)
	} else if line != "" && line != "PASS" && !strings.HasPrefix(line, "exit status ") && !strings.HasPrefix(line, "coverage: ") {
		s.last = line
	}
}

func (s *goStream) verdict(indented bool, verdict, name string) {
	if indented && !strings.Contains(name, "/") {
		return // a test is quoting the output of another
	}
	s.current = name
	if verdict != "FAIL" {
		delete(s.logs, name)
		s.current = ""
	} else if len(s.failed) <= maxFailures && len(name) < maxName {
		s.failed = append(s.failed, strings.Clone(name))
	}
}

// deepestFailed gives the subtest that the last verdicts lead to. With -json it comes before its parents.
func (s *goStream) deepestFailed() string {
	name := s.failed[len(s.failed)-1]
	for _, earlier := range slices.Backward(s.failed[:len(s.failed)-1]) {
		if !strings.HasPrefix(earlier, name+"/") {
			break
		}
		name = earlier
	}
	return name
}

func (s *goStream) log(line string) {
	l := s.logs[s.current]
	if l == nil {
		if len(s.logs) >= maxFailures || len(s.current) >= maxName {
			return
		}
		l = new(goLog)
		s.logs[s.current] = l
	}
	if l.closed {
		return
	}
	if m := match(line, ".go:", goEntry); m != nil {
		l.closed = failureWords().MatchString(l.text)
		if !l.closed {
			l.note = note{}
			l.at(m[1], m[2])
			l.addText(m[3])
		}
		return
	}
	text := strings.TrimSpace(line)
	if !strings.HasPrefix(text, "Error Trace:") && !strings.HasPrefix(text, "Test: ") && !goFrame().MatchString(line) {
		l.addText(text)
	}
}

func (s *goStream) trace(line string) {
	if m := goRunning().FindStringSubmatch(line); m != nil && s.running && len(s.crashed) < maxFailures {
		s.crashed = append(s.crashed, m[1])
		return
	}
	s.running = line == "\trunning tests:"
	if m := match(line, ".go:", goFrame); m != nil {
		s.crash.at(m[1], m[2])
	} else if len(s.crashed) == 0 {
		if m := goTestCall().FindStringSubmatch(line); m != nil && m[1] != "TestMain" {
			s.crashed = []string{m[1]}
		}
	}
}

// report adds the tests that failed, but not those that only hold one. It reports whether there are any.
func (s *goStream) report(to *recorder, pkg string) bool {
	names := slices.Concat(s.failed, s.crashed)
	parents := map[string]bool{}
	for _, name := range names {
		for i := range name {
			if name[i] == '/' {
				parents[name[:i]] = true
			}
		}
	}
	for _, name := range names {
		l := cmp.Or(s.logs[name], new(goLog))
		if slices.Contains(s.crashed, name) && !parents[name] {
			to.add(s.crash.failure(ID{pkg, name}, pkg))
		} else if !parents[name] {
			to.add(l.failure(ID{pkg, name}, pkg))
		}
	}
	return len(names) > 0
}
