package lsp

import (
	"fmt"
	"slices"

	"squiggle/lint"
)

// examine settles those of some files that are not yet settled, a server at a time.
func (r *run) examine(files fileSet) {
	var open []string
	for _, file := range files.sorted() {
		_, skipped := r.skips[file]
		if _, judged := r.verdicts[file]; skipped || judged || !r.lang.isSource(file) || !lint.Has(r.tree, file) {
			continue
		}
		recipe, err := r.locate(file)
		if err != nil {
			r.skips[file] = lint.Skip{Reason: err.Error(), General: true}
		} else if v, ok := r.remembered(file); ok || recipe.leavesOut(file) && (!r.named[file] || !recipe.parses(file)) {
			r.verdicts[file] = v
		} else {
			open = append(open, file)
		}
	}
	r.byServer(open, r.ask)
}

func (r *run) question(file string) question {
	recipe, _ := r.locate(file)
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
	recipe, _ := r.locate(file)
	v, err := s.judge(r.ctx, recipe, file)
	if !v.loose {
		return v, err
	}
	for _, other := range r.index.neighbours(file) {
		if err := s.open(r.ctx, other); err != nil {
			return v, err
		}
		if v, err = s.judge(r.ctx, recipe, file); !v.loose {
			break
		}
	}
	return v, err
}
