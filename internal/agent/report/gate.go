package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/message"
	"squiggle/internal/words"
	"squiggle/lint"
)

// TestResults are those of the commands that were run for an agent.
type TestResults struct {
	Tests, Criteria []ledger.Verification
	// Questions are the criteria that only the model can vouch for.
	Questions []string
}

// Failures identifies all that newly fails or is not met.
func (t TestResults) Failures() (list []string) {
	for _, v := range slices.Concat(t.Tests, t.Criteria) {
		list = append(list, v.Failures...)
	}
	return list
}

// problems words what failed, and then what else is worth a word.
func (t TestResults) problems() (failed, others []string) {
	for i, v := range slices.Concat(t.Tests, t.Criteria) {
		switch {
		case len(v.Failures) == 0 && v.Text != "":
			others = append(others, join(v.Text, v.Details))
		case len(v.Failures) == 0:
		case i < len(t.Tests):
			failed = append(failed, join(v.Text, v.Details))
		default:
			failed = append(failed, join("not met: "+v.Name, cmp.Or(v.Details, v.Text)))
		}
	}
	return failed, others
}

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

// Tested words the tests that the model asked for, after changes to a number of files.
func (s Style) Tested(results TestResults, files int) message.Message {
	failed, others := results.problems()
	var passed []string
	for _, v := range slices.Concat(results.Tests, results.Criteria) {
		if v.Passed() {
			passed = append(passed, v.Name)
		}
	}
	text := fit(append(failed, others...), s.Budget-400)
	if len(passed) > 0 {
		text = join(text, "no new failures: "+some(passed, 300))
	}
	switch {
	case len(results.Tests) > 0:
	case files == 0:
		text = join("no tests were run, since nothing has changed; send paths or all to run some anyway", text)
	default:
		none := "no tests were found that " + words.Count(files, "file") + " can affect"
		text = join(none+"; a [[verify]] entry in .squiggle.toml can name some", text)
	}
	return message.Message{Text: text}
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
