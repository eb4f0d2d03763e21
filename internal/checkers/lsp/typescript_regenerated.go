package lsp

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// generatedFrom match, by a generator's output and from its package's folder, the files that can break or mend code only once it has run:
// by any change, by their loss, or by their arrival.
var generatedFrom = map[string]struct{ changed, lost, added lazy.Pattern }{
	".nuxt":         {lazy.Regexp(`^nuxt\.config\.`), lazy.Regexp(`^(?:app/)?(?:plugins|layouts|middleware)/`), lazy.Regexp(`^(?:app/)?components/.*\.vue$`)},
	".svelte-kit":   {lazy.Regexp(`^svelte\.config\.|^\.env`), svelteRoute, svelteRoute},
	".astro":        {changed: lazy.Regexp(`^astro\.config\.|^src/content[./]config\.|^src/.*\.mdx?$`)},
	".next":         {lost: nextRoute, added: nextRoute},
	".react-router": {changed: lazy.Regexp(`^app/routes\.`)},
}

var (
	svelteRoute = lazy.Regexp(`^src/routes/(?:.*/)?\+`)
	nextRoute   = lazy.Regexp(`^(?:src/)?(?:app/(?:.*/)?(?:page|layout|route)\.|pages/)`)
	// contentEntry matches what may be a page of one of Astro's collections, whose front matter its generator holds to their schemas.
	contentEntry = lazy.Regexp(`(?:^|/)src/.*\.mdx?$`)
	frontMatter  = lazy.Regexp(`(?s)\A\x{FEFF}?\s*---.*?\n---`)
)

// isDotenv reports whether a file has variables from which SvelteKit declares a module.
func isDotenv(file string) bool { return slices.Contains(dotenvFiles, path.Base(file)) }

var dotenvFiles = []string{".env", ".env.local", ".env.development", ".env.development.local"}

// A shape is what a generator reads of a file: that it exists and, of a SvelteKit route, what decides its $types.
type shape struct{ exists, loads, acts, isRetyped bool }

func shapeOf(tree lint.Tree, file string) shape {
	if !outline.IsRoute(file) || outline.IsComponent(file) {
		return shape{exists: lint.Has(tree, file)}
	}
	text, err := tree.Read(file)
	exports := outline.Script(file, text).Exports
	return shape{err == nil, exports["load"], exports["actions"], outline.IsRetyped(file, string(text))}
}

// A move is when a file was first seen to have another shape.
type move struct {
	shape
	at int64
}

// noteMoves keeps the times of a change's moves, which later edits would hide.
func (r *run) noteMoves() {
	for _, file := range r.request.Changed {
		old, seen := r.index.moves[file]
		if now := shapeOf(r.tree, file); now != shapeOf(r.request.Base, file) && (!seen || old.shape != now) {
			r.index.moves[file] = move{now, r.changeTime(file)}
		}
	}
}

// staleGenerator gives the generator that has not run since one of its inputs changed, or nil.
func (r *run) staleGenerator(file string) *generator {
	dir := packageFolder(r.tree, file)
	for _, g := range generators {
		inputs, name := generatedFrom[g.output], strings.TrimPrefix(file, dir+"/")
		is := func(p lazy.Pattern) bool { return p != nil && p().MatchString(name) }
		var at int64
		switch m := r.index.moves[file]; {
		case is(inputs.changed) && !r.keepsFrontMatter(file):
			at = r.changeTime(file)
		case m.exists && is(inputs.added), !m.exists && is(inputs.lost):
			at = m.at
		default:
			continue
		}
		if last := r.lastRun(&g, dir); last != 0 && last < at {
			return &g
		}
	}
	return nil
}

// unseenRuns gives the packages whose generators ran for a change before the checker first looked, as in CI.
// What they wrote for the earlier tree is then unknown.
func unseenRuns(r *run, earlier lint.Tree) (folders []string) {
	if earlier == nil || !r.first.sameOutside(r.disk) {
		return nil
	}
	for _, file := range r.lang.differences(earlier, r.disk.tree) {
		dir := packageFolder(r.tree, file)
		for _, g := range generators {
			inputs := generatedFrom[g.output]
			is := func(p lazy.Pattern) bool { return p != nil && p().MatchString(strings.TrimPrefix(file, dir+"/")) }
			isInput := is(inputs.changed) && !contentEntry().MatchString(file) ||
				(is(inputs.added) || is(inputs.lost)) && shapeOf(earlier, file) != shapeOf(r.disk.tree, file)
			if isInput && r.lastRun(&g, dir) >= r.changeTime(file) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

// keepsFrontMatter reports whether a file is a page of content, and only its body has changed.
func (r *run) keepsFrontMatter(file string) bool {
	if !contentEntry().MatchString(file) {
		return false
	}
	old, _ := r.request.Base.Read(file)
	now, err := r.tree.Read(file) // A page that is gone breaks nothing, and a route has no schema.
	return err != nil || strings.Contains(file, "src/pages/") || bytes.Equal(frontMatter().Find(old), frontMatter().Find(now))
}

// overdue gives a function that names the generator which has yet to see a change that could explain an error, or gives nil.
// A configuration bears on its whole package, and a route on its folder and on the links to it.
func (r *run) overdue() func(lint.Diagnostic) *generator {
	byPackage, byFolder := map[string]*generator{}, map[string]*generator{}
	for file := range r.index.edited {
		isConfig := strings.Contains(path.Base(file), "config.")
		if _, moved := r.index.moves[file]; !isConfig && !moved {
			continue
		}
		if g := r.staleGenerator(file); g != nil && isConfig {
			byPackage[packageFolder(r.tree, file)] = g
		} else if g != nil {
			byFolder[path.Dir(file)] = g
		}
	}
	return func(d lint.Diagnostic) *generator {
		home := packageFolder(r.tree, d.Path)
		for folder, g := range byFolder {
			if within(folder, d.Path) || strings.Contains(d.Message, `"/`) && within(home, folder) {
				return g
			}
		}
		return byPackage[home]
	}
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
		// Before it had a command for that, Next wrote other types, and only in a build.
		if within(output, file) && (g.output != ".next" || path.Base(file) == "routes.d.ts") {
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
