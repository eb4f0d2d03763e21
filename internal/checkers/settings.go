package checkers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/checkers/command"
	"squiggle/internal/checkers/lsp"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/lint"
)

// configure lists the checkers that some settings call for. One from the settings replaces a built-in one of the same name.
func (l *lineup) configure(settings *config.Settings) {
	l.settings, l.problems = settings, slices.Clone(settings.Problems)
	var own []lint.Checker
	add := func(c lint.Checker, trusted bool) {
		if !trusted {
			c = untrusted{c}
		}
		own = append(own, c)
	}
	for _, s := range settings.Servers {
		server := lsp.Server{Name: s.Name, Language: s.Language, Paths: s.Paths, Roots: s.Roots, Command: s.Command}
		add(l.pool.Custom(server), s.Trusted)
	}
	for _, s := range settings.Checkers {
		if c, err := command.New(l.site, command.Script{Name: s.Name, Paths: s.Paths, Command: s.Command, Format: s.Format, Pattern: s.Pattern}); err != nil {
			l.problems = append(l.problems, fmt.Sprintf("the checker %q in the settings is left out: %v", s.Name, err))
		} else {
			add(c, s.Trusted)
		}
	}

	var names []string
	l.checkers = nil
	for _, c := range slices.Concat(own, []lint.Checker{l.engine}, l.tools, []lint.Checker{rules.Syntax(), rules.New(settings.Rules), unchecked{own}}) {
		if !slices.Contains(names, c.Name()) && !slices.Contains(settings.Disable, c.Name()) {
			l.checkers = append(l.checkers, c)
		}
		names = append(names, c.Name())
	}
	for _, name := range settings.Disable {
		if !slices.Contains(names, name) {
			l.problems = append(l.problems, fmt.Sprintf("the settings disable %q, which is not one of %s", name, strings.Join(names, ", ")))
		}
	}
}

// untrusted stands in for a checker whose command the person has not approved.
type untrusted struct{ waiting lint.Checker }

func (u untrusted) Name() string              { return u.waiting.Name() + " (untrusted)" }
func (u untrusted) Concerns(path string) bool { return u.waiting.Concerns(path) }

func (u untrusted) Check(_ context.Context, request lint.Request) (result lint.Result, err error) {
	paths := slices.Clone(request.Changed)
	for _, target := range request.Targets {
		paths = append(paths, target.Path)
	}
	for _, path := range paths {
		result.Skipped = append(result.Skipped, lint.Skip{Path: path, General: true,
			Reason: "the checker " + u.waiting.Name() + " in " + config.FileName + " waits for the person to run `squiggle trust`"})
	}
	return result, nil
}
