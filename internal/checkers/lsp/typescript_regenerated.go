package lsp

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Some changes break code only once a generator has run, and the earlier version's types are then gone from the disk.

// typedSources are the files that have a declaration generated from them, which lets their users pass once they are gone.
var typedSources = []struct {
	// declaration and mention are templates for the groups of source.
	source               lazy.Pattern
	declaration, mention string
}{
	{lazy.Regexp(`^(.*?)(src/routes/(?:.*/)?)(\+(?:page|layout)(?:\.server)?)\.[jt]s$`), "${1}.svelte-kit/types/${2}$$types.d.ts", "${3}.js"},
	{lazy.Regexp(`^(.*?)(?:app/)?(plugins/.*)\.[jt]s$`), "${1}.nuxt/types/plugins.d.ts", "/${2}"},
	{lazy.Regexp(`^(.*?)(?:app/)?(layouts|middleware)/(.*)\.\w+$`), "${1}.nuxt/types/${2}.d.ts", `"${3}"`},
}

// lostSource gives the generated declaration of one of typedSources that a tree lacks, or "". It is stale if it still names that file.
func lostSource(tree lint.Tree, file string) (declaration string, stale bool) {
	for _, t := range typedSources {
		if !t.source().MatchString(file) || lint.Has(tree, file) || outline.IsRoute(file) && !lint.HasFolder(tree, path.Dir(file)) {
			continue
		}
		declaration = t.source().ReplaceAllString(file, t.declaration)
		if text := readAny(tree, declaration); len(text) > 0 {
			return declaration, bytes.Contains(text, []byte(t.source().ReplaceAllString(file, t.mention)))
		}
	}
	return "", false
}

// useFormerVerdicts is for an earlier version whose types may have been generated over, after a schema changed or one of typedSources
// was deleted. Its files were checked with its own types at that change, if not before, and those verdicts take the place of the new ones.
func (r *run) useFormerVerdicts() {
	differing := r.lang.differences(r.tree, r.disk.tree)
	newClient := slices.ContainsFunc(filter(differing, isSchema), r.isGenerated)
	lost := func(file string) bool { declaration, _ := lostSource(r.disk.tree, file); return declaration != "" }
	if !newClient && !slices.ContainsFunc(differing, lost) {
		return
	}
	asked := maps.Clone(r.verdicts)
	for _, m := range r.former {
		affected := r.index.affected(m.tree, slices.DeleteFunc(r.lang.differences(m.tree, r.tree), isSchema))
		for file := range asked {
			if v, ok := m.known(r.question(file)); ok && !affected[file] {
				r.verdicts[file] = v
				delete(asked, file)
			}
		}
	}
	for file := range asked {
		if newClient {
			delete(r.verdicts, file)
			r.skips[file] = lint.Skip{Reason: "Prisma's client is that of another schema"}
		}
	}
}
