package runners

import (
	"strings"

	"squiggle/internal/lazy"
)

// Jest is Jest. A suite is a file.
var Jest = &Runner{
	Name: "jest", Halted: haltedUnlessFinished,
	Narrow:    narrowScript("--runTestsByPath"),
	SplitName: func(test string) (string, []string) { return afterLast(test, " › "), nil },
	newReader: func(r *recorder) lineReader { return &jestReader{recorder: r} },
	passed:    lazy.Regexp(`^ {2,}[✓√] (.+?)(?: \([\d.]+ m?s\))?$`),
	tally:     lazy.Regexp(`^(?:Tests: .*\d total$|No tests found)`),
	progress:  lazy.Regexp(`^(?:PASS|FAIL) \S`),
}

var (
	jestFile  = lazy.Regexp(`^ ?FAIL +(?:\S+ +)??(` + scriptFile + `)(?: \(.*\))?$`)
	jestFrame = lazy.Regexp(`^ +at (?:.*\()?([^()]+):(\d+):\d+\)?$`)
	jestCode  = lazy.Regexp(`^ +(?:> )?\d* *\|`)
	jestEnd   = lazy.Regexp(`^Test Suites: (.*?)(\d+) total$`)
)

// A jestReader reads the failures that Jest prints after each file.
type jestReader struct {
	*recorder
	file string // "" unless it has failures
}

func (j *jestReader) line(line string) {
	if m := match(line, "FAIL ", jestFile); m != nil {
		j.flush()
		j.file = m[1]
	} else if strings.HasPrefix(strings.TrimPrefix(line, " "), "PASS ") {
		j.flush()
		j.file = ""
	} else if m := match(line, "Test Suites: ", jestEnd); m != nil {
		j.endRound(!stoppedEarly(m[1], m[2]))
		j.file = ""
	} else if title, ok := strings.CutPrefix(line, "  ● "); ok {
		j.flush()
		if title == "Test suite failed to run" && j.file != "" {
			j.start(ID{Suite: j.file})
		} else if title != "Console" && (j.file != "" || strings.Contains(title, " › ")) {
			j.start(ID{j.file, title})
		}
	} else if len(j.ids) == 0 {
		return
	} else if m := match(line, " at ", jestFrame); m != nil {
		j.messageEnded = true
		j.at(m[1], m[2])
	} else if jestCode().MatchString(line) || line != "" && line[0] != ' ' {
		j.messageEnded = true
	} else if !j.messageEnded {
		text, _, _ := strings.Cut(line, " // ") // the matcher's explanation of itself
		j.addText(text)
	}
}
