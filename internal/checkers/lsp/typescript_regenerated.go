package lsp

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// generatedFrom match, by a generator's output and from its package's folder, the files that can break code only once it has run:
// by any change, by their loss, or by their arrival, until which their uses have no type.
var generatedFrom = map[string]struct{ changed, lost, added lazy.Pattern }{
	".nuxt":         {lazy.Regexp(`^nuxt\.config\.`), lazy.Regexp(`^(?:app/)?(?:plugins|layouts|middleware)/`), lazy.Regexp(`^(?:app/)?components/.*\.vue$`)},
	".svelte-kit":   {changed: lazy.Regexp(`^svelte\.config\.|^\.env`), lost: lazy.Regexp(`^src/routes/(?:.*/)?\+`)},
	".astro":        {changed: lazy.Regexp(`^astro\.config\.|^src/content[./]config\.`)},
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
		is := func(p lazy.Pattern) bool { return p != nil && p().MatchString(name) }
		isNew := func() bool { return lint.Has(r.tree, file) && r.request.Base != nil && !lint.Has(r.request.Base, file) }
		if !is(inputs.changed) && (!is(inputs.lost) || lint.Has(r.tree, file)) && (!is(inputs.added) || !isNew()) {
			continue
		}
		if last := r.lastRun(&g, dir); last != 0 && last < r.changeTime(file) {
			return &g
		}
	}
	return nil
}

// overdue has, by package folder, the generators whose configurations have been edited since they ran.
func (r *run) overdue() map[string]*generator {
	all := map[string]*generator{}
	for file := range r.index.edited {
		if strings.Contains(path.Base(file), "config.") {
			dir := packageFolder(r.tree, file)
			all[dir] = cmp.Or(all[dir], r.staleGenerator(file))
		}
	}
	return all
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

var (
	identifier = lazy.Regexp(`[\pL_$][\pL\d_$]*`)
	// wordOrString keeps a string whole, since a lost route may have only words that others have too.
	wordOrString = lazy.Regexp(`"[^"\n]*"|'[^'\n]*'|[\pL_$][\pL\d_$]*`)
	// declaredName matches the name that a line of declarations starts with.
	declaredName = lazy.Regexp(`^\s*(?:(?:export|declare|const|readonly)\s+)*["']?([\pL_$][\pL\d_$]*)["']?\??:`)
)

// withdrawnGlobals gives the words that a framework's global declarations have lost or declare otherwise. A development server
// writes those files again for each new component or route, and to follow that as any other global would recheck the whole project.
func withdrawnGlobals(x *index, base lint.Tree, file string) (words []string, ok bool) {
	if !x.included[file] || generatorOf(file) == "" || !slices.Contains(x.outlineOf(file).AllNames(), outline.Everywhere) {
		return nil, false
	}
	const maxWords = 200 // Each is sought in every file.
	old, err := base.Read(file)
	now, _ := x.tree.Read(file) // It has been outlined.
	lines, kept, lost := setOf(slices.Collect(strings.Lines(string(now)))), setOf(wordOrString().FindAllString(string(now), -1)), fileSet{}
	for line := range strings.Lines(string(old)) {
		if lines[line] {
			continue
		}
		gone := slices.DeleteFunc(wordOrString().FindAllString(line, -1), kept.has)
		if len(gone) > 0 && strings.Contains(line, "import(") && !outline.HasAutoImports(file) {
			return nil, false // Its users spell what that module declares.
		}
		grow(lost, append(identifier().FindAllString(strings.Join(gone, " "), -1), allCaptured(declaredName, line)...))
	}
	return lost.sorted(), err == nil && len(lost) <= maxWords
}
