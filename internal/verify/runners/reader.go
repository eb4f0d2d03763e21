package runners

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

// maxLine is how much of a line is read.
const maxLine = 16 << 10

// A Reader turns the output that is written to it into a Report.
type Reader struct {
	// Rewrite, if set, is applied to each line first.
	Rewrite func(line string) string
	// Progress, if set, gets each line that shows a step of the run.
	Progress func(line string)

	report  Report
	partial []byte
	readers []lineReader
	keyLine keyLine
	// returned is set while the last line has been ended by a carriage return alone.
	returned bool
}

// A lineReader reads one runner's part of an output. Its recorder has count, and the usual flush, which is called at the end.
type lineReader interface {
	line(line string)
	count(line string) bool
	flush()
}

// An eventReader is a lineReader whose runner can also print JSON. If a line is that, event reads it and gives the text that it carries.
type eventReader interface {
	event(line string) (text string, ok bool)
}

// Read gives the report of a whole or clipped output.
func Read(output string) *Report {
	var r Reader
	_, _ = r.Write([]byte(output))
	return r.Close()
}

func (r *Reader) Write(p []byte) (int, error) {
	for _, c := range p {
		switch {
		case c == '\n' && !r.returned, c == '\r' && len(r.partial) > 0: // a line that is then drawn over counts too
			r.line()
			r.returned = c == '\r'
		case c != '\r':
			r.returned = false
			if c != '\n' && len(r.partial) < maxLine {
				r.partial = append(r.partial, c)
			}
		}
	}
	return len(p), nil
}

// Close ends the output.
func (r *Reader) Close() *Report {
	r.line()
	for _, reader := range r.readers {
		reader.flush()
	}
	r.report.KeyLine, r.report.ErrorLines = r.keyLine.failure(), r.keyLine.errorLines
	if len(r.report.Tallied) == 0 {
		r.report.Ran = r.report.passes + r.report.named()
	}
	return &r.report
}

var (
	ansiEscape = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)
	// taskPrefix is what turbo and pnpm put before the lines of each package.
	taskPrefix = lazy.Regexp(`^[@\w./-]+[: ]test(?::[\w-]+)?:(?: |$)`)
)

func (r *Reader) line() {
	line := strings.TrimRight(string(r.partial), " ")
	r.partial = r.partial[:0]
	if strings.Contains(line, "\x1b") {
		line = strings.TrimRight(ansiEscape().ReplaceAllString(line, ""), " ")
	}
	if m := match(line, "test:", taskPrefix); m != nil {
		line = line[len(m[0]):]
	}
	if r.Rewrite != nil {
		line = r.Rewrite(line)
	}
	line = r.dispatch(line)
	r.keyLine.line(line)
	for _, reader := range r.readers {
		if reader.count(line) {
			break
		}
	}
	isStep := func(runner *Runner) bool { return runner.progress != nil && runner.progress().MatchString(line) }
	if r.Progress != nil && slices.ContainsFunc(All, isStep) {
		r.Progress(words.Line(line, 200))
	}
}

// dispatch gives a line to the runners' readers, and returns the text that it carries.
func (r *Reader) dispatch(line string) string {
	if r.readers == nil {
		for _, runner := range All {
			if runner.newReader != nil {
				r.readers = append(r.readers, runner.newReader(&recorder{Report: &r.report, runner: runner}))
			}
		}
	}
	for _, reader := range r.readers {
		if events, ok := reader.(eventReader); ok {
			if text, ok := events.event(line); ok {
				return text
			}
		}
		reader.line(line)
	}
	return line
}

// A keyLine keeps the first line that best reads as an error, or else the last line.
type keyLine struct {
	text       string
	rank       int
	errorLines int
}

var (
	// anyPlace is path:line, or TypeScript's path(line,col).
	anyPlace = lazy.Regexp(`([\w@./\\-]+\.[A-Za-z]\w*)[:(](\d+)`)
	// wrapper matches the lines in which a program only says that another failed.
	wrapper = lazy.Regexp(`^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving)|` +
		`npm (?:error|ERR!) (?:code|path|command|workspace|location|Lifecycle|A complete)|npm (?:warn|notice)|> |exit status \d|FAIL$|` +
		`Node\.js v|error Command failed|.{0,4}ELIFECYCLE)`)
	trouble = lazy.Regexp(`(?i)^✖ |error\b|exception\b|` +
		`\b(?:fail(?:s|ed|ure)?|fatal|panic(?:ked)?|cannot|not found|no such|denied|expected|missing|not ok)\b`)
	benign = lazy.Regexp(`(?i)^[✔✓] |^\W*(?:ok|pass(?:ed)?|warning|raise|throw)\b|\b(?:0|no) (?:errors?|fail)|warning:|` +
		`^(?:===|---) (?:RUN|PASS)`)
)

func (t *keyLine) line(line string) {
	const best = 3
	line = strings.TrimSpace(line)
	if line == "" || t.errorLines == maxFailures {
		return
	}
	line = line[:min(len(line), maxNote)]
	rank := 1
	if wrapper().MatchString(line) {
		rank = 0
	} else if !benign().MatchString(line) {
		if at := anyPlace().FindStringIndex(line); at != nil && at[0] == 0 && strings.Contains(line[at[1]:], ": ") {
			rank = best
		} else if trouble().MatchString(line) {
			rank = 2
		}
	}
	if rank > 1 {
		t.errorLines++
	}
	if rank > t.rank || rank == t.rank && rank <= 1 {
		t.text, t.rank = line, rank
	}
}

func (t *keyLine) failure() Failure {
	var n note
	n.addText(t.text)
	n.placeIn(t.text)
	return n.failure(ID{}, "")
}
