package runners

import (
	"strings"

	"squiggle/internal/lazy"
)

// Unittest is Python's own runner. A suite is a file.
var Unittest = &Runner{
	Name:      "unittest",
	SplitName: func(test string) (string, []string) { return afterLast(test, "."), nil },
	newReader: func(r *recorder) lineReader { return &unittestReader{recorder: r} },
	passed:    lazy.Regexp(`^(\w+) \([\w.]+\) \.\.\. ok$`),
	tally:     unittestEnd,
}

// Django prints as Unittest does.
var Django = &Runner{Name: "manage.py test"}

var (
	unittestTitle = lazy.Regexp(`^(?:FAIL|ERROR): ([\w.]+) \(([\w.<>]+)\)`)
	unittestFrame = lazy.Regexp(`^  File "(.+)", line (\d+)`)
	unittestEnd   = lazy.Regexp(`^Ran \d+ tests? in [\d.]+s$`)
	unittestSkips = lazy.Regexp(`^(?:OK|FAILED) \(.*skipped=(\d+)`)
)

// A unittestReader reads the tracebacks that unittest prints at its end.
type unittestReader struct{ *recorder }

func (u *unittestReader) line(line string) {
	if m := match(line, ": ", unittestTitle); m != nil {
		u.start(unittestID(m[1], m[2]))
		if strings.Contains(m[2], "._FailedTest") { // which it counts as a test
			u.Ran--
		}
	} else if match(line, "Ran ", unittestEnd) != nil {
		u.endRound(true)
	} else if m := match(line, "skipped=", unittestSkips); m != nil {
		u.Ran -= number(m[1])
	} else if len(u.ids) == 0 {
		return
	} else if m := match(line, "File ", unittestFrame); m != nil {
		u.text, u.messageEnded = "", true // the message follows the last frame
		u.at(m[1], m[2])
	} else if u.messageEnded && line != "" && line[0] != ' ' {
		u.text, u.messageEnded = line[:min(len(line), maxNote)], false
	}
}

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
