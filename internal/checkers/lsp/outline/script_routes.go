package outline

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// routeImports binds the modules from which a file gets types by way of its router's generated ones.
func routeImports(file string, imports []Binding) (list []Binding) {
	if IsRoute(file) { // svelte-check adds this import.
		list = []Binding{{Key: path.Join("/", path.Dir(file), "$types"), Local: "load"}}
	}
	for _, b := range slices.Concat(list, imports) {
		if folder, name := path.Split(b.Key); name == "$types" {
			list = append(list, routeSources(folder, b.Local)...)
		} else if path.Base(folder) == "+types" { // React Router
			list = append(list, Binding{Key: path.Join(folder, "..", name), Local: b.Local})
		}
	}
	return list
}

// IsRoute reports whether a file is one of those that make a route in SvelteKit.
func IsRoute(file string) bool { return strings.HasPrefix(path.Base(file), "+") }

var (
	paramMatcher  = lazy.Regexp(`=(\w+)\]`)
	annotatedLoad = lazy.Regexp(`\b(?:const|let) (?:load|actions)\s*:`)
)

// routeSources binds to a name what types a SvelteKit route: its page, the layouts above it, and the matchers of its parameters.
func routeSources(folder, local string) []Binding {
	page := path.Join(folder, "+page")
	list := []Binding{{page, "load", local}, {page, "actions", local}}
	for _, above := range lint.Parents(page[1:]) {
		list = append(list, Binding{path.Join("/", above, "+layout"), "load", local})
	}
	for _, m := range paramMatcher().FindAllStringSubmatch(folder, -1) {
		list = append(list, Binding{"params/" + m[1], "match", local})
	}
	return list
}

// IsRetyped reports whether a module states types that SvelteKit sets aside, to infer what its routes get.
func IsRetyped(file, text string) bool { return IsRoute(file) && annotatedLoad().MatchString(text) }
