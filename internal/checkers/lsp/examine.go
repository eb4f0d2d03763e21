package lsp

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"squiggle/lint"
)

// examine settles those of some files that are not yet settled, a server at a time.
func (r *run) examine(files fileSet) {
	batches := map[string][]string{}
	for _, file := range files.sorted() {
		_, skipped := r.skips[file]
		if _, judged := r.verdicts[file]; skipped || judged || !r.lang.isSource(file) || !has(r.tree, file) {
			continue
		}
		at := r.place(file)
		if at.err != nil {
			r.skips[file] = lint.Skip{Reason: at.err.Error(), General: true}
		} else if v, ok := r.remembered(file); ok || at.recipe.leavesOut(file) && (!r.named[file] || !at.recipe.parses(file)) {
			r.verdicts[file] = v
		} else {
			batches[at.recipe.key()] = append(batches[at.recipe.key()], file)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(batches)) {
		r.ask(r.place(batches[key][0]).recipe, batches[key])
	}
}

func (r *run) place(file string) place {
	at, ok := r.places[path.Dir(file)]
	if !ok {
		at.recipe, at.err = r.lang.locate(r.pool.site, r.tree, path.Dir(file))
		r.places[path.Dir(file)] = at
	}
	return at
}

func (r *run) question(file string) question {
	recipe := r.place(file).recipe
	return question{file, recipe.key(), recipe.stamp}
}

// ask gets verdicts from one server.
func (r *run) ask(recipe *recipe, files []string) {
	work := func(s *server) error { return r.collect(s, files) }
	if r.unshown == nil {
		r.unshown = r.index.unshown(r.disk.tree)
	}
	var err error
	switch {
	case r.lang.portable && slices.ContainsFunc(files, r.unshown.has):
		err = r.useCopy(r.ctx, recipe, r.tree, work)
	default:
		for _, file := range files {
			if r.unshown[file] {
				r.skips[file] = lint.Skip{Reason: recipe.tool + " cannot be shown this version of the project"}
			}
		}
		if files = slices.DeleteFunc(files, r.unshown.has); len(files) > 0 {
			err = r.use(r.ctx, recipe, view{r.tree, r.disk, r.index.lone}, work)
		}
	}
	for _, file := range files {
		if _, judged := r.verdicts[file]; !judged && err != nil {
			r.skips[file] = lint.Skip{Reason: oneLine(err.Error()), Retry: true}
		}
	}
}

// collect judges files for as long as the server lives.
func (r *run) collect(s *server, files []string) error {
	for _, file := range files {
		v, err := r.judgeInProject(s, file)
		switch {
		case err != nil && !s.alive():
			return err
		case err != nil:
			r.skips[file] = lint.Skip{Reason: oneLine(fmt.Sprintf("%s could not check it: %v", s.tool, err))}
		default:
			// Whether a file is loose can depend on which projects the server has loaded.
			if r.verdicts[file] = v; !v.loose {
				r.memo.verdicts[r.question(file)] = v
			}
		}
	}
	return nil
}

// judgeInProject judges a file. One that no configuration includes may still
// be imported into a project, which the server sees once it has loaded that.
func (r *run) judgeInProject(s *server, file string) (verdict, error) {
	v, err := s.judge(r.ctx, r.place(file).recipe, file)
	if !v.loose {
		return v, err
	}
	for _, other := range r.index.neighbours(file) {
		if err := s.open(r.ctx, other); err != nil {
			return v, err
		}
		if v, err = s.judge(r.ctx, r.place(file).recipe, file); !v.loose {
			break
		}
	}
	return v, err
}
