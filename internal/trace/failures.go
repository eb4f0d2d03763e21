package trace

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/redact"
	"squiggle/internal/shell"
)

// A failure is one time that something went wrong, with what would have prevented it.
type failure struct {
	key  string // the same for each time that it happens
	what string
	// advice is for the model, and better is advice that a later step proved.
	advice, better string
	// A guide fires on these. With none it fires at the first file that an agent reads.
	paths          []string
	command, fault string
	// If one of these is set, the remedy is a rule: against text in files, or against a command.
	pattern, denied string
}

func (s *timeline) failures() (list []failure) {
	groups, of := s.groups()
	for _, life := range s.lifetimes {
		if life.Told < 0 || life.Message == withheld || of[life.Opened] < 0 {
			continue
		}
		// The guide must come before the change, which may be far from the error.
		f := squiggleFailure(life)
		for _, i := range groups[of[life.Opened]].records {
			if c := s.Records[i].Change; c != nil {
				f.paths = append(f.paths, c.Path)
			} else if s.Records[i].Squiggle != nil {
				break
			}
		}
		if f.paths == nil {
			f.paths = []string{life.Path}
		}
		list = append(list, f)
	}
	for _, step := range s.steps {
		if f, ok := s.commandFailure(step); ok {
			list = append(list, f)
		}
	}
	for i, r := range s.Records {
		if f := r.failure(); f.key != "" && !s.deniesMissedEdit(i) {
			list = append(list, f)
		}
	}
	return list
}

func squiggleFailure(life *Lifetime) failure {
	message, _, _ := strings.Cut(life.Message, "; ")
	f := failure{key: "error " + message, what: message}
	if life.Kind == "lint" && life.Code != "" { // one rule's messages differ in their details
		f.key, f.what = "lint "+life.Checker+" "+life.Code, life.Code+": "+message
	}
	f.advice = "Changes here have often led to this error: " + strings.TrimSuffix(life.Message, ".") + ". " +
		cmp.Or(life.Help, "Look out for it before you edit.")
	return f
}

var (
	faultLine = lazy.Regexp(`(?im)^.*(error|fatal|not found|no such|cannot|can't|denied|unknown|` +
		`invalid|missing|no module|no rule|refused|unrecognized|fail).*$`)
	absent = lazy.Regexp(`(?i)command not found|: not found$|no rule to make|missing script|` +
		`no module named|unknown command|no such command`)
	// varying is what differs between two runs of one fault.
	varying = lazy.Regexp(`\S*\d\S*`)
)

// commandFailure is for a command that failed and said why. One that only exits with a status, as grep does, is no fault.
func (s *timeline) commandFailure(step *Step) (failure, bool) {
	if !step.Failed || step.Command == "" {
		return failure{}, false
	}
	line, head := oneLine(faultLine().FindString(plain(step.Output)), 160), headOf(step.Command)
	if line == "" || head == "" {
		return failure{}, false
	}
	fault := varying().ReplaceAllString(strings.TrimSuffix(line, "…"), "*")
	f := failure{key: "command " + head + fault, what: "`" + head + "` failed: " + line, command: head, fault: fault}
	f.advice = "`" + head + "` has often failed here with \"" + line + "\". Find the cause before you run it again."
	if absent().MatchString(line) { // it will never work, so the guide must come first
		f.advice = "`" + oneLine(step.Command, 80) + "` does not work here (" + line + "). Look up the project's own command."
		f.command, f.fault = "", ""
	}
	// If another command like it worked soon after, with no edit between, that is the way to do it here.
	for _, next := range s.steps[step.Number:min(step.Number+3, len(s.steps))] {
		if next.Reach == namedFiles {
			break
		}
		if next.Agent == step.Agent && next.Ended && !next.Failed && next.Command != step.Command && isRetry(step.Command, next.Command) {
			f.better = "`" + oneLine(step.Command, 80) + "` fails here. Run `" + oneLine(next.Command, 160) + "` instead."
			f.command, f.fault = "", ""
			break
		}
	}
	return f, true
}

// isRetry reports whether a command has most of the words of an earlier one, and its last.
func isRetry(failed, next string) bool {
	before, after := strings.Fields(failed), strings.Fields(next)
	kept := len(slices.DeleteFunc(slices.Clone(before), func(word string) bool { return !slices.Contains(after, word) }))
	looks := len(after) > 0 && slices.Contains([]string{"which", "type", "command", "ls", "cat", "find", "grep", "echo"}, after[0])
	return !looks && 2*kept >= len(before) && slices.Contains(after, before[len(before)-1]) && !strings.Contains(next, redact.Mark)
}

// headOf gives a command's program, and its subcommand if it seems to have one.
func headOf(command string) string {
	words := strings.Fields(command) // for another shell's syntax
	if first := shell.Read(command).First(); first != nil && shell.Known(first.Args[0]) {
		words = first.Forms[0]
	}
	if len(words) > 1 && strings.IndexByte(words[1], '-') != 0 && strings.Trim(words[1], "abcdefghijklmnopqrstuvwxyz-") == "" {
		return oneLine(words[0]+" "+words[1], 100)
	}
	return oneLine(strings.Join(words[:min(len(words), 1)], ""), 100)
}

// silencers are the marks that turn a checker or a test off.
var silencers = []string{
	"nolint", "lint:ignore", "@ts-ignore", "@ts-nocheck", "@ts-expect-error", "eslint-disable", "type: ignore", "pyright: ignore", "noqa",
	"pylint: disable", "shellcheck disable", "#[allow(", "#[ignore", "t.Skip", "mark.skip", ".skip(", "as any",
}

// failure has no key if the record is not of one.
func (r Record) failure() failure {
	reason, _, _ := strings.Cut(r.Messages.Reason.Plain(), "\n")
	name := oneLine(r.Name, 100)
	switch {
	case r.Verdict == Deny || r.Verdict == Ask:
		f := failure{key: string(r.Verdict) + varying().ReplaceAllString(reason, "*"), what: verdictWords[r.Verdict] + ": " + reason}
		f.advice = "Do not try this: " + r.Messages.Reason.Plain()
		if len(r.Calls) == 0 {
			return f
		}
		if command := strings.Join(strings.Fields(r.Calls[0].Command), " "); command != "" {
			f.key = string(r.Verdict) + command
			if r.Verdict == Ask && !strings.ContainsAny(r.Calls[0].Command, "|;&\n\"'`$<>()*[\\") && len(command) < 200 {
				f.denied, f.advice = command, "this is left to the user; go on without it"
			}
		}
		return f
	case r.Kind == MissedEdit:
		return failure{key: "missed " + r.Name, what: "an edit missed in " + name, paths: []string{r.Name},
			advice: "Edits to " + path.Base(name) + " have often missed. " +
				"Read the lines just before you edit them, and copy old_string from them exactly."}
	case r.Kind == Silenced:
		f := failure{key: "silenced " + r.Name, what: "a check was silenced in " + name, paths: []string{r.Name},
			advice: "Fix the cause, and do not turn the check off."}
		if i := slices.IndexFunc(silencers, func(mark string) bool { return strings.Contains(r.Text, mark) }); i >= 0 {
			f.key, f.what, f.pattern = "silenced "+silencers[i], "a check was silenced with "+silencers[i], regexp.QuoteMeta(silencers[i])
		}
		return f
	case r.Kind == Loop:
		subject := cmp.Or(name, oneLine(r.Text, 100))
		return failure{key: "loop " + subject, what: "the agent was in a loop: " + subject,
			advice: "Agents have been in a loop here (" + subject + "). " +
				"If it fails twice in the same way, read the error and change your approach."}
	case r.Kind == VerifyFailed:
		return failure{key: "verify " + r.Name, what: name + " did not pass when the agent was done",
			advice: "Agents have often finished here while " + name + " did not pass. Call run_checks with tests before you finish."}
	}
	return failure{}
}
