package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// Stats are the figures of some sessions together. The zero value has none.
type Stats struct {
	Sessions int `json:"sessions"`
	Counts
	// StepsOpen counts the errors that were caught and fixed, by the steps for which they stayed open.
	StepsOpen map[int]int `json:"steps_open"`
	// Repeats is set by Conclude.
	Repeats []Repeat `json:"repeats"`

	failures map[string]*tally
}

// Add adds a session.
func (s *Stats) Add(t *Trace) {
	s.Sessions++
	if s.failures == nil {
		s.StepsOpen, s.failures = map[int]int{}, map[string]*tally{}
	}
	s.add(t)
	timeline := timelineOf(t)
	for _, life := range timeline.lifetimes {
		if life.Told >= 0 && life.Fixed >= 0 {
			s.StepsOpen[life.Steps]++
		}
	}
	for _, f := range timeline.failures() {
		if s.failures[f.key] == nil {
			s.failures[f.key] = &tally{failure: f, paths: map[string]bool{}}
		}
		s.failures[f.key].count(f, s.Sessions)
	}
}

// Conclude finds the failures that came in more than one session, the most widespread first.
func (s *Stats) Conclude() {
	s.Repeats = []Repeat{}
	for _, key := range slices.Sorted(maps.Keys(s.failures)) {
		if t := s.failures[key]; t.sessions > 1 {
			s.Repeats = append(s.Repeats, t.repeat())
		}
	}
	slices.SortStableFunc(s.Repeats, func(a, b Repeat) int { return cmp.Or(b.Sessions-a.Sessions, b.Times-a.Times) })
}

// Write gives the figures for a terminal, with at most so many of the repeats.
func (s *Stats) Write(out io.Writer, most int) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "%s, %s, %s\n\n", words.Count(s.Sessions, "session"), words.Count(s.Prompts, "prompt"), words.Count(s.Steps, "step"))
	fmt.Fprintf(w, "errors caught   %d, of which %d fixed\n", s.Caught, s.Fixed)
	if s.Fixed > 0 {
		fmt.Fprintf(w, "steps to fix    %s\n", s.spread())
	}
	fmt.Fprintf(w, "left open       %d\n", s.Open)
	fmt.Fprintf(w, "missed edits    %d, and %d more that squiggle corrected\n", s.MissedEdits, s.MendedEdits)
	fmt.Fprintf(w, "denials         %d, and %d left to you to decide\n", s.Denials, s.Questions)
	fmt.Fprintf(w, "loops           %d\nsilencing       %d\nstops held      %d\n", s.Loops, s.Silencings, s.Holds)
	fmt.Fprintf(w, "verification    %d passed, %d failed\n", s.VerifyPassed, s.VerifyFailed)
	added := formatDuration(s.Spent) + " and " + words.Count(s.Chars, "character")
	if s.Steps > 0 {
		added += fmt.Sprintf(": %s and %d a step", formatDuration(s.Spent/time.Duration(s.Steps)), s.Chars/s.Steps)
	}
	fmt.Fprintf(w, "squiggle added  %s\n", added)

	for _, r := range s.Repeats[:min(most, len(s.Repeats))] {
		repeat := message.New("in %s, %s: %s", words.Count(r.Sessions, "session"), words.Count(r.Times, "time"), r.What)
		what := cmp.Or(map[string]string{settingsFile: "add this rule to"}[r.Remedy.File], "save this guide as")
		fmt.Fprintf(w, "\n%s", repeat.WithHelp("%s %s:\n\n%s", what, r.Remedy.File, r.Remedy.Text))
	}
	if left := len(s.Repeats) - most; left > 0 {
		fmt.Fprintf(w, "\n%s more that repeated; --limit %d shows all\n", words.Count(left, "failure"), len(s.Repeats))
	}
	return w.Flush()
}

// spread says for how many steps errors stayed open.
func (s *Stats) spread() string {
	var parts []string
	for _, steps := range slices.Sorted(maps.Keys(s.StepsOpen)) {
		parts = append(parts, fmt.Sprintf("%d took %d", s.StepsOpen[steps], steps))
	}
	return strings.Join(parts, ", ")
}

// A Listed session has the name that Find takes for it.
type Listed struct {
	Name string `json:"name"`
	Summary
}

// WriteList writes a table of sessions.
func WriteList(out io.Writer, list []Listed) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	starts := map[string]int{}
	for _, s := range list {
		starts[shortID(s.Name)]++
	}
	fmt.Fprintln(table, "SESSION\tBEGAN\tHOST\tSTEPS\tCAUGHT\tOPEN\tWORKSPACE\tPROMPT")
	for _, s := range list {
		name := shortID(s.Name)
		if starts[name] > 1 {
			name = oneLine(s.Name, 80)
		}
		root := filepath.Base(append(s.Roots, "-")[0])
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%s\t%s\n", name, s.Began.Local().Format("2006-01-02 15:04"),
			cmp.Or(oneLine(s.Host, 20), "-"), s.Steps, s.Caught, s.Open, oneLine(root, 30), cmp.Or(oneLine(s.Prompt, 50), "-"))
	}
	return table.Flush()
}
