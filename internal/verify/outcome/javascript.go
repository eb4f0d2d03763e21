package outcome

import (
	"regexp"
	"strconv"
	"strings"
)

// A block is the account of an error, which one or more tests share.
type block struct {
	ids []ID
	note
	said bool // the message has ended
}

func (b *block) report(r *Report, kind Kind, rounds int) {
	for _, id := range b.ids {
		f := b.failure(kind, id, round(kind, rounds))
		f.Places = append(f.Places, Place{File: id.Suite})
		r.add(f)
	}
	*b = block{}
}

const scriptFile = `\S+\.(?:[cm]?[jt]sx?|vue|svelte)`

var (
	vitestFail  = regexp.MustCompile(`^ ?FAIL  (?:\|.*?\| | ?\S+  ?)?(` + scriptFile + `)(?::\d+:\d+)?(?: > (.+)| \[ .* \])$`)
	vitestFrame = regexp.MustCompile(`^ ❯ (?:.* )?(\S+):(\d+):\d+$`)
	vitestEnd   = regexp.MustCompile(`^ *Test Files  (.*) \((\d+)\)$`)
	vitestTests = regexp.MustCompile(`^ *Tests  (.*) \((\d+)\)$`)
	vitestStray = regexp.MustCompile(`^⎯+ (?:Unhandled Rejection|Unhandled Error|Uncaught Exception) ⎯+$`)
	jestFile    = regexp.MustCompile(`^ ?(PASS|FAIL) +(?:\S+ +)??(` + scriptFile + `)(?: \(.*\))?$`)
	jestFrame   = regexp.MustCompile(`^ +at (?:.*\()?([^()]+):(\d+):\d+\)?$`)
	jestCode    = regexp.MustCompile(`^ +(?:> )?\d* *\|`)
	jestEnd     = regexp.MustCompile(`^Test Suites: (.*?)(\d+) total$`)
	scriptCount = regexp.MustCompile(`(\d+) (?:failed|passed|skipped|todo|expected)`)
)

// bailed reports whether the counts of a summary fall short of its total, as after --bail.
func bailed(counts, total string) bool {
	left, _ := strconv.Atoi(total)
	for _, m := range scriptCount.FindAllStringSubmatch(counts, -1) {
		n, _ := strconv.Atoi(m[1])
		left -= n
	}
	return left > 0
}

// stray stands for the errors that Vitest caught outside any test. It has no suite, so no run is narrowed to it.
var stray = ID{Test: "(unhandled error)"}

// A vitestReader reads the list of failures that Vitest prints at its end.
type vitestReader struct {
	rounds int
	block
}

func (v *vitestReader) line(r *Report, line string) {
	if m := match(line, "FAIL  ", vitestFail); m != nil {
		if v.text != "" || len(v.ids) >= maxFailures {
			v.flush(r)
		}
		v.ids = append(v.ids, ID{m[1], m[2]})
	} else if match(line, "⎯ Un", vitestStray) != nil {
		v.flush(r)
		v.ids = []ID{stray}
	} else if m := match(line, "Test Files  ", vitestEnd); m != nil {
		if v.flush(r); !bailed(m[1], m[2]) {
			r.finish(round(Vitest, v.rounds))
		}
		v.rounds++
	} else if m := match(line, "Tests  ", vitestTests); m != nil && bailed(m[1], m[2]) {
		delete(r.Finished, round(Vitest, v.rounds-1))
	} else if len(v.ids) == 0 {
		return
	} else if strings.HasPrefix(line, "⎯") {
		v.flush(r)
	} else if m := match(line, "❯", vitestFrame); m != nil {
		v.said = true
		v.at(m[1], m[2])
	} else if v.said = v.said || line == "" && v.text != ""; !v.said {
		v.say(line)
	}
}

func (v *vitestReader) flush(r *Report) { v.report(r, Vitest, v.rounds) }

// A jestReader reads the failures that Jest prints after each file.
type jestReader struct {
	rounds int
	file   string
	block
}

func (j *jestReader) line(r *Report, line string) {
	if strings.Contains(line, "FAIL ") || strings.Contains(line, "PASS ") {
		if m := jestFile.FindStringSubmatch(line); m != nil {
			j.flush(r)
			if j.file = m[2]; m[1] == "PASS" {
				j.file = ""
			}
			return
		}
	}
	if m := match(line, "Test Suites: ", jestEnd); m != nil {
		if j.flush(r); !bailed(m[1], m[2]) {
			r.finish(round(Jest, j.rounds))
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
		j.said = true
		j.at(m[1], m[2])
	} else if j.said = j.said || jestCode.MatchString(line) || line != "" && line[0] != ' '; !j.said {
		text, _, _ := strings.Cut(line, " // ") // the matcher's explanation of itself
		j.say(text)
	}
}

func (j *jestReader) flush(r *Report) { j.report(r, Jest, j.rounds) }
