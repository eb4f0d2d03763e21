package checkers

import (
	"fmt"
	"slices"
	"strings"

	"squiggle/internal/checkers/command"
	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/lsp"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/sandbox"
	"squiggle/internal/verify"
	"squiggle/lint"
)

// A toolset is the checkers of one environment. One that is never asked costs nothing.
type toolset struct {
	trusted bool
	site    lint.Site
	// searched are the folders in which the site seeks programs, and launched the PATH of the programs themselves.
	searched, launched []string

	engine  *golang.Engine
	servers *lsp.Pool
	tests   *verify.Runner
	builtin []lint.Checker // those that run programs, in the same order in every toolset

	// The pool's lock guards the rest.
	used     int
	settings *config.Settings
	checkers []lint.Checker
	problems []string
}

func (p *Pool) newToolset(env []string, trusted bool) *toolset {
	site := lint.Site{Present: p.present, Cache: p.cache, Env: env, Secrets: p.secretFiles}
	site.Disabled = func(name string) bool { return slices.Contains(p.Settings().Disable, name) }
	if !trusted {
		site.Withheld, env = p.clone.withhold, p.clone.withoutPrograms(env)
	}
	launcher := sandbox.Launcher{Env: env, Unconfined: trusted, Root: p.root, Cache: p.cache, Secrets: p.secretFiles}
	site.Launch, site.View = launcher.Launch, launcher.View

	t := &toolset{trusted: trusted, site: site, searched: site.UserPath(), launched: pathOf(env)}
	t.engine, t.servers, t.tests = p.engine.WithEnv(env), p.servers.Sibling(site), verify.NewRunner(site)
	t.builtin = slices.Concat([]lint.Checker{t.engine}, t.servers.Checkers(), command.Builtin(site))
	return t
}

// configure lists the checkers that some settings call for. One from the settings replaces a built-in one of the same name.
func (t *toolset) configure(settings *config.Settings) {
	if t.settings != nil && t.settings.Digest == settings.Digest {
		return
	}
	t.settings, t.checkers, t.problems = settings, nil, slices.Clone(settings.Problems)
	var custom []lint.Checker
	add := func(c lint.Checker, trusted bool) {
		if !trusted {
			c = untrusted{c}
		}
		custom = append(custom, c)
	}
	for _, s := range settings.Servers {
		server := lsp.Server{Name: s.Name, Language: s.Language, Paths: s.Paths, Roots: s.Roots, Command: s.Command}
		add(t.servers.Custom(server), s.Trusted)
	}
	for _, s := range settings.Checkers {
		script := command.Script{Name: s.Name, Paths: s.Paths, Command: s.Command, Format: s.Format, Pattern: s.Pattern}
		c, err := command.New(t.site, script)
		if err != nil {
			t.problems = append(t.problems, fmt.Sprintf("the checker %q in the settings is left out: %v", s.Name, err))
			continue
		}
		add(c, s.Trusted)
	}

	var names []string
	for _, c := range slices.Concat(custom, t.builtin, []lint.Checker{rules.Syntax(), rules.New(settings.Rules), unchecked{custom}}) {
		if !slices.Contains(names, c.Name()) && !slices.Contains(settings.Disable, c.Name()) {
			t.checkers = append(t.checkers, c)
		}
		names = append(names, c.Name())
	}
	for _, name := range settings.Disable {
		if !slices.Contains(names, name) {
			t.problems = append(t.problems, fmt.Sprintf("the settings disable %q, which is not one of %s", name, strings.Join(names, ", ")))
		}
	}
}
