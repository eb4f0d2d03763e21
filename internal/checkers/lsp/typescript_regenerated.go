package lsp

import (
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// generatedFrom match, by a generator's output and from its package's folder, the files that can break code only once it has run:
// by any change, or by their loss.
var generatedFrom = map[string]struct{ changed, lost lazy.Pattern }{
	".nuxt":         {lazy.Regexp(`^nuxt\.config\.`), lazy.Regexp(`^(?:app/)?(?:plugins|layouts|middleware)/`)},
	".svelte-kit":   {lazy.Regexp(`^svelte\.config\.|^\.env`), lazy.Regexp(`^src/routes/(?:.*/)?\+`)},
	".astro":        {changed: lazy.Regexp(`^astro\.config\.`)},
	".react-router": {changed: lazy.Regexp(`^app/routes\.`)},
}

// isDotenv reports whether a file has variables from which SvelteKit declares a module.
func isDotenv(file string) bool { return slices.Contains(dotenvFiles, path.Base(file)) }

var dotenvFiles = []string{".env", ".env.local", ".env.development", ".env.development.local"}

// staleGenerator gives the generator that has not run since one of its inputs changed, or nil.
func (r *run) staleGenerator(file string) *generator {
	dir := packageFolder(r.tree, file)
	for _, g := range generators {
		inputs, name := generatedFrom[g.output], strings.TrimPrefix(file, dir+"/")
		reads := inputs.changed != nil && inputs.changed().MatchString(name) ||
			inputs.lost != nil && inputs.lost().MatchString(name) && !lint.Has(r.tree, file)
		if !reads {
			continue
		}
		if last := r.lastRun(&g, dir); last != 0 && last < r.changeTime(file) {
			return &g
		}
	}
	return nil
}

// ranSinceEdits reports whether the output of a file's generator is newer than each source that was edited.
func (r *run) ranSinceEdits(g *generator, file string) bool {
	last := r.lastRun(g, packageFolder(r.tree, file))
	return !slices.ContainsFunc(append(slices.Collect(maps.Keys(r.index.edited)), file), func(file string) bool { return r.changeTime(file) >= last })
}

// lastRun gives when a generator last wrote in a package, or 0.
func (r *run) lastRun(g *generator, dir string) (last int64) {
	output := path.Join(dir, g.output)
	for file, s := range r.disk.included {
		if within(output, file) {
			last = max(last, s.time)
		}
	}
	return last
}

// changeTime gives when a file was written or, if it is gone, when the nearest folder that is left changed.
func (r *run) changeTime(file string) (at int64) {
	for _, name := range append([]string{file}, lint.Parents(file)...) {
		if at = modified(absolute(r.tree.Root(), name)); at != 0 {
			break
		}
	}
	return at
}

func packageFolder(tree lint.Tree, file string) string {
	manifest, _ := lint.Nearest(tree, path.Dir(file), "package.json")
	return path.Dir(manifest.Path)
}
