// Package doctor finds out what of squiggle works here, and says how to fix the rest.
//
// It changes no settings. The events that it sends go to a scratch project with a state folder of its own.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"squiggle/internal/host"
	"squiggle/internal/host/install"
	"squiggle/internal/message"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// A Status is how a check came out.
type Status string

// A note is worth knowing, and breaks nothing.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// A Check is one finding. A problem always has Help.
type Check struct {
	// Topic is "squiggle", a host's name, "project" or "checkers". Name says which check it is, and is for scripts.
	Topic  string `json:"topic"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Fact   string `json:"fact"`
	Help   string `json:"help,omitempty"`
}

// A Report is all the checks, in order.
type Report struct {
	Version  int     `json:"version"`
	Problems int     `json:"problems"`
	Checks   []Check `json:"checks"`
}

// A section collects the checks of one topic.
type section struct {
	topic  string
	checks []Check
}

func (s *section) add(status Status, name, fact, help string) {
	const most = 600 // other programs' output gets in
	s.checks = append(s.checks, Check{s.topic, name, status, wire.Runnable(words.Line(fact, most)), wire.Runnable(words.Line(help, most))})
}

// fail adds a problem from an error that has its own help.
func (s *section) fail(name string, err error) {
	m := message.From(err)
	s.add(Problem, name, m.Text, m.Help)
}

// Examine looks at this install, each host, and a workspace.
func Examine(ctx context.Context, root string) Report {
	own, project, languages := &section{topic: "squiggle"}, &section{topic: "project"}, &section{topic: "checkers"}
	sections, wired := []*section{own}, false
	var work sync.WaitGroup
	for _, h := range install.Hosts() {
		s, survey := &section{topic: h.Name}, h.Survey(root)
		sections, wired = append(sections, s), wired || len(survey.Hooks)+len(survey.Servers) > 0
		work.Go(func() { exam{h, s, root}.examine(ctx, survey) })
	}
	own.programs(ctx)
	own.state()
	if !wired {
		own.add(Problem, "wired", "no host is wired", "run `squiggle install`")
	}
	if err := GitProblem(ctx, root); err != nil {
		project.fail("git", err)
	}
	project.settings(root)
	project.daemon(ctx, root)
	languages.checkers(ctx, root, project)
	work.Wait()

	report := Report{Version: 1}
	for _, s := range append(sections, project, languages) {
		report.Checks = append(report.Checks, s.checks...)
	}
	for _, c := range report.Checks {
		if c.Status == Problem {
			report.Problems++
		}
	}
	return report
}

// WriteText is for people.
func (r Report) WriteText(w io.Writer) error {
	for i, c := range r.Checks {
		if i == 0 || r.Checks[i-1].Topic != c.Topic {
			fmt.Fprintln(w, cmp.Or(host.Named(c.Topic).Title, c.Topic)) // other topics are their own titles
		}
		fmt.Fprintf(w, "  %-8s %s\n", c.Status, c.Fact)
		if c.Help != "" {
			fmt.Fprintf(w, "  %-8s help: %s\n", "", c.Help)
		}
	}
	summary := "no problems"
	if r.Problems > 0 {
		summary = words.Count(r.Problems, "problem")
	}
	_, err := fmt.Fprintln(w, summary)
	return err
}
