package report

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/agent/ledger"
	"squiggle/internal/words"
	"squiggle/lint"
)

// A Trial is the result of the commands that were run for an agent.
type Trial struct {
	Tests, Criteria []ledger.Verification
	// Questions are the criteria that only the model can vouch for.
	Questions []string
}

// Failures identifies all that newly fails or is not met.
func (t Trial) Failures() (list []string) {
	for _, v := range slices.Concat(t.Tests, t.Criteria) {
		list = append(list, v.Failures...)
	}
	return list
}

// problems words what failed, and then what else is worth a word.
func (t Trial) problems() (failed, others []string) {
	for i, v := range slices.Concat(t.Tests, t.Criteria) {
		switch {
		case len(v.Failures) == 0 && v.Text != "":
			others = append(others, v.Text)
		case len(v.Failures) == 0:
		case i < len(t.Tests):
			failed = append(failed, v.Text)
		default:
			_, details, _ := strings.Cut(v.Text, "\n") // its first line only counts them
			failed = append(failed, Join("not met: "+v.Name, details))
		}
	}
	return failed, others
}

// Hold words the refusal of a stop.
func (s Style) Hold(open []lint.Finding, trial Trial, unchecked []lint.Skip) string {
	failed, others := trial.problems()
	var notice string
	if len(unchecked) > 0 {
		notice = Join(s.Notices(unchecked, nil), "help: run the project's own check, or say in your answer that these were not checked")
	}
	if len(open)+len(failed)+len(trial.Questions) == 0 {
		return notice
	}
	s.Budget -= len(notice)
	help := "help: fix them; if one should stay, say which and why in your answer"
	if len(open)+len(failed) == 0 {
		help = "help: if one does not hold, go on working"
	}
	var parts []string
	if len(trial.Questions) > 0 {
		width := max(60, s.Budget/2/len(trial.Questions))
		text := "say for each of the goal's criteria what shows that it is met:"
		for _, question := range trial.Questions {
			text += "\n  " + words.Line(question, width)
		}
		parts = append(parts, text)
	}
	left := s.Budget - len(help) - len(Join(parts...)) - len(notDone) - 4
	if len(open) == 0 {
		return Join(notDone+Join(fit(failed, left), Join(parts...), fit(others, left-len(Join(failed...)))), help, notice)
	}
	rest := fit(failed, left/2)
	return Join(s.list(notDone+"your changes left "+tally(open, ""), open, left-len(rest)), rest, Join(parts...), help, notice)
}

const notDone = "squiggle: not done yet: "

// fit joins texts within a budget. Past it, each keeps its first lines, and what is cut is counted.
func fit(texts []string, budget int) string {
	if len(Join(texts...)) <= budget {
		return Join(texts...)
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
	return Join(append(kept, fmt.Sprintf(more, cut))...)
}

// LetGo tells the person what an agent left behind. It is empty if there is nothing.
func (s Style) LetGo(open []lint.Finding, trial Trial, silenced []ledger.Silencing) string {
	var parts []string
	if len(open) > 0 {
		parts = append(parts, "squiggle: the agent stopped with "+tally(open, "")+": "+s.places(open))
	}
	failed, others := trial.problems()
	if len(failed) > 0 {
		parts = append(parts, "squiggle: the agent stopped with checks failing\n"+fit(failed, s.Budget/2))
	}
	for _, text := range others {
		parts = append(parts, "squiggle: "+text)
	}
	if len(silenced) > 0 {
		parts = append(parts, "squiggle: silenced and not fixed:\n"+s.silencings(silenced))
	}
	return Join(parts...)
}

// Silenced tells the model what it has just hidden.
func (s Style) Silenced(list []ledger.Silencing) string {
	if len(list) == 0 {
		return ""
	}
	return "squiggle: this silences a check, and fixes nothing:\n" + s.silencings(list) + "\nhelp: fix the cause, or say in your answer why this is right; the person will be told"
}

func (s Style) silencings(list []ledger.Silencing) (text string) {
	for i, item := range list {
		if len(text) > s.Budget/2 {
			return Join(text, fmt.Sprintf("  and %d more", len(list)-i))
		}
		text = Join(text, "  "+strings.TrimSuffix(fmt.Sprintf("%s:%d", s.Show(item.Path), item.Line), ":0")+": "+words.Line(item.What, 160))
	}
	return text
}

// Tested words the tests that the model asked for, after changes to a number of files.
func (s Style) Tested(trial Trial, files int) string {
	failed, others := trial.problems()
	var passed []string
	for _, v := range slices.Concat(trial.Tests, trial.Criteria) {
		if v.Passed() {
			passed = append(passed, v.Name)
		}
	}
	text := fit(append(failed, others...), s.Budget-400)
	if len(passed) > 0 {
		text = Join(text, "no new failures: "+some(passed, 300))
	}
	switch {
	case len(trial.Tests) > 0:
	case files == 0:
		text = Join("no tests were run, since nothing has changed; send paths or all to run some anyway", text)
	default:
		text = Join("no tests were found that "+words.Count(files, "file")+" can affect; a [[verify]] entry in .squiggle.toml can name some", text)
	}
	return "squiggle: " + text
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
		return "goal recorded\nnote: squiggle's hooks are not running here, so nothing checks it when you finish\nhelp: run_checks with tests runs the criteria's commands"
	}
	return fmt.Sprintf("goal recorded; at your stop, criteria with a command (%d) are run, and the others (%d) are put to you", commands, len(goal.Criteria)-commands)
}
