package command

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"sync"

	"squiggle/internal/checkers/invocation"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// mypyChoices matches the flags that only choose what is checked, or what is an error.
var mypyChoices = lazy.Regexp(`^--(?:(?:no-)?(?:strict|(?:dis)?allow-|warn-|implicit-|check-untyped|ignore-missing|explicit-package|` +
	`namespace-packages|extra-checks|follow-untyped|local-partial|scripts-are|site-packages|report-deprecated|exclude-gitignore)[a-z-]*$|` +
	`(?:exclude|python-version|platform|always-(?:true|false)|follow-imports|(?:en|dis)able-error-code|enable-incomplete-feature|\w+-calls-exclude)=)`)

// mypyHome finds the projects that have a command, and no settings of their own.
func mypyHome(t *tool, tree lint.Tree, name string) (string, bool) {
	if _, config, ok := t.Requires.Nearest(tree, name); ok {
		return mypyHomes.get(t, tree, config, func() (string, bool) {
			return invocation.Borrower(tree, config, "mypy", namedSources(tree, config))
		})
	}
	dir, ok := invocation.Home(tree, name, "mypy")
	if !ok {
		return "", false
	}
	return mypyHomes.get(t, tree, dir, func() (string, bool) { return dir, true })
}

// A homeCache has the answers for the last tree. Each may take a scan of all folders, and is the same for many files.
type homeCache struct {
	mu   sync.Mutex
	tool *tool
	tree lint.Tree
	dirs map[string]string
}

var mypyHomes homeCache

// get gives the folder that find does, if that has commands of its own. The key is the path that find goes by.
func (h *homeCache) get(t *tool, tree lint.Tree, key string, find func() (string, bool)) (string, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// To compare two rewritten trees would panic.
	if h.tool != t || !reflect.ValueOf(tree).Comparable() || h.tree != tree {
		h.tool, h.tree, h.dirs = t, tree, map[string]string{}
	}
	if _, known := h.dirs[key]; !known {
		h.dirs[key] = ""
		if dir, ok := find(); ok && len(ownCommands(t, tree, dir)) > 0 {
			h.dirs[key] = dir
		}
	}
	return h.dirs[key], h.dirs[key] != ""
}

// ownCommands gives a project's commands, less the paths that have settings of their own. Those are projects too, and take the same commands.
func ownCommands(t *tool, tree lint.Tree, dir string) (own []invocation.Command) {
	home, _, _ := t.Requires.Nearest(tree, path.Join(dir, "_"))
	isOthers := func(name string) bool {
		nearest, _, ok := t.Requires.Nearest(tree, path.Join(dir, name, "_"))
		return ok && nearest != home
	}
	for _, c := range invocation.Commands(tree, dir, "mypy") {
		named := len(c.Paths)
		if c.Paths = slices.DeleteFunc(c.Paths, isOthers); len(c.Paths) > 0 || named == 0 {
			own = append(own, c)
		}
	}
	return own
}

// mypyCommands gives the runs that check a project as its own commands do. One with no paths
// checks what its settings name. Commands are not joined, since modules of one name would then stop mypy.
func mypyCommands(j *job) []invocation.Command {
	_, config, _ := j.tool.Requires.Nearest(j.tree, path.Join(j.dir, "_"))
	var sure, unsure []invocation.Command
	for _, c := range ownCommands(j.tool, j.tree, j.dir) {
		c.Config = cmp.Or(c.Config, config)
		c.Flags = slices.DeleteFunc(c.Flags, func(flag string) bool { return !mypyChoices().MatchString(flag) })
		switch named := namedSources(j.tree, c.Config); {
		case len(c.Paths) > 0 || c.Bare && named != nil:
			sure = append(sure, c)
		case named != nil:
			unsure = append(unsure, c)
		default:
			c.Paths = []string{"."}
			unsure = append(unsure, c)
		}
	}
	if sure == nil {
		sure = unsure
	}
	if sure == nil && config == "" && len(invocation.Commands(j.tree, j.dir, "mypy")) > 0 {
		return nil // all that they check belongs to other projects
	}
	// What the settings name is meant to be checked, even if no script does so.
	unchecked := func(name string) bool {
		return !slices.ContainsFunc(sure, func(c invocation.Command) bool { return c.Covers(name) || len(c.Paths) == 0 && c.Config == config })
	}
	if named := namedSources(j.tree, config); slices.ContainsFunc(named, unchecked) {
		sure = append(sure, invocation.Command{Config: config})
	} else if sure == nil {
		return []invocation.Command{{Config: config, Paths: []string{"."}}}
	}
	return withoutRepeats(j.tree, sure)
}

// withoutRepeats leaves out each command that checks a part of what another does, in the same way.
func withoutRepeats(tree lint.Tree, all []invocation.Command) (kept []invocation.Command) {
	spelled := func(c invocation.Command) invocation.Command {
		if len(c.Paths) == 0 {
			c.Paths = namedSources(tree, c.Config)
		}
		return c
	}
	includes := func(a, b invocation.Command) bool {
		return a.Config == b.Config && slices.Equal(a.Flags, b.Flags) &&
			!slices.ContainsFunc(spelled(b).Paths, func(name string) bool { return !spelled(a).Covers(name) })
	}
	for _, c := range all {
		if !slices.ContainsFunc(kept, func(other invocation.Command) bool { return includes(other, c) }) {
			kept = append(slices.DeleteFunc(kept, func(other invocation.Command) bool { return includes(c, other) }), c)
		}
	}
	return kept
}

var (
	mypySection = lazy.Regexp(`(?ms)^\[(?:tool\.)?mypy\].*?(?:^\[|\z)`)
	// mypySources matches a setting as a TOML array, or as a value that may go on in indented lines.
	mypySources = lazy.Regexp(`(?m)^[ \t]*(?:files|packages|modules)[ \t]*[=:][ \t]*(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)`)
	sourceName  = lazy.Regexp(`#.*|[^\s\[,"']+`)
)

// namedSources lists what mypy's settings say to check, as it is written there.
func namedSources(tree lint.Tree, config string) (names []string) {
	text, _ := tree.Read(config)
	for _, m := range mypySources().FindAllSubmatch(mypySection().Find(text), -1) {
		for _, word := range sourceName().FindAllString(string(m[1]), -1) {
			if word[0] != '#' {
				names = append(names, path.Clean(word))
			}
		}
	}
	return names
}
