package runners

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/words"
)

// Bounds on what is kept of one output.
const (
	maxFailures = 5000
	maxUnits    = 50000
	maxPlaces   = 24
	maxNote     = 600
	maxName     = 1000
)

// An ID names a test in any version of a project.
type ID struct {
	// Suite is the package, file, class or test program. It is empty if the output does not say.
	Suite string
	// Test is empty if the suite failed as a whole, as by not compiling.
	Test string
}

// Name names the test in messages.
func (id ID) Name() string { return cmp.Or(id.Test, id.Suite) }

// A Failure is a test, or a whole suite, that failed.
type Failure struct {
	ID
	// Runner is nil if no runner's reader could name the failure.
	Runner *Runner
	// Unit is the part of the run that the test belongs to, for Report.Finished.
	Unit string
	// Message is one line. It may be empty.
	Message string
	// Places are as printed, the most useful first. Some may be outside the project.
	Places []Place
}

// A Place is a file, and a line in it or 0.
type Place struct {
	File string
	Line int
}

// A Report is what one run showed.
type Report struct {
	Failures []Failure
	// Finished has the units that ran to their end: a test of theirs that is not in Failures did not fail.
	Finished map[string]bool
	// KeyLine is the line that best says what went wrong, for when no test is named.
	KeyLine Failure
	// ErrorLines counts the lines that read as errors.
	ErrorLines int
	// Cut is set if there were more failures than are kept.
	Cut bool

	// Abandoned is set if a build tool left out the tests of some modules after a failure.
	Abandoned bool
	// Results has the absolute folders in which Gradle left the JUnit files of the tasks that failed.
	Results map[string]bool
	// Ran counts the tests that passed or failed. Uncounted is set if more did, and the output does not say how many.
	Ran       int
	Uncounted bool
	// hidesPasses is set if tests may have passed beside those that failed, with no word of them.
	hidesPasses bool
	// Tallied has the names of the runners that counted their tests.
	Tallied map[string]bool
	// Passed has the SourceName of each test that the output shows to pass.
	Passed map[string]bool
	// Building is set if the output ends within a build.
	Building bool
	passes   int

	index map[ID]bool
}

// A recorder adds one runner's results to a report. Each reader embeds one.
type recorder struct {
	*Report
	runner *Runner
	// rounds counts the runs of the runner that have ended within the command.
	rounds int
	block
}

// A block is the account of an error that is being read, which one or more tests share.
type block struct {
	ids []ID
	note
	messageEnded bool
}

// flush adds the failures of the block.
func (r *recorder) flush() {
	for _, id := range r.ids {
		f := r.failure(id, r.round(r.rounds))
		if id.Suite != "" {
			f.Places = append(f.Places, Place{File: id.Suite})
		}
		r.add(f)
	}
	r.block = block{}
}

// start ends a block, and starts that of a test.
func (r *recorder) start(id ID) {
	r.flush()
	r.ids = []ID{id}
}

// endRound ends a run of the runner, which may have got through all its tests.
func (r *recorder) endRound(finished bool) {
	r.flush()
	if finished {
		r.finish(r.round(r.rounds))
	}
	r.rounds++
}

// round names the unit that is the nth run of the runner within one command.
func (r *recorder) round(n int) string { return r.runner.Name + " " + strconv.Itoa(n) }

// add keeps the first failure of each ID.
func (r *recorder) add(f Failure) {
	f.Runner = r.runner
	f.Suite, f.Test = words.Line(f.Suite, maxName), words.Line(f.Test, maxName)
	if f.Name() == "" || r.index[f.ID] {
		return
	}
	if len(r.Failures) == maxFailures {
		r.Cut = true
		return
	}
	f.Message = words.Line(f.Message, maxNote)
	r.index, r.Failures = with(r.index, f.ID), append(r.Failures, f)
}

func (r *Report) finish(unit string) { r.Finished = with(r.Finished, unit) }

// A note gathers the message and places of a failure. A nil note drops them.
type note struct {
	text   string
	places []Place
}

func (n *note) addText(text string) {
	text = strings.TrimSpace(text)
	if n == nil || text == "" || len(n.text) >= maxNote {
		return
	}
	if n.text != "" {
		n.text += " "
	}
	n.text += words.Line(text, maxNote)
}

func (n *note) at(file, line string) {
	if n != nil && len(n.places) < maxPlaces && file != "" && len(file) < maxName && !foreign().MatchString(file) {
		n.places = append(n.places, Place{strings.Clone(fspath.FromURI(file)), number(line)})
	}
}

// placeIn adds the first place that a text mentions.
func (n *note) placeIn(text string) {
	if m := anyPlace().FindStringSubmatch(text); m != nil {
		n.at(m[1], m[2])
	}
}

var foreign = lazy.Regexp(`(?:^|/)(?:node_modules|site-packages|rustc|lib/python[\d.]+)/|^node:|^_testmain|` +
	`(?:^|/src/)(?:testing|runtime|time|sync|reflect)/\w+\.go$`)

func (n *note) failure(id ID, unit string) Failure {
	if n == nil {
		n = new(note)
	}
	return Failure{ID: id, Unit: unit, Message: n.text, Places: slices.Clone(n.places)}
}

// notes holds a bounded number of notes by name.
type notes map[string]*note

// of returns the note of a name, which is nil if there is no room for it.
func (m *notes) of(name string) *note {
	if *m == nil {
		*m = notes{}
	}
	if (*m)[name] == nil && len(*m) < maxFailures && len(name) < maxName {
		(*m)[strings.Clone(name)] = new(note)
	}
	return (*m)[name]
}

// match is FindStringSubmatch behind a test that spares most lines the cost.
func match(line, needed string, pattern lazy.Pattern) []string {
	if !strings.Contains(line, needed) {
		return nil
	}
	return pattern().FindStringSubmatch(line)
}

// number reads digits, and gives zero for anything else.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
