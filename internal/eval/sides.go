package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// A Query says what to compare.
type Query struct {
	// Base is the arm that others are compared with. Arms and Tasks are globs, and none means all.
	Base        string
	Arms, Tasks []string
	// FailOn names the measures in which a clear worsening is a regression.
	FailOn []string
}

// Compare compares the arms of one run with its first. Given two runs, it compares each arm of the second with that of the same name.
func Compare(q Query, runs ...Results) (list []Comparison, err error) {
	for _, name := range q.FailOn {
		if !slices.Contains(MeasureNames(), name) {
			return nil, message.New("there is no measure %q", name).WithHelp("use %s", strings.Join(MeasureNames(), ", "))
		}
	}
	bases, err := runs[0].sides(q.Tasks)
	if err != nil {
		return nil, err
	}
	arms, err := runs[len(runs)-1].sides(q.Tasks)
	if err == nil {
		arms, err = choose(arms, sideName, q.Arms, "arm")
	}
	if err == nil && q.Base != "" {
		bases, err = choose(bases, sideName, []string{q.Base}, "arm")
	}
	if err != nil {
		return nil, err
	}
	for _, arm := range arms {
		base := bases[0]
		if len(runs) == 1 && base.name == arm.name {
			continue
		} else if len(runs) > 1 {
			if i := slices.IndexFunc(bases, func(s side) bool { return s.name == arm.name }); i >= 0 {
				base = bases[i]
			} else if q.Base == "" {
				continue
			}
			base.name, arm.name = "old "+base.name, "new "+arm.name
		}
		c, err := compare(base, arm, q.FailOn)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			if run.Damaged > 0 {
				c.Notes = append(c.Notes, fmt.Sprintf("left out: %s in %s", words.Count(run.Damaged, "damaged line"), run.Folder))
			}
		}
		list = append(list, c)
	}
	if len(list) == 0 {
		return nil, message.New("there are no two arms to compare").
			WithHelp("give one run with two arms, or two runs with an arm of the same name; --base and --arm choose among them")
	}
	return list, nil
}

func sideName(s side) string { return s.name }

// sides gives the arms in the order of their suite.
func (r Results) sides(tasks []string) (sides []side, err error) {
	trials, err := choose(r.Trials, func(r Result) string { return r.Task }, tasks, "task")
	slices.SortStableFunc(trials, func(a, b Result) int { return cmp.Compare(a.Place, b.Place) })
	for _, trial := range trials {
		i := slices.IndexFunc(sides, func(s side) bool { return s.name == trial.Arm })
		if i < 0 {
			i, sides = len(sides), append(sides, side{name: trial.Arm})
		}
		sides[i].trials = append(sides[i].trials, trial)
	}
	return sides, err
}
