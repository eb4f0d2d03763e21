package eval

import (
	"fmt"
	"math"
)

// A measure is one figure of a trial.
type measure struct {
	// name is for --fail-on and JSON, and title for people.
	name, title string
	// of gives nil where the figure is not known.
	of func(Result) *float64
	// rate is set if the figure is 1 for success and 0 for failure. Of all others, less is better.
	rate bool
}

var measures = []measure{
	{"solved", "solved", func(r Result) *float64 {
		if r.Outcome == Solved {
			return new(1.0)
		}
		return new(0.0)
	}, true},
	{"errors", "errors left", func(r Result) *float64 { return figure(r.ErrorsLeft) }, false},
	{"missed", "missed edits", func(r Result) *float64 { return figure(r.MissedEdits) }, false},
	{"steps", "steps", func(r Result) *float64 { return figure(r.Steps) }, false},
	{"tokens", "tokens", func(r Result) *float64 { return figure(r.Tokens) }, false},
	{"time", "seconds", func(r Result) *float64 { return &r.Seconds }, false},
}

// MeasureNames are the names by which a user picks measures.
func MeasureNames() (names []string) {
	for _, m := range measures {
		names = append(names, m.name)
	}
	return names
}

func figure(count *int) *float64 {
	if count == nil {
		return nil
	}
	return new(float64(*count))
}

// show gives about three digits of a mean, or with a sign of a difference.
func (m measure) show(value float64, signed bool) string {
	sign := ""
	if signed && value > 0 {
		sign = "+"
	}
	switch size := math.Abs(value); {
	case m.rate:
		return fmt.Sprintf("%s%.0f%%", sign, 100*value)
	case size >= 1e6:
		return fmt.Sprintf("%s%.2fM", sign, value/1e6)
	case size >= 1e4:
		return fmt.Sprintf("%s%.1fk", sign, value/1e3)
	case size >= 100 || value == math.Trunc(value):
		return fmt.Sprintf("%s%.0f", sign, value)
	case size >= 10:
		return fmt.Sprintf("%s%.1f", sign, value)
	}
	return fmt.Sprintf("%s%.2f", sign, value)
}
