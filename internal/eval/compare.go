package eval

import (
	"fmt"
	"maps"
	"slices"

	"squiggle/internal/eval/paired"
	"squiggle/internal/message"
	"squiggle/internal/words"
)

// A Verdict says how an arm did against the base.
type Verdict string

const (
	Better   Verdict = "better"
	Worse    Verdict = "worse"
	Unclear  Verdict = "no clear difference"
	NotKnown Verdict = "not known"
)

// A Comparison compares one arm with a base.
type Comparison struct {
	Base    string           `json:"base"`
	Arm     string           `json:"arm"`
	Pairs   int              `json:"pairs"`
	Overall []Difference     `json:"overall"`
	Tasks   []TaskComparison `json:"tasks"`
	// Regressions are the clear ones in the measures that were asked about.
	Regressions []string `json:"regressions"`
	Notes       []string `json:"notes"`
}

// A TaskComparison is of one task's pairs.
type TaskComparison struct {
	Task     string       `json:"task"`
	Measures []Difference `json:"measures"`
}

// A Difference is of one measure, over the pairs in which both trials have it. With none, its figures are nil.
type Difference struct {
	Measure string   `json:"measure"`
	Pairs   int      `json:"pairs"`
	Base    *float64 `json:"base"`
	Arm     *float64 `json:"arm"`
	// Change is Arm less Base. Low and High bound it with 95% confidence, and need two pairs.
	Change  *float64 `json:"change"`
	Low     *float64 `json:"low"`
	High    *float64 `json:"high"`
	Verdict Verdict  `json:"verdict"`
}

// A pair is the two trials of one task and repeat.
type pair struct{ base, arm Result }

// A side is the trials of one arm.
type side struct {
	name   string
	trials []Result
}

// falseAlarmRate is the chance, for all tasks together, that one is wrongly named a regression.
const falseAlarmRate = 0.01

func compare(base, arm side, failOn []string) (Comparison, error) {
	c := Comparison{Base: base.name, Arm: arm.name, Regressions: []string{}, Notes: []string{}}
	pairs := c.match(base, arm)
	c.Pairs = len(pairs)
	if c.Pairs == 0 {
		return c, message.Message{Text: fmt.Sprintf("no task has a result in both %s and %s", base.name, arm.name), Notes: c.Notes}
	}
	c.Overall = differences(pairs)
	for i, d := range c.Overall {
		if m := measures[i]; d.Verdict == Worse && slices.Contains(failOn, m.name) {
			c.Regressions = append(c.Regressions, m.title+" "+d.fromTo(m))
		}
	}
	byTask := map[string][]pair{}
	for _, p := range pairs {
		byTask[p.base.Task] = append(byTask[p.base.Task], p)
	}
	for _, name := range slices.Sorted(maps.Keys(byTask)) {
		t := TaskComparison{name, differences(byTask[name])}
		c.Tasks = append(c.Tasks, t)
		if slices.Contains(failOn, measures[0].name) && chanceOfLosses(byTask[name]) <= falseAlarmRate/float64(len(byTask)) {
			c.Regressions = append(c.Regressions, name+" solved "+t.Measures[0].fromTo(measures[0]))
		}
	}
	return c, nil
}

// match pairs the trials, and notes those that it leaves out.
func (c *Comparison) match(base, arm side) (pairs []pair) {
	partners := map[key]Result{}
	for _, r := range c.completed(base) {
		partners[key{r.Task, "", r.Repeat}] = r
	}
	var changed []string
	alone := len(partners)
	for _, r := range c.completed(arm) {
		switch partner, ok := partners[key{r.Task, "", r.Repeat}]; {
		case !ok:
			alone++
		case partner.OfTask != r.OfTask:
			changed, alone = append(changed, r.Task), alone-1
		default:
			pairs, alone = append(pairs, pair{partner, r}), alone-1
		}
	}
	slices.Sort(changed)
	if len(changed) > 0 {
		c.Notes = append(c.Notes, "left out, since the task changed between the runs: "+words.Some(slices.Compact(changed), 10))
	}
	if alone > 0 {
		c.Notes = append(c.Notes, "left out: "+words.Count(alone, "trial")+" with no partner in the other arm")
	}
	return pairs
}

// completed gives the trials that ran, and notes how many did not, and in how many squiggle was at work.
func (c *Comparison) completed(s side) []Result {
	ran := slices.DeleteFunc(slices.Clone(s.trials), func(r Result) bool { return r.Outcome == Broken })
	traced, late := 0, 0
	for _, r := range ran {
		if r.Traced {
			traced++
		}
		if r.Outcome == TimedOut {
			late++
		}
	}
	note := fmt.Sprintf("%s: squiggle recorded a session in %d of %s", s.name, traced, words.Count(len(ran), "trial"))
	if late > 0 {
		note += fmt.Sprintf("; %d ran out of time", late)
	}
	if broken := len(s.trials) - len(ran); broken > 0 {
		note += fmt.Sprintf("; %d more could not run", broken)
	}
	c.Notes = append(c.Notes, note)
	return ran
}

func chanceOfLosses(pairs []pair) float64 {
	lost, won := 0, 0
	for _, p := range pairs {
		if before, now := p.base.Outcome == Solved, p.arm.Outcome == Solved; before && !now {
			lost++
		} else if now && !before {
			won++
		}
	}
	return paired.Chance(lost, won)
}

// differences has one for each measure, in their order.
func differences(pairs []pair) (list []Difference) {
	for _, m := range measures {
		list = append(list, m.difference(pairs))
	}
	return list
}

func (m measure) difference(pairs []pair) Difference {
	var bases, arms, changes []float64
	for _, p := range pairs {
		if base, arm := m.of(p.base), m.of(p.arm); base != nil && arm != nil {
			bases, arms, changes = append(bases, *base), append(arms, *arm), append(changes, *arm-*base)
		}
	}
	d := Difference{Measure: m.name, Pairs: len(changes), Verdict: NotKnown}
	if d.Pairs > 0 {
		d.Base, d.Arm, d.Change, d.Verdict = new(paired.Mean(bases)), new(paired.Mean(arms)), new(paired.Mean(changes)), Unclear
	}
	if d.Pairs < 2 {
		return d
	}
	bounds := paired.Estimate(changes)
	d.Low, d.High = &bounds.Low, &bounds.High
	if m.rate {
		bounds.Low, bounds.High = max(bounds.Low, -1), min(bounds.High, 1)
	}
	if rose, fell := bounds.Low > 0, bounds.High < 0; rose || fell {
		d.Verdict = Worse
		if rose == m.rate {
			d.Verdict = Better
		}
	}
	return d
}
