package lsp

import (
	"context"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

// Next checks the exports of pages, layouts and handlers in validators that it generates: one with a block for each route and,
// with webpack, one for each route. Nobody can mend those, so what tsc finds there is an error of the route's own file.

type puller = func(context.Context, *server, string) (answer, error)

// withNextValidators adds to a file's errors those of the first validator that refuses it. The others would repeat them.
func withNextValidators(pull puller) puller {
	return func(ctx context.Context, s *server, file string) (answer, error) {
		a, err := pull(ctx, s, file)
		if err != nil || a.loose {
			return a, err
		}
		for _, validator := range nextValidators(s, file) {
			blocks := validatorBlocks(s.tree, validator)
			i := slices.IndexFunc(blocks, func(b validatorBlock) bool { return b.module == withoutExtension(file) })
			if i < 0 {
				continue
			}
			found, err := pull(ctx, s, validator)
			if err != nil {
				return a, err
			}
			if refusals := filter(found.items, blocks[i].hasError); len(refusals) > 0 && !found.loose {
				text, _ := s.tree.Read(file) // The server has been shown it.
				a.items = append(a.items, blocks[i].inRoute(refusals, text)...)
				break
			}
		}
		return a, nil
	}
}

// nextValidators lists the validators that may check a file, of those that a configuration includes.
func nextValidators(s *server, file string) (validators []string) {
	if len(s.known.included) == 0 {
		return nil
	}
	dir := packageFolder(s.tree, file)
	route := strings.TrimPrefix(strings.TrimPrefix(withoutExtension(file), dir+"/"), "src/")
	for _, name := range []string{"validator", route} {
		for _, types := range []string{".next/types", ".next/dev/types"} {
			validators = append(validators, path.Join(dir, types, name+".ts"))
		}
	}
	return filter(validators, func(name string) bool { _, ok := s.known.included[name]; return ok })
}

// A validatorBlock is the part of a validator that checks one route.
type validatorBlock struct {
	// module is the path of the route's file, without its extension.
	module, text string
	// These lines count from 0, and end is not in the block.
	start, end int
}

var validatedModule = lazy.Regexp(`typeof import\(["'](\.[^\n]+?)\.js["']\)`)

func validatorBlocks(tree lint.Tree, validator string) (blocks []validatorBlock) {
	whole, _ := tree.Read(validator) // One that is gone checks nothing.
	line := 0
	for text := range strings.SplitAfterSeq(string(whole), "\n{\n") {
		end := line + strings.Count(text, "\n")
		if module := captured(validatedModule(), text); module != "" {
			blocks = append(blocks, validatorBlock{path.Join(path.Dir(validator), module), text, line, end})
		}
		line = end
	}
	return blocks
}

func (b validatorBlock) hasError(d diagnostic) bool {
	return d.Severity <= severityError && b.start <= d.Range.Start.Line && d.Range.Start.Line < b.end
}

// inRoute gives a block's errors as those of the route with a text.
func (b validatorBlock) inRoute(refusals []diagnostic, text []byte) []diagnostic {
	// For this tsc gives either several errors or no reason.
	if outline.LastName(b.module) != "route" && !defaultWord().Match(text) {
		refusals = refusals[:1]
		refusals[0].Message = "It has no default export."
	}
	checks := strings.Split(b.text, "\n")
	return mapped(refusals, func(d diagnostic) diagnostic {
		d.Range.Start = newMapper(text).position(refusedExport(text, checks[d.Range.Start.Line-b.start]+d.Message))
		// The first lines spell out the validator's types, and the last have the cause.
		lines := strings.Split(d.Message, "\n")
		d.Message = "Next does not accept this file's exports.\n" + strings.Join(lines[max(len(lines)-2, min(len(lines)-1, 1)):], "\n")
		return d
	})
}

var (
	exportedName = lazy.Regexp(`(?m)^export\b\s*(?:(?:async|function|const|let|var|class)\s+)*(\w*)`)
	refusedName  = lazy.Regexp(`(?:'|__tag__: ")(\w+)['"]`)
)

// refusedExport gives the offset of the export that a refusal names, or else of the last.
// An old error at the top of the file would pass for new whenever an import is added.
func refusedExport(text []byte, refusal string) (at int) {
	names := allCaptured(refusedName, refusal)
	for _, m := range exportedName().FindAllSubmatchIndex(text, -1) {
		if at = m[2]; slices.Contains(names, string(text[m[2]:m[3]])) {
			break
		}
	}
	return at
}

// revalidatedRoutes lists the routes whose blocks a validator has gained, lost or changed, and its layouts.
// Their props have the slots beside them, which come and go with no change to the block.
func revalidatedRoutes(x *index, base lint.Tree, validator string) (files []string) {
	if !strings.Contains("/"+validator, "/.next/") {
		return nil
	}
	blocks, copies := append(validatorBlocks(base, validator), validatorBlocks(x.tree, validator)...), map[string]int{}
	for _, b := range blocks {
		copies[b.text]++
	}
	for _, b := range blocks {
		if copies[b.text] == 1 || outline.LastName(b.module) == "layout" {
			files = append(files, b.module+".ts", b.module+".tsx")
		}
	}
	return filter(files, func(file string) bool { return lint.Has(x.tree, file) })
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
