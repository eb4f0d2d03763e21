package runners

import (
	"regexp"
	"strings"
)

// Jest is Jest. A suite is a file.
var Jest = &Runner{
	Name: "jest", Halted: haltedUnlessFinished,
	Narrow:    narrowScript("--runTestsByPath"),
	SplitName: func(test string) (string, []string) { return afterLast(test, " › "), nil },
	newReader: func() lineReader { return new(jestReader) },
	passed:    regexp.MustCompile(`^ {2,}[✓√] (.+?)(?: \([\d.]+ m?s\))?$`),
	tally:     regexp.MustCompile(`^(?:Tests: .*\d total$|No tests found)`),
	progress:  regexp.MustCompile(`^(?:PASS|FAIL) \S`),
}

var (
	jestFile  = regexp.MustCompile(`^ ?(PASS|FAIL) +(?:\S+ +)??(` + scriptFile + `)(?: \(.*\))?$`)
	jestFrame = regexp.MustCompile(`^ +at (?:.*\()?([^()]+):(\d+):\d+\)?$`)
	jestCode  = regexp.MustCompile(`^ +(?:> )?\d* *\|`)
	jestEnd   = regexp.MustCompile(`^Test Suites: (.*?)(\d+) total$`)
)

// A jestReader reads the failures that Jest prints after each file.
type jestReader struct {
	rounds int
	file   string
	block
}

func (j *jestReader) line(r recorder, line string) {
	if strings.Contains(line, "FAIL ") || strings.Contains(line, "PASS ") {
		if m := jestFile.FindStringSubmatch(line); m != nil {
			j.flush(r)
			j.file = m[2]
			if m[1] == "PASS" {
				j.file = ""
			}
			return
		}
	}
	if m := match(line, "Test Suites: ", jestEnd); m != nil {
		j.flush(r)
		if !stoppedEarly(m[1], m[2]) {
			r.finish(r.round(j.rounds))
		}
		j.rounds, j.file = j.rounds+1, ""
	} else if title, ok := strings.CutPrefix(line, "  ● "); ok {
		j.flush(r)
		if title == "Test suite failed to run" && j.file != "" {
			j.ids = []ID{{Suite: j.file}}
		} else if title != "Console" && (j.file != "" || strings.Contains(title, " › ")) {
			j.ids = []ID{{j.file, title}}
		}
	} else if len(j.ids) == 0 {
		return
	} else if m := match(line, " at ", jestFrame); m != nil {
		j.messageEnded = true
		j.at(m[1], m[2])
	} else if jestCode.MatchString(line) || line != "" && line[0] != ' ' {
		j.messageEnded = true
	} else if !j.messageEnded {
		text, _, _ := strings.Cut(line, " // ") // the matcher's explanation of itself
		j.addText(text)
	}
}

func (j *jestReader) flush(r recorder) { j.report(r, j.rounds) }
