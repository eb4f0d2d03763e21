package runners

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Node is Node.js's own runner. A suite is a file. Its list of failures leaves out the groups
// around a test, so those with the same title in one file are numbered.
var Node = &Runner{
	Name:      "node --test",
	newReader: func() lineReader { return new(nodeReader) },
	passed:    regexp.MustCompile(`^ *(?:✔|ok \d+ -) (.+?)(?: \([\d.]+ms\))?$`),
	tally:     regexp.MustCompile(`^(?:[ℹ#] (?:pass|fail) \d+$|  \d+ (?:passing|failing)\b)`), // Mocha marks a pass alike
	SplitName: func(test string) (string, []string) { return nodeSerial.ReplaceAllString(test, ""), nil },
}

var (
	nodeSerial  = regexp.MustCompile(` \(#\d+\)$`)
	nodeEnd     = regexp.MustCompile(`^[ℹ#] duration_ms [\d.]+$`)
	nodePlace   = regexp.MustCompile(`^(test at | +location: ')(.+):(\d+):\d+'?$`)
	nodeTitle   = regexp.MustCompile(`^(?:(✖) | *not ok \d+ - )(.+?)(?: \([\d.]+ms\))?( # TODO.*)?$`)
	nodeThrown  = regexp.MustCompile(`^(?:# )?(\w*Error\b.*)`)
	nodeDetails = regexp.MustCompile(`^ *(?:at |code: |stack: |\.\.\.$|[⚠✖])`) // what follows a message
)

// A nodeReader reads the list of failures after the spec reporter's summary, and TAP, which is the default before Node.js 23.
type nodeReader struct {
	rounds int
	nodeFailure
	uncaught string // the last error that was printed outside any test
	thrown   notes  // by title, the error before it, which is the cause if the title is a file that failed as a whole
}

type nodeFailure struct {
	ID
	note
	unit      string
	inMessage bool
}

func (n *nodeReader) line(r recorder, line string) {
	if m := nodePlace.FindStringSubmatch(line); m != nil {
		if m[1] == "test at " {
			n.flush(r)
			n.unit, n.inMessage = r.round(n.rounds-1), true
		}
		n.Suite = m[2]
		n.at(m[2], m[3])
	} else if m := nodeTitle.FindStringSubmatch(line); m != nil {
		if m[1] == "" || n.Test != "" || !n.inMessage {
			n.flush(r)
			n.unit = r.round(n.rounds)
		}
		if m[3] == "" {
			n.Test = m[2]
		}
		if n.uncaught != "" {
			n.thrown.of(m[2]).addText(n.uncaught)
			n.uncaught = ""
		}
	} else if match(line, " duration_ms ", nodeEnd) != nil {
		n.flush(r)
		r.finish(r.round(n.rounds))
		n.rounds++
	} else if m := match(line, "Error", nodeThrown); m != nil {
		n.uncaught = m[1]
	} else if n.Suite != "" {
		n.detail(line)
	}
}

func (n *nodeReader) detail(line string) {
	text, starts := strings.CutPrefix(strings.TrimSpace(line), "error: ")
	switch {
	case text == "failureType: 'subtestsFailed'":
		n.nodeFailure = nodeFailure{}
	case nodeDetails.MatchString(line) || line != "" && line[0] != ' ':
		n.inMessage = false
	case n.inMessage || starts && n.text == "":
		n.inMessage = true
		n.addText(strings.Trim(strings.TrimPrefix(text, "|-"), "'"))
	}
}

func (n *nodeReader) flush(r recorder) {
	f := n.nodeFailure
	n.nodeFailure = nodeFailure{}
	if f.Suite == "" || f.Test == "" {
		return
	}
	if f.Test == f.Suite || strings.HasSuffix(f.Suite, "/"+f.Test) {
		f.text, f.Test = cmp.Or(n.thrown[f.Test], &f.note).text, ""
	}
	id := f.ID
	for serial := 2; id.Test != "" && r.index[id] && !r.Cut; serial++ {
		id.Test = fmt.Sprintf("%s (#%d)", f.Test, serial)
	}
	r.add(f.failure(id, f.unit))
}
