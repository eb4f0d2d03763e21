package runners

import (
	"regexp"
	"strings"
)

// Vitest is Vitest. A suite is a file.
var Vitest = &Runner{
	Name: "vitest", Halted: haltedUnlessFinished,
	Narrow:    narrowScript("run"),
	SplitName: func(test string) (string, []string) { return afterLast(test, " > "), nil },
	newReader: func() lineReader { return new(vitestReader) },
	passed:    regexp.MustCompile(`^ ✓ .*? > (.+?)(?: \d+ms)?(?: \(retry x\d+\))?$`),
	tally:     regexp.MustCompile(`^(?: *Tests  .*\(\d+\)$|No test files found)`),
	progress:  regexp.MustCompile(`^ [✓❯] .*\(\d+ tests?`),
}

var (
	vitestFail  = regexp.MustCompile(`^ ?FAIL  (?:\|.*?\| | ?\S+  ?)?(` + scriptFile + `)(?::\d+:\d+)?(?: > (.+)| \[ .* \])$`)
	vitestFrame = regexp.MustCompile(`^ ❯ (?:.* )?(\S+):(\d+):\d+$`)
	vitestEnd   = regexp.MustCompile(`^ *Test Files  (.*) \((\d+)\)$`)
	vitestTests = regexp.MustCompile(`^ *Tests  (.*) \((\d+)\)$`)
	vitestStray = regexp.MustCompile(`^⎯+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception) ⎯+$`)
)

// stray stands for the errors that Vitest caught outside any test. It has no suite, so no run is narrowed to it.
var stray = ID{Test: "(unhandled error)"}

// A vitestReader reads the list of failures that Vitest prints at its end.
type vitestReader struct {
	rounds int
	block
}

func (v *vitestReader) line(r recorder, line string) {
	if m := match(line, "FAIL  ", vitestFail); m != nil {
		if v.text != "" || len(v.ids) >= maxFailures {
			v.flush(r)
		}
		v.ids = append(v.ids, ID{m[1], m[2]})
	} else if match(line, "⎯ Un", vitestStray) != nil {
		v.flush(r)
		v.ids = []ID{stray}
	} else if m := match(line, "Test Files  ", vitestEnd); m != nil {
		v.flush(r)
		if !stoppedEarly(m[1], m[2]) {
			r.finish(r.round(v.rounds))
		}
		v.rounds++
	} else if m := match(line, "Tests  ", vitestTests); m != nil && stoppedEarly(m[1], m[2]) {
		delete(r.Finished, r.round(v.rounds-1))
	} else if len(v.ids) == 0 {
		return
	} else if strings.HasPrefix(line, "⎯") {
		v.flush(r)
	} else if m := match(line, "❯", vitestFrame); m != nil {
		v.messageEnded = true
		v.at(m[1], m[2])
	} else if line == "" && v.text != "" {
		v.messageEnded = true
	} else if !v.messageEnded {
		v.addText(line)
	}
}

func (v *vitestReader) flush(r recorder) { v.report(r, v.rounds) }
