package runners

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// Pytest is pytest. A suite is a file.
var Pytest = &Runner{
	Name: "pytest", Affected: affectedPython, KeepGoing: "--continue-on-collection-errors",
	SplitName: splitPath, Halted: haltedUnlessFinished, LoadsAllFirst: true,
	newReader: func(r *recorder) lineReader { return &pytestReader{recorder: r} },
	passed:    lazy.Regexp(`^(?:PASSED \S+?\.py::(.+)$|\S+?\.py::(.+?) PASSED)`),
	tally:     pytestEnd,
	progress:  lazy.Regexp(`\[ *\d+%\]$`),
	Narrow: func(args, files, names []string) []string {
		if files[0] == "" || !areIdentifiers(names) || slices.Contains(args, "--") || hasFlag(args, "-k") {
			return nil
		}
		return slices.Concat(args, []string{"-k", strings.Join(names, " or ")})
	},
}

// A pytestReader takes names from pytest's summary, and messages from the sections before it.
type pytestReader struct {
	*recorder
	sections notes    // by title, which has no file
	titles   []string // in order
	section  *note
	inside   bool // among the sections
	listed   []pytestEntry
	stopped  bool
}

type pytestEntry struct{ node, message string }

var (
	pytestPart    = lazy.Regexp(`^=+ (.+?) =+$`)
	pytestSection = lazy.Regexp(`^_+ (?:ERROR (?:at \w+ of|collecting) )?(.*[^_ ].*) _+$`)
	pytestListed  = lazy.Regexp(`^(?:FAILED|ERROR|SUBFAILED\S.*?) (\S+?\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - (.*))?$`)
	pytestVerbose = lazy.Regexp(`^(\S+\.py::.+?) (?:FAILED|ERROR)(?: +\[ *\d+%\])?$`)
	pytestPlace   = lazy.Regexp(`^(\S+\.py):(\d+):(?: |$)`)
	pytestEnd     = lazy.Regexp(`^(?:=+ )?(?:\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?)|` +
		`no tests ran).* in [\d.]+s`)
)

func (p *pytestReader) line(line string) {
	switch {
	case match(line, " in ", pytestEnd) != nil:
		finished := !p.stopped
		p.flush()
		p.endRound(finished)
	case strings.HasPrefix(line, "!!!"):
		p.stopped = true
	case strings.HasPrefix(line, "="):
		if m := pytestPart().FindStringSubmatch(line); m != nil {
			p.inside, p.section = m[1] == "FAILURES" || m[1] == "ERRORS", nil
		}
	case p.inside:
		p.detail(line)
	case len(p.listed) <= 2*maxFailures && (strings.Contains(line, "FAILED") || strings.Contains(line, "ERROR")):
		line = line[:min(len(line), maxName+maxNote)]
		if m := pytestListed().FindStringSubmatch(line); m != nil && (strings.Contains(m[1], "::") || strings.HasSuffix(m[1], ".py")) {
			p.listed = append(p.listed, pytestEntry{m[1], m[2]})
		} else if m := pytestVerbose().FindStringSubmatch(line); m != nil {
			p.listed = append(p.listed, pytestEntry{node: m[1]})
		}
	}
}

func (p *pytestReader) detail(line string) {
	if m := match(line, "_ ", pytestSection); m != nil {
		p.section, p.messageEnded = nil, false
		if len(p.titles) < maxFailures {
			// Tests of the same name in two files have sections in the order of the summary.
			title := m[1]
			for p.sections[title] != nil {
				title += "\n"
			}
			p.section, p.titles = p.sections.of(title), append(p.titles, m[1])
		}
	} else if strings.HasPrefix(line, "-----") { // captured output follows
		p.section = nil
	} else if text, ok := strings.CutPrefix(line, "E  "); ok {
		if !p.messageEnded {
			p.section.addText(strings.Replace(text, "+  where ", "where ", 1))
		}
	} else if p.section != nil {
		p.messageEnded = p.section.text != "" && line != "E"
		if m := match(line, ".py:", pytestPlace); m != nil {
			p.section.at(m[1], m[2])
		}
	}
}

func (p *pytestReader) flush() {
	unit, seen := p.round(p.rounds), map[string]bool{}
	for _, entry := range p.listed {
		if seen[entry.node] {
			continue
		}
		seen[entry.node] = true
		file, test, _ := strings.Cut(entry.node, "::")
		n := p.take(file, test)
		if n.text == "" {
			n.addText(entry.message)
		}
		n.at(file, "0")
		p.add(n.failure(ID{file, test}, unit))
	}
	if len(p.listed) == 0 { // the summary was turned off, or clipped away
		for _, title := range p.titles {
			p.add(p.sections[title].failure(ID{Test: title}, unit))
		}
	}
	*p = pytestReader{recorder: p.recorder}
}

// take gives the next section of a test, or an empty note.
func (p *pytestReader) take(file, test string) *note {
	title := file
	if test != "" {
		name, _, _ := strings.Cut(test, "[")
		title = strings.ReplaceAll(name, "::", ".") + test[len(name):]
	}
	for ; ; title += "\n" {
		n, known := p.sections[title]
		if !known {
			return new(note)
		}
		if n != nil {
			p.sections[title] = nil
			return n
		}
	}
}
