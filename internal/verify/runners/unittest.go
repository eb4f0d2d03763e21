package runners

import (
	"regexp"
	"strconv"
	"strings"
)

// Unittest is Python's own runner. A suite is a file.
var Unittest = &Runner{
	Name:      "unittest",
	SplitName: func(test string) (string, []string) { return afterLast(test, "."), nil },
	newReader: func() lineReader { return new(unittestReader) },
	passed:    regexp.MustCompile(`^(\w+) \([\w.]+\) \.\.\. ok$`),
	tally:     unittestEnd,
}

// Django prints as Unittest does.
var Django = &Runner{Name: "manage.py test"}

var (
	unittestTitle = regexp.MustCompile(`^(?:FAIL|ERROR): ([\w.]+) \(([\w.<>]+)\)`)
	unittestFrame = regexp.MustCompile(`^  File "(.+)", line (\d+)`)
	unittestEnd   = regexp.MustCompile(`^Ran \d+ tests? in [\d.]+s$`)
	unittestSkips = regexp.MustCompile(`^(?:OK|FAILED) \(.*skipped=(\d+)`)
)

// A unittestReader reads the tracebacks that unittest prints at its end.
type unittestReader struct {
	rounds int
	block
}

func (u *unittestReader) line(r recorder, line string) {
	if m := match(line, ": ", unittestTitle); m != nil {
		u.flush(r)
		u.ids = []ID{unittestID(m[1], m[2])}
		if strings.Contains(m[2], "._FailedTest") { // which it counts as a test
			r.Ran--
		}
	} else if match(line, "Ran ", unittestEnd) != nil {
		u.flush(r)
		r.finish(r.round(u.rounds))
		u.rounds++
	} else if m := match(line, "skipped=", unittestSkips); m != nil {
		skipped, _ := strconv.Atoi(m[1])
		r.Ran -= skipped
	} else if len(u.ids) == 0 {
		return
	} else if m := match(line, "File ", unittestFrame); m != nil {
		u.text, u.messageEnded = "", true // the message follows the last frame
		u.at(m[1], m[2])
	} else if u.messageEnded && line != "" && line[0] != ' ' {
		u.text, u.messageEnded = line[:min(len(line), maxNote)], false
	}
}

func (u *unittestReader) flush(r recorder) { u.report(r, u.rounds) }

// unittestID reads a title such as "test_a (pkg.mod.Class.test_a)". Before Python 3.11 the name is not repeated.
func unittestID(name, where string) ID {
	file := func(module string) string { return strings.ReplaceAll(module, ".", "/") + ".py" }
	where = strings.TrimSuffix(where, "."+name)
	dot := strings.LastIndex(where, ".")
	switch {
	case strings.HasSuffix(where, "._FailedTest"):
		return ID{Suite: file(name)}
	case dot < 0 || strings.HasSuffix(name, "Module"):
		return ID{Suite: file(where)}
	case name == "setUpClass":
		return ID{Suite: file(where[:dot])}
	}
	return ID{file(where[:dot]), where[dot+1:] + "." + name}
}
