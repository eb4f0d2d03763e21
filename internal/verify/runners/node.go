package runners

import (
	"cmp"
	"fmt"
	"strings"

	"squiggle/internal/lazy"
)

// Node is Node.js's own runner. A suite is a file. Its list of failures leaves out the groups
// around a test, so those with the same title in one file are numbered.
var Node = &Runner{
	Name:      "node --test",
	newReader: func(r *recorder) lineReader { return &nodeReader{recorder: r} },
	passed:    lazy.Regexp(`^ *(?:✔|ok \d+ -) (.+?)(?: \([\d.]+ms\))?$`),
	tally:     lazy.Regexp(`^(?:[ℹ#] (?:pass|fail) \d+$|  \d+ (?:passing|failing)\b)`), // Mocha marks a pass alike
	SplitName: func(test string) (string, []string) { return nodeSerial().ReplaceAllString(test, ""), nil },
}

var (
	nodeSerial  = lazy.Regexp(` \(#\d+\)$`)
	nodeEnd     = lazy.Regexp(`^[ℹ#] duration_ms [\d.]+$`)
	nodePlace   = lazy.Regexp(`^(test at | +location: ')(.+):(\d+):\d+'?$`)
	nodeTitle   = lazy.Regexp(`^(?:(✖) | *not ok \d+ - )(.+?)(?: \([\d.]+ms\))?( # TODO.*)?$`)
	nodeThrown  = lazy.Regexp(`^(?:# )?(\w*Error\b.*)`)
	nodeDetails = lazy.Regexp(`^ *(?:at |code: |stack: |\.\.\.$|[⚠✖])`) // what follows a message
)

// A nodeReader reads the list of failures after the spec reporter's summary, and TAP, which is the default before Node.js 23.
type nodeReader struct {
	*recorder
	current  nodeFailure
	uncaught string // the last error that was printed outside any test
	thrown   notes  // by title, the error before it, which is the cause if the title is a file that failed as a whole
}

type nodeFailure struct {
	ID
	note
	unit      string
	inMessage bool
}

func (n *nodeReader) line(line string) {
	if m := nodePlace().FindStringSubmatch(line); m != nil {
		if m[1] == "test at " {
			n.flush()
			n.current.unit, n.current.inMessage = n.round(n.rounds-1), true
		}
		n.current.Suite = m[2]
		n.current.at(m[2], m[3])
	} else if m := nodeTitle().FindStringSubmatch(line); m != nil {
		if m[1] == "" || n.current.Test != "" || !n.current.inMessage {
			n.flush()
			n.current.unit = n.round(n.rounds)
		}
		if m[3] == "" {
			n.current.Test = m[2]
		}
		if n.uncaught != "" {
			n.thrown.of(m[2]).addText(n.uncaught)
			n.uncaught = ""
		}
	} else if match(line, " duration_ms ", nodeEnd) != nil {
		n.flush()
		n.endRound(true)
	} else if m := match(line, "Error", nodeThrown); m != nil {
		n.uncaught = m[1]
	} else if n.current.Suite != "" {
		n.detail(line)
	}
}

func (n *nodeReader) detail(line string) {
	text, starts := strings.CutPrefix(strings.TrimSpace(line), "error: ")
	switch {
	case text == "failureType: 'subtestsFailed'":
		n.current = nodeFailure{}
	case nodeDetails().MatchString(line) || line != "" && line[0] != ' ':
		n.current.inMessage = false
	case n.current.inMessage || starts && n.current.text == "":
		n.current.inMessage = true
		n.current.addText(strings.Trim(strings.TrimPrefix(text, "|-"), "'"))
	}
}

func (n *nodeReader) flush() {
	f := n.current
	n.current = nodeFailure{}
	if f.Suite == "" || f.Test == "" {
		return
	}
	if f.Test == f.Suite || strings.HasSuffix(f.Suite, "/"+f.Test) {
		f.text, f.Test = cmp.Or(n.thrown[f.Test], &f.note).text, ""
	}
	id := f.ID
	for serial := 2; id.Test != "" && n.index[id] && !n.Cut; serial++ {
		id.Test = fmt.Sprintf("%s (#%d)", f.Test, serial)
	}
	n.add(f.failure(id, f.unit))
}
