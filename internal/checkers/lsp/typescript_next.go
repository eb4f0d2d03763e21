package lsp

import (
	"cmp"
	"context"
	"path"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

type puller = func(context.Context, *server, string) (answer, error)

var (
	validatedModule = lazy.Regexp(`import\("(\.[^"]+)"\)`)
	handlerName     = lazy.Regexp(`'([A-Z]+)' are incompatible`)
)

// withNextValidator adds to the errors of a file of Next's route handlers those that tsc gives for it in the generated validator.
func withNextValidator(pull puller) puller {
	return func(ctx context.Context, s *server, file string) (answer, error) {
		a, err := pull(ctx, s, file)
		if err != nil || a.loose || outline.LastName(file) != "route" {
			return a, err
		}
		validator, text := nextValidator(s.tree, file)
		if validator == "" {
			return a, nil
		}
		found, err := pull(ctx, s, validator)
		own, _ := s.tree.Read(file) // the server has been shown it
		for _, d := range found.items {
			// Each check comes with or after the import of its module.
			modules := allCaptured(validatedModule, string(text[:newMapper(text).offset(position{Line: d.Range.Start.Line + 1})]))
			if len(modules) == 0 || outline.Stem(path.Join(path.Dir(validator), modules[len(modules)-1])) != outline.Stem(file) {
				continue
			}
			at := append(outline.WordOffsets(own, captured(handlerName(), d.Message)), 0)[0]
			d.Range.Start = newMapper(own).position(at)
			_, reason, _ := strings.Cut(d.Message, "\n")
			d.Message = "Next does not accept this route. " + strings.TrimSpace(cmp.Or(reason, d.Message))
			a.items = append(a.items, d)
		}
		return a, err
	}
}

// nextValidator gives the path and text of the validator of a file's package, if it has one.
func nextValidator(tree lint.Tree, file string) (validator string, text []byte) {
	for _, name := range []string{".next/dev/types/validator.ts", ".next/types/validator.ts"} {
		validator = path.Join(packageFolder(tree, file), name)
		if text, _ = tree.Read(validator); len(text) > 0 {
			return validator, text
		}
	}
	return "", nil
}
