package outline

import (
	"path"
	"slices"
	"strings"
)

// Stem cuts all extensions from a path, so that a.js, a.d.ts and a.ios.ts are one module.
func Stem(file string) string {
	dir, base := path.Split(file)
	if i := strings.IndexByte(base[min(len(base), 1):], '.'); i >= 0 {
		base = base[:i+1]
	}
	return dir + base
}

// PathKeys gives the keys of a module's path: the exact one, and those it has from any folder above it.
// SvelteKit's generated types are also imported as if they lay among the sources.
func PathKeys(module string) []string {
	exact := path.Join("/", module)
	return slices.Compact(append(suffixes(module), exact, strings.Replace(exact, "/.svelte-kit/types/", "/", 1)))
}

// suffixes gives a/b/c, b/c and c for a/b/c.
func suffixes(name string) (list []string) {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		list = append(list, name)
	}
	return list
}
