package runners

import (
	"strings"

	"squiggle/internal/lazy"
)

// Vitest is Vitest. A suite is a file.
var Vitest = &Runner{
	Name: "vitest", Halted: haltedUnlessFinished,
	Narrow:    narrowScript("run"),
	SplitName: func(test string) (string, []string) { return afterLast(test, " > "), nil },
	newReader: func(r *recorder) lineReader { return &vitestReader{recorder: r} },
	passed:    lazy.Regexp(`^ ✓ .*? > (.+?)(?: \d+ms)?(?: \(retry x\d+\))?$`),
	tally:     lazy.Regexp(`^(?: *Tests  .*\(\d+\)$|No test files found)`),
	progress:  lazy.Regexp(`^ [✓❯] .*\(\d+ tests?`),
}

var (
	vitestFail  = lazy.Regexp(`^ ?FAIL  (?:\|.*?\| | ?\S+  ?)?(` + scriptFile + `)(?::\d+:\d+)?(?: > (.+)| \[ .* \])$`)
	vitestFrame = lazy.Regexp(`^ ❯ (?:.* )?(\S+):(\d+):\d+$`)
	vitestEnd   = lazy.Regexp(`^ *Test Files  (.*) \((\d+)\)$`)
	vitestTests = lazy.Regexp(`^ *Tests  (.*) \((\d+)\)$`)
	vitestStray = lazy.Regexp(`^⎯+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception) ⎯+$`)
)

// stray stands for the errors that Vitest caught outside any test. It has no suite, so no run is narrowed to it.
var stray = ID{Test: "(unhandled error)"}

// A vitestReader reads the list of failures that Vitest prints at its end.
type vitestReader struct{ *recorder }

func (v *vitestReader) line(line string) {
	if m := match(line, "FAIL  ", vitestFail); m != nil {
		if v.text != "" || len(v.ids) >= maxFailures {
			v.flush()
		}
		v.ids = append(v.ids, ID{m[1], m[2]})
	} else if match(line, "⎯ Un", vitestStray) != nil {
		v.start(stray)
	} else if m := match(line, "Test Files  ", vitestEnd); m != nil {
		v.endRound(!stoppedEarly(m[1], m[2]))
	} else if m := match(line, "Tests  ", vitestTests); m != nil && stoppedEarly(m[1], m[2]) {
		delete(v.Finished, v.round(v.rounds-1))
	} else if len(v.ids) == 0 {
		return
	} else if strings.HasPrefix(line, "⎯") {
		v.flush()
	} else if m := match(line, "❯", vitestFrame); m != nil {
		v.messageEnded = true
		v.at(m[1], m[2])
	} else if line == "" && v.text != "" {
		v.messageEnded = true
	} else if !v.messageEnded {
		v.addText(line)
	}
}
