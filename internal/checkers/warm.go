package checkers

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/rules"
	"squiggle/internal/lang"
	"squiggle/internal/parallel"
	"squiggle/internal/priority"
	"squiggle/lint"
)

// Warm gives the checkers of a file a head start. With no path it warms the main languages, at low priority.
func (s *Set) Warm(ctx context.Context, tree lint.Tree, path string) {
	s.warm(ctx, tree, path)
	if path != "" {
		return
	}
	files := mainFiles(tree)
	s.warm(priority.Low(ctx), tree, files...)
	for _, file := range files {
		for _, c := range s.checkers {
			if surveyor, ok := c.(surveyor); ok && c.Concerns(file) {
				surveyor.Survey(priority.Low(ctx), tree, file)
			}
		}
	}
}

// warm has each checker go through its share of some files, without waiting for the others.
func (s *Set) warm(ctx context.Context, tree lint.Tree, files ...string) {
	parallel.Each(ctx, len(s.checkers), func(i int) {
		for _, file := range files {
			if w, ok := s.checkers[i].(lint.Warmer); ok && (file == "" || s.checkers[i].Concerns(file)) {
				w.Warm(ctx, tree, file)
			}
		}
	})
}

// A surveyor is a checker that gains from knowing a project's errors before anything changes.
type surveyor interface {
	Survey(ctx context.Context, tree lint.Tree, file string)
}

// A main language has at least one in mainShare of the files of code.
const mainShare = 6

// mainFiles has a file for each main language, the most used first.
func mainFiles(tree lint.Tree) (files []string) {
	byLanguage, total := map[string][]string{}, 0
	for _, folder := range tree.Folders() {
		if lang.IsInstalled(folder) || rules.HoldsSamples(folder) {
			continue
		}
		for _, f := range tree.List(folder) {
			if l := lang.Of(f.Path); l.Kind == lang.Code && l.Family != "" {
				byLanguage[l.Name], total = append(byLanguage[l.Name], f.Path), total+1
			}
		}
	}
	for _, list := range largestFirst(byLanguage) {
		if len(list)*mainShare >= total {
			files = append(files, typical(tree, list))
		}
	}
	return files
}

// typical picks, in the top folder that has most of some files, the one with the most imports. To check it loads much of its project.
func typical(tree lint.Tree, files []string) (best string) {
	const maxRead = 500
	byFolder := map[string][]string{}
	for _, file := range files {
		top, _, _ := strings.Cut(path.Dir(file), "/")
		byFolder[top] = append(byFolder[top], file)
	}
	files, most := largestFirst(byFolder)[0], -1
	for i := 0; i < len(files); i += len(files)/maxRead + 1 {
		text, _ := tree.Read(files[i])
		if n := strings.Count(string(text), "import ") + strings.Count(string(text), "\nfrom "); n > most {
			best, most = files[i], n
		}
	}
	return best
}

func largestFirst[K comparable](groups map[K][]string) [][]string {
	return slices.SortedFunc(maps.Values(groups), func(a, b []string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a[0], b[0])) })
}
