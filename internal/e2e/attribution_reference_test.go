package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file is the reference for TestAttribution. It knows one rule: an error belongs to whoever
// first caused it, wherever it moves and however often it leaves and comes back.
//
// Each error is the use of a name that has no declaration, and no name is broken twice. So the name identifies the error.

// sources are the texts of the project's Go files, by path.
type sources map[string]string

var (
	nameUsed      = regexp.MustCompile(`(?m)^var _ = (\w+)$`)
	nameDeclared  = regexp.MustCompile(`(?m)^const (\w+) = 0$`)
	nameReported  = regexp.MustCompile(`undefined: (\w+)`)
	placeReported = regexp.MustCompile(`\w+\.go:\d+`)
	countFixed    = regexp.MustCompile(`(\d+) fixed`)
)

// A sourceLine is a line of a file, counted from 1.
type sourceLine struct {
	path string
	line int
}

func (l sourceLine) String() string { return fmt.Sprintf("%s:%d", l.path, l.line) }

// find gives the line of each name that a pattern captures.
func (s sources) find(pattern *regexp.Regexp) map[string]sourceLine {
	found := map[string]sourceLine{}
	for path, text := range s {
		for i, line := range strings.Split(text, "\n") {
			if match := pattern.FindStringSubmatch(line); match != nil {
				found[match[1]] = sourceLine{path, i + 1}
			}
		}
	}
	return found
}

func (s sources) errors() map[string]sourceLine {
	used := s.find(nameUsed)
	for name := range s.find(nameDeclared) {
		delete(used, name)
	}
	return used
}

// differing lists the files that are not the same in another version.
func (s sources) differing(other sources) []string {
	both := maps.Clone(s)
	maps.Copy(both, other)
	return slices.DeleteFunc(sortedNames(both), func(path string) bool { return s[path] == other[path] })
}

// taking gives a version that has some paths as they are in another.
func (s sources) taking(paths []string, other sources) sources {
	mixed := maps.Clone(s)
	for _, path := range paths {
		mixed[path] = other[path]
	}
	return mixed
}

func (s sources) errorsNotIn(other sources) []string {
	return namesExcept(sortedNames(s.errors()), sortedNames(other.errors()))
}

func sortedNames[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// An author is an agent or the user, with what the reference expects squiggle to remember of it.
type author struct {
	name   string
	host   *world  // nil for the user
	parent *author // of a subagent

	told    []string // the open errors that it knows of
	away    []string // those of told that have been absent since
	suspect []string // errors that may be its own, which it has yet to hear of
	popped  []string // errors that its call brings back from the stash
	changed bool     // it has changed a file since the prompt
	holds   int      // stops held since the prompt
	held    []string // the sets of errors that a stop was held for
}

type attribution struct {
	files   sources
	authors map[string]*author // by error; nil if it is old or its author is uncertain
}

// record takes the files as a step has left them. Errors that were never seen before are by's.
func (r *attribution) record(files sources, by *author) {
	for name := range files.errors() {
		if _, seen := r.authors[name]; !seen {
			r.authors[name] = by
		}
	}
	r.files = files
}

// open lists the present errors that are a's.
func (r *attribution) open(a *author) []string {
	return slices.DeleteFunc(sortedNames(r.files.errors()), func(name string) bool { return r.authors[name] != a })
}

// A feedback is the part of a reply that attribution decides.
type feedback struct {
	own, uncertain []string
	fixed          int
}

func (f feedback) String() string {
	return fmt.Sprintf("own %v, uncertain %v, %d fixed", f.own, f.uncertain, f.fixed)
}

func parseFeedback(text string) (f feedback) {
	for _, part := range strings.Split(text, "squiggle: ") {
		list := &f.own
		if strings.Contains(part, "may not be yours") {
			list = &f.uncertain
		}
		for _, match := range nameReported.FindAllStringSubmatch(part, -1) {
			*list = append(*list, match[1])
		}
		if match := countFixed.FindStringSubmatch(part); match != nil {
			n, _ := strconv.Atoi(match[1])
			f.fixed += n
		}
	}
	slices.Sort(f.own)
	slices.Sort(f.uncertain)
	return f
}

func namesExcept(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// checkReport compares what an agent heard after a call with what it had yet to be told.
func (r *attribution) checkReport(a *author, text string) error {
	open := r.open(a)
	want := feedback{own: namesExcept(open, a.told), uncertain: a.suspect, fixed: len(namesExcept(a.told, open))}
	// Others' errors from the stash may be reported as uncertain, or not at all.
	for _, name := range parseFeedback(text).uncertain {
		if slices.Contains(a.popped, name) && r.authors[name] != a {
			want.uncertain = append(want.uncertain, name)
		}
	}
	// One that left and came back between two reports may count as fixed and then new.
	for _, name := range parseFeedback(text).own {
		if slices.Contains(a.away, name) && slices.Contains(open, name) {
			want.own, want.fixed = append(want.own, name), want.fixed+1
		}
	}
	slices.Sort(want.own)
	a.told, a.away, a.suspect, a.popped = open, nil, nil, nil
	if len(open) == 0 {
		a.held = nil
	}
	return r.compare(a, text, want)
}

// checkStop compares the reply to a stop with the gate's rule.
func (r *attribution) checkStop(a *author, model, user string) error {
	const mostHolds = 3
	open, errors, set := r.open(a), r.files.errors(), ""
	for _, name := range open {
		set += errors[name].path + " " + name + "\n"
	}
	if a.changed && len(open) > 0 && a.holds < mostHolds && !slices.Contains(a.held, set) {
		a.told, a.away = open, nil
		a.held, a.holds = append(a.held, set), a.holds+1
		return r.compare(a, model, feedback{own: open})
	}
	if model != "" {
		return fmt.Errorf("%s should be let go, and heard:\n%s", a.name, model)
	}
	var want []string
	for _, name := range open {
		want = append(want, errors[name].String())
	}
	got := placeReported.FindAllString(user, -1)
	if len(namesExcept(got, want)) > 0 || a.changed && len(namesExcept(want, got)) > 0 {
		return fmt.Errorf("%s left errors at %v, and the user heard:\n%s", a.name, want, user)
	}
	return nil
}

func (r *attribution) compare(a *author, text string, want feedback) error {
	if got := parseFeedback(text); got.String() != want.String() || strings.Contains(text, "not checked") {
		return fmt.Errorf("%s should hear: %v\nand heard: %v\n%s", a.name, want, got, text)
	}
	errors := r.files.errors()
	for _, name := range slices.Concat(want.own, want.uncertain) {
		if !slices.Contains(placeReported.FindAllString(text, -1), errors[name].String()) {
			return fmt.Errorf("%s is at %v, and %s heard:\n%s", name, errors[name], a.name, text)
		}
	}
	return nil
}

// retire passes a subagent's errors to its parent, who has not heard of them.
func (r *attribution) retire(sub *author) {
	for name, a := range r.authors {
		if a == sub {
			r.authors[name] = sub.parent
		}
	}
	sub.parent.changed = sub.parent.changed || sub.changed
}
