package checkers

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/checkers/command"
	"squiggle/internal/checkers/declared"
	"squiggle/internal/checkers/golang"
	"squiggle/internal/checkers/lsp"
	"squiggle/internal/checkers/protobuf"
	"squiggle/internal/checkers/rules"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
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
	site.Installed = filepath.Join(fspath.Installed(), "bin")
	site.Disabled = func(name string) bool { return slices.Contains(p.Settings().Disable, name) }
	if !trusted {
		site.Withheld, env = p.clone.withhold, p.clone.withoutPrograms(env)
	}
	launcher := sandbox.Launcher{Env: env, Unconfined: trusted, Root: p.root, Cache: p.cache, Secrets: p.secretFiles}
	site.Launch, site.View = launcher.Launch, launcher.View

	t := &toolset{trusted: trusted, site: site, searched: site.UserPath(), launched: pathOf(env)}
	t.engine, t.servers, t.tests = p.engine.WithEnv(env), p.servers.Sibling(site), verify.NewRunner(site)
	rest, _ := t.build(config.Builtin()) // the engine is the one declaration that has no adapter there
	t.builtin = append([]lint.Checker{t.engine}, rest...)
	return t
}

// builtinTools has the declarations of the built-in checkers by name.
var builtinTools = sync.OnceValue(func() map[string]*declared.Tool { return toolsOf(config.Builtin()) })

func toolsOf(settings *config.Settings) map[string]*declared.Tool {
	tools := map[string]*declared.Tool{}
	for i, d := range settings.Checkers {
		tools[d.Name] = &settings.Checkers[i].Tool
	}
	for i, d := range settings.Servers {
		tools[d.Name] = &settings.Servers[i].Tool
	}
	return tools
}

// build makes the checkers that some settings declare, and says which it has to leave out.
func (t *toolset) build(settings *config.Settings) (list []lint.Checker, problems []string) {
	add := func(d declared.Tool, c lint.Checker, err error) {
		switch {
		case err != nil:
			problems = append(problems, fmt.Sprintf("the checker %q in the settings is left out: %v", d.Name, err))
		case d.Trusted:
			list = append(list, c)
		default:
			list = append(list, untrusted{c})
		}
	}
	for _, d := range settings.Servers {
		c, err := t.servers.New(declared.Server(d))
		add(d.Tool, c, err)
	}
	for _, d := range settings.Checkers {
		c, err := command.New(t.site, declared.Checker(d))
		add(d.Tool, c, err)
	}
	return list, problems
}

// configure lists the checkers that some settings call for. One from the settings replaces a built-in one of the same name.
func (t *toolset) configure(settings *config.Settings) {
	if t.settings != nil && t.settings.Digest == settings.Digest {
		return
	}
	custom, problems := t.build(settings)
	t.settings, t.checkers, t.problems = settings, nil, slices.Concat(settings.Problems, problems)
	var names []string
	compilers := slices.Concat(custom, t.builtin, []lint.Checker{protobuf.Checker{}})
	for _, c := range slices.Concat(compilers, []lint.Checker{rules.Syntax(), rules.New(settings.Rules), unchecked{compilers}}) {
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
