package runners

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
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

func (l listing) reader() func() lineReader {
	start := sync.OnceValue(func() listReader {
		return listReader{
			listing: l, inList: l.heading == "",
			isTitle: regexp.MustCompile(l.title), isTally: regexp.MustCompile(l.tally),
			isHeading: regexp.MustCompile(cmp.Or(l.heading, `^\b$`)),
		}
	})
	return func() lineReader { return new(start()) }
}

// A listReader keeps its failures back until it has seen a tally, since many runners' titles are alike.
type listReader struct {
	listing
	isTitle, isTally, isHeading *regexp.Regexp

	rounds               int
	inList, messageEnded bool
	id                   ID
	note                 *note // nil between failures
	found                []Failure
}

func (l *listReader) line(r recorder, line string) {
	if m := l.isTally.FindStringSubmatch(line); m != nil {
		l.end(r)
		for i, name := range l.isTally.SubexpNames() {
			n, _ := strconv.Atoi(m[i])
			r.Ran += n * map[string]int{"total": 1, "skipped": -1}[name]
		}
		r.Tallied = with(r.Tallied, r.runner.Name)
		r.finish(r.round(l.rounds))
		l.rounds++
	} else if m := l.isHeading.FindStringSubmatch(line); m != nil {
		l.end(r)
		l.inList = m[1] != ""
	} else if m := l.isTitle.FindStringSubmatch(line); l.inList && m != nil {
		l.end(r)
		group := func(name string) string {
			if i := l.isTitle.SubexpIndex(name); i >= 0 {
				return m[i]
			}
			return ""
		}
		l.id, l.note, l.messageEnded = ID{group("suite"), group("test")}, new(note), false
		l.note.addText(group("message"))
		l.places(line)
	} else if l.note != nil && l.tallyFirst && l.id.Test == "" {
		l.id.Test = line
	} else if l.note != nil {
		l.detail(line)
	}
}

var listEnd = regexp.MustCompile(`^(?:Finished in |FAILURES!|ERRORS!|--$|stack ?trace|\.+$)`)

// detail takes a line for part of the message, unless it only gives a place or follows one that does.
func (l *listReader) detail(line string) {
	text := strings.TrimLeft(line, " #")
	at := anyPlace.FindStringIndex(text)
	isFrame := at != nil && at[0] == 0 && !strings.Contains(text, ": ") || strings.Contains(text, ": 0x")
	l.places(line)
	if isFrame || listEnd.MatchString(text) {
		l.messageEnded = l.note.text != ""
	} else if !l.messageEnded {
		l.note.addText(text)
	}
}

func (l *listReader) places(line string) {
	if m := anyPlace.FindStringSubmatch(line); m != nil {
		l.note.at(m[1], m[2])
	}
}

func (l *listReader) end(r recorder) {
	round := l.rounds
	if l.tallyFirst {
		round--
	}
	if l.note != nil && len(l.found) <= maxFailures {
		l.found = append(l.found, l.note.failure(l.id, r.round(round)))
	}
	l.note = nil
}

func (l *listReader) flush(r recorder) {
	l.end(r)
	for _, f := range l.found {
		if l.rounds > 0 {
			r.add(f)
		}
	}
}
