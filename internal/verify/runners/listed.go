package runners

import (
	"cmp"
	"regexp"
	"strings"

	"squiggle/internal/lazy"
)

// A listing describes a runner that lists its failures, each under a title, and counts its tests in one line.
type listing struct {
	// title has the groups test and, optionally, suite and message. tally has groups total and skipped, which are summed.
	title, tally string
	// heading, if set, starts a list. Only one whose first group matches is of failures.
	heading string
	// tallyFirst is set if the list follows the tally, and each test's name its title.
	tallyFirst bool
}

func (l listing) reader() func(*recorder) lineReader {
	title, tally, heading := lazy.Regexp(l.title), lazy.Regexp(l.tally), lazy.Regexp(cmp.Or(l.heading, `^\b$`))
	return func(r *recorder) lineReader {
		return &listReader{recorder: r, title: title(), counts: tally(), heading: heading(), tallyFirst: l.tallyFirst, inList: l.heading == ""}
	}
}

// A listReader keeps its failures back until it has seen a tally, since many runners' titles are alike.
type listReader struct {
	*recorder
	title, counts, heading *regexp.Regexp
	tallyFirst, inList     bool
	found                  []Failure
}

func (l *listReader) line(line string) {
	if m := l.counts.FindStringSubmatch(line); m != nil {
		l.end()
		for i, name := range l.counts.SubexpNames() {
			l.tally(number(m[i]) * map[string]int{"total": 1, "skipped": -1}[name])
		}
		l.endRound(true)
	} else if m := l.heading.FindStringSubmatch(line); m != nil {
		l.end()
		l.inList = m[1] != ""
	} else if m := l.title.FindStringSubmatch(line); l.inList && m != nil {
		l.end()
		groups := map[string]string{}
		for i, name := range l.title.SubexpNames() {
			groups[name] = m[i]
		}
		l.start(ID{groups["suite"], groups["test"]})
		l.addText(groups["message"])
		l.placeIn(line)
	} else if len(l.ids) > 0 && l.tallyFirst && l.ids[0].Test == "" {
		l.ids[0].Test = line
	} else if len(l.ids) > 0 {
		l.detail(line)
	}
}

var listEnd = lazy.Regexp(`^(?:Finished in |FAILURES!|ERRORS!|--$|stack ?trace|\.+$)`)

// detail takes a line for part of the message, unless it only gives a place or follows one that does.
func (l *listReader) detail(line string) {
	text := strings.TrimLeft(line, " #")
	at := anyPlace().FindStringIndex(text)
	isFrame := at != nil && at[0] == 0 && !strings.Contains(text, ": ") || strings.Contains(text, ": 0x")
	l.placeIn(line)
	if isFrame || listEnd().MatchString(text) {
		l.messageEnded = l.text != ""
	} else if !l.messageEnded {
		l.addText(text)
	}
}

func (l *listReader) end() {
	round := l.rounds
	if l.tallyFirst {
		round--
	}
	if len(l.ids) > 0 && len(l.found) <= maxFailures {
		l.found = append(l.found, l.failure(l.ids[0], l.round(round)))
	}
	l.block = block{}
}

func (l *listReader) flush() {
	l.end()
	for _, f := range l.found {
		if l.rounds > 0 {
			l.add(f)
		}
	}
}
