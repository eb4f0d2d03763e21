package runners

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// A manifest is a package.json.
type manifest struct {
	Name, Main                                      string
	Exports                                         json.RawMessage
	Scripts                                         map[string]string
	Dependencies, DevDependencies, PeerDependencies map[string]string
}

func (p Project) manifest(dir string) (m manifest, ok bool) {
	text, err := p.Tree.Read(path.Join(dir, "package.json"))
	_ = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &m) // a field of another type costs only itself
	return m, err == nil
}

func (m manifest) uses(name string) bool {
	return cmp.Or(m.Dependencies[name], m.DevDependencies[name], m.PeerDependencies[name]) != ""
}

var (
	runsScripts = lazy.Regexp(`^(?:(?:npm|pnpm|yarn)(?: run)?|bun run|node --run|run-[sp]|npm-run-all) ([\w:*. -]+)$`)
	// noTest matches a linter, a check of types, npm's placeholder, and what only hands over to a workspace's packages.
	noTest = lazy.Regexp(`^(?:npx )?(?:(?:eslint|prettier|biome|oxlint|standard|xo|stylelint|jshint|tsd|knip|publint|svelte-check|` +
		`echo|exit|turbo|lerna|nx|(?:vue-)?tsc\b.* --noEmit|` +
		`(?:npm|pnpm|yarn|bun)\b.* (?:-r|--recursive|--filter|-ws|(?:--)?workspaces))\b[^;|]*)$`)
	watchFlag = lazy.Regexp(` --watch(?:All)?(?:=true)?( |$)`)
	// plainStep needs no shell. Its groups are the variables and the command.
	plainStep = lazy.Regexp(`^(?:cross-env )?((?:\w+=[\w./:=-]* )*)(?:npx )?([\w@./][\w@./:=, -]*)$`)
	// valuedFlag is joined to its value, so that what is left with no dash is known to choose files.
	valuedFlag = lazy.Regexp(`( --(?:config|environment|env|project|reporter|maxWorkers|testTimeout)) `)
)

// steps gives the commands of a script that bear on tests. The scripts that it calls are written out.
func (m manifest) steps(name string, depth int) (steps []string) {
	for step := range strings.SplitSeq(m.Scripts["pre"+name]+"&&"+m.Scripts[name], "&&") {
		step = strings.TrimSpace(step)
		switch called := m.called(step); {
		case step == "" || noTest().MatchString(step):
		case called != nil && depth < 5:
			for _, name := range called {
				steps = append(steps, m.steps(name, depth+1)...)
			}
		default:
			steps = append(steps, strings.TrimSpace(watchFlag().ReplaceAllString(step, "$1")))
		}
	}
	return steps
}

// called gives the scripts that a step runs, or nil if it does anything else.
func (m manifest) called(step string) (names []string) {
	call := runsScripts().FindStringSubmatch(step)
	if call == nil {
		return nil
	}
	for pattern := range strings.FieldsSeq(call[1]) {
		matching := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Scripts)), func(name string) bool {
			matches, _ := path.Match(pattern, name)
			return !matches
		})
		if len(matching) == 0 && !lang.List("-s -p --silent --serial --parallel").Has(pattern) {
			return nil
		}
		names = append(names, matching...)
	}
	return names
}

// scriptCommand runs some steps. If they only call Vitest or Jest, and files is not nil, it runs the tests that import those files.
func scriptCommand(steps, files []string) Selection {
	line := strings.Join(steps, " && ")
	// react-scripts watches unless it is told that nobody is there.
	unattended := []string{"CI=true"}
	plain := plainStep().FindStringSubmatch(valuedFlag().ReplaceAllString(line, "$1="))
	switch {
	case plain == nil && (runtime.GOOS == "windows" || strings.Contains(line, "npm_")):
		return Selection{Argv: []string{"npm", "test"}}
	case plain == nil && strings.Contains(line, "scripts test"):
		return Selection{Argv: []string{"sh", "-c", line}, Env: unattended}
	case plain == nil:
		return Selection{Argv: []string{"sh", "-c", line}}
	}
	s := Selection{Env: strings.Fields(plain[1]), Argv: strings.Fields(plain[2])}
	forms, known := scriptForms[s.Argv[0]]
	if !known {
		if slices.Contains(s.Argv, "test") {
			s.Env = append(s.Env, unattended...)
		}
		return s
	}
	// Some tests cannot reach a threshold of coverage, and giving up at an old failure would hide new ones.
	args := slices.DeleteFunc(s.Argv[1:], func(arg string) bool {
		return lang.List("run --run watch dev --coverage --bail").Has(arg) || hasFlag([]string{arg}, "--coverage.", "--reporter=")
	})
	form := forms.related
	s.Related = files != nil && !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if !s.Related {
		form, files = forms.all, nil
	}
	s.Argv = slices.Concat(s.Argv[:1], form.Words(), files, forms.flags.Words(), args)
	return s
}

// scriptForms are the arguments that run all tests, those that come before some changed files, and those that follow either.
var scriptForms = map[string]struct{ all, related, flags lang.List }{
	"vitest": {"run", "related --run", "--passWithNoTests --reporter=verbose --coverage.enabled=false"},
	"jest":   {"", "--findRelatedTests", "--passWithNoTests --verbose --coverage=false"},
}
