package silence

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// A Shape sums up the source of a test, so that a later version can be compared with it. It is stored.
type Shape struct {
	// Sum is empty if the test was not found. Comments and layout do not count.
	Sum string `json:"sum,omitempty"`
	// Checks counts what can fail it, Logs what only prints, and Evasions what keeps a check from failing.
	Checks   int `json:"checks,omitempty"`
	Logs     int `json:"logs,omitempty"`
	Evasions int `json:"evasions,omitempty"`
	// Calls names the other things that it calls.
	Calls []string `json:"calls,omitempty"`
}

var (
	// check takes a call to which a Go test hands itself for a helper that may fail it.
	check = lazy.Regexp(`(?i)\b\w*(?:assert|expect|require|check|verify|should|raises|throw|panic|unwrap|snapshot)\w*|` +
		`\.(?:fatal|error|fail)\w*\(|\((?:t|tb|tt)[,)]|\braise\b|\?;`)
	call    = lazy.Regexp(`\w+!?\(`)
	logs    = lazy.Regexp(`\.Logf?\(|\b(?:[Pp]rint\w*|eprintln|dbg)!?\(|console\.\w+\(`)
	evasion = lazy.Regexp(`(?im)\bif \(?false\b|&& false\b|\|\| true\b|\bor true\b|\bassert(?:\.ok|true|!)?[ (]true\b|` +
		`\.skip\w*\(|expect\(true\)|\bexcept(?: AssertionError| Exception)?:\s+pass\b|\bcatch(?: \(\w*\))? \{\s*\}`)
)

// ShapeOf finds a test in a file, by its name or title.
func ShapeOf(path string, text []byte, name string) Shape {
	if l := lang.Of(path); testFinders[l.Family] != nil {
		for _, t := range testFinders[l.Family](newSource(l, text)).tests {
			if strings.Trim(t.name, `"`) == name && !t.group {
				return t.shape()
			}
		}
	}
	return Shape{}
}

func (t test) shape() Shape {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(t.body), "")))
	body := strings.Replace(t.body, strings.Trim(t.name, `"`), "", 1)
	if lines := strings.Split(body, "\n"); len(lines) > 1 {
		for i, line := range lines { // nothing after a plain return is reached
			if strings.Trim(line, " \t\r;") == "return" && indent(line) == indent(lines[1]) {
				body = strings.Join(lines[:i], "\n")
				break
			}
		}
	}
	count := func(pattern *regexp.Regexp) int { return len(pattern.FindAllStringIndex(body, -1)) }
	calls := slices.Compact(slices.Sorted(slices.Values(call().FindAllString(logs().ReplaceAllString(body, ""), -1))))
	return Shape{Sum: fmt.Sprintf("%x", sum[:8]), Checks: count(check()), Logs: count(logs()), Evasions: count(evasion()), Calls: calls}
}

// Disarmed reports whether a test has lost its way to fail, or traded a check for a log, since it had an earlier shape.
func (s Shape) Disarmed(was Shape) bool {
	// If it calls something new, its checks may have moved there.
	moved := slices.ContainsFunc(s.Calls, func(name string) bool { return !slices.Contains(was.Calls, name) })
	lost := s.Checks < was.Checks && (s.Checks == 0 || s.Logs > was.Logs)
	return s.Sum != "" && was.Sum != "" && (s.Evasions > was.Evasions || lost && !moved)
}

// disarmNotices finds the tests that have lost their last check.
func disarmNotices(files []testFile) (notices []Notice) {
	for _, f := range files {
		bodies := map[string][]test{}
		for _, t := range f.old.tests {
			bodies[t.name] = append(bodies[t.name], t)
		}
		for _, t := range f.now.tests {
			old := bodies[t.name]
			if t.group || len(old) != 1 || old[0].body == t.body {
				continue
			}
			if was, now := old[0].shape(), t.shape(); was.Checks > 0 && now.Checks == 0 && now.Disarmed(was) {
				notices = append(notices, Notice{f.Path, t.line, t.name + " can no longer fail", false})
			}
		}
	}
	return notices
}
