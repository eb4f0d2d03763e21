package report

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/lint"
)

// Hold words the refusal of a stop.
func (s Style) Hold(open []lint.Finding, results TestResults, unchecked []lint.Skip) message.List {
	notices := s.Notices(unchecked, nil)
	if len(notices) > 0 {
		notices[len(notices)-1].Help = "run the project's own check, or say in your answer that these were not checked"
	}
	failed, others := results.problems()
	if len(open)+len(failed)+len(results.Questions) == 0 {
		return notices
	}
	m := message.Message{Code: message.NotDone, Text: "not done yet: "}
	m.Help = "fix them; if one should stay, say which and why in your answer"
	if len(open)+len(failed) == 0 {
		m.Help = "if one does not hold, go on working"
	}
	var questions string
	if len(results.Questions) > 0 {
		questions = "say for each of the goal's criteria what shows that it is met:"
		for _, question := range results.Questions {
			questions += "\n  " + words.Line(question, max(60, s.Budget/2/len(results.Questions)))
		}
	}
	left := s.Budget - notices.Size() - (message.List{m}).Size() - len(questions) - 4
	if len(open) == 0 {
		m.Text += join(fit(failed, left), questions, fit(others, left-len(join(failed...))))
	} else {
		rest := fit(failed, left/2)
		m.Text += join(s.list("your changes left "+tally(open, ""), open, left-len(rest)), rest, questions)
	}
	return append(message.List{m}, notices...)
}

// fit joins texts within a budget. Past it, each keeps its first lines, and what is cut is counted.
func fit(texts []string, budget int) string {
	if len(join(texts...)) <= budget {
		return join(texts...)
	}
	const more = "(%d more lines; run_checks with tests gives them)"
	var kept []string
	cut, left := 0, budget-len(more)-4
	for i, text := range texts {
		share := max(left/(len(texts)-i), min(left, 120))
		for lines := strings.Split(text, "\n"); len(lines) > 0; lines = lines[1:] {
			if len(lines[0]) >= share {
				cut += len(lines)
				break
			}
			kept, share, left = append(kept, lines[0]), share-len(lines[0])-1, left-len(lines[0])-1
		}
	}
	if left < 0 {
		return ""
	}
	return join(append(kept, fmt.Sprintf(more, cut))...)
}

// A Silencing is an error that was hidden and not fixed.
type Silencing struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	What string `json:"what"`
	// Sum, for a directive in a comment, is that of its line without the blanks around it.
	Sum string `json:"sum,omitempty"`
}

// Silenced tells the model what it has just hidden.
func (s Style) Silenced(list []Silencing) message.List {
	if len(list) == 0 {
		return nil
	}
	return message.List{{Code: message.Silenced, Text: "this silences a check, and fixes nothing:\n" + s.silencings(list),
		Help: "fix the cause, or say in your answer why this is right; the user will be told"}}
}

// StillSilenced tells the user what the agent has left hidden.
func (s Style) StillSilenced(list []Silencing) message.List {
	if len(list) == 0 {
		return nil
	}
	return message.List{{Code: message.Silenced, Text: "silenced and not fixed:\n" + s.silencings(list)}}
}

func (s Style) silencings(list []Silencing) (text string) {
	for i, item := range list {
		if len(text) > s.Budget/2 {
			return join(text, fmt.Sprintf("  and %d more", len(list)-i))
		}
		at := strings.TrimSuffix(fmt.Sprintf("%s:%d", s.Show(item.Path), item.Line), ":0")
		text = join(text, "  "+at+": "+words.Line(item.What, 160))
	}
	return text
}

// GoalSet answers set_goal. gated says whether a hook will check the goal.
func GoalSet(goal *ledger.Goal, gated bool) string {
	if goal == nil {
		return "there is no goal now"
	}
	commands := 0
	for _, c := range goal.Criteria {
		if c.Command != "" {
			commands++
		}
	}
	if !gated {
		return message.New("goal recorded").WithNote("squiggle's hooks are not running here, so nothing checks it when you finish").
			WithHelp("run_checks with tests runs the criteria's commands").Error()
	}
	const text = "goal recorded; at your stop, criteria with a command (%d) are run, and the others (%d) are put to you"
	return fmt.Sprintf(text, commands, len(goal.Criteria)-commands)
}

// Turn is the one line that ends a turn for the user: caught and fixed, still open, tests run, and not checked. With no news there is none.
func (s Style) Turn(turn ledger.Turn, coverage ledger.Coverage, results TestResults) message.List {
	var parts []string
	add := func(label string, names []string) {
		if len(names) > 0 {
			parts = append(parts, label+words.Line(some(names, 200), 300))
		}
	}
	if turn.Caught > 0 {
		parts = append(parts, words.Count(turn.Caught, "error")+" caught and fixed")
	}
	if len(coverage.Open) > 0 {
		parts = append(parts, fmt.Sprintf("the agent stopped with %s: %s", tally(coverage.Open, ""), s.places(coverage.Open)))
	}
	var failed, unmet, passed, notRun []string
	for i, v := range slices.Concat(results.Tests, results.Criteria) {
		switch isTest := i < len(results.Tests); {
		case v.Unchecked:
			notRun = append(notRun, v.Name)
		case v.Passed() && isTest && v.Ran > 0:
			passed = append(passed, fmt.Sprintf("%s (%d ran)", v.Name, v.Ran))
		case v.Passed() && isTest:
			passed = append(passed, v.Name)
		case isTest && slices.Equal(v.Failures, []string{v.FailureID("")}): // a command that names no tests
			failed = append(failed, v.Failures[0]+strings.TrimSpace(v.Details))
		case isTest:
			failed = append(failed, v.Failures...)
		case !v.Passed():
			unmet = append(unmet, v.Name)
		}
	}
	add("the agent stopped with checks failing: ", failed)
	add("not met: ", unmet)
	add("no new test failures in ", passed)
	add("no result from ", notRun)
	if unchecked := slices.Concat(turn.Skipped, coverage.Pending); len(unchecked) > 0 {
		parts = append(parts, "not checked: "+s.gaps(unchecked, 400))
	}
	if len(parts) == 0 {
		return nil
	}
	if turn.Earlier > 0 {
		parts = append(parts, words.Count(turn.Earlier, "file")+" from earlier turns still not checked")
	}
	return message.List{{Code: message.TurnSummary, Text: strings.Join(parts, "; ")}}
}
