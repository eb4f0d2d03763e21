// Package protobuf checks Protocol Buffers files, across imports, with a compiler that runs in process.
package protobuf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"

	"squiggle/internal/checkers/rules"
	"squiggle/internal/lazy"
	"squiggle/internal/textfile"
	"squiggle/lint"
)

// Checker needs no settings: an import is the nearest file whose path ends with it.
type Checker struct{}

// Name implements lint.Checker.
func (Checker) Name() string { return "protobuf" }

// Concerns implements lint.Checker.
func (Checker) Concerns(name string) bool {
	return path.Ext(name) == ".proto" && !rules.HoldsSamples(path.Dir(name))
}

// Check implements lint.Checker.
func (c Checker) Check(ctx context.Context, request lint.Request) (result lint.Result, err error) {
	p := project{request.Tree, lint.Matching(request.Tree, request.Tree.Folders(), c.Concerns), request.Changed}
	wanted := p.affected(slices.DeleteFunc(slices.Clone(request.Changed), func(name string) bool { return !c.Concerns(name) }))
	for _, target := range request.Targets {
		wanted[target.Path] = true
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if c.Concerns(name) && lint.Has(p.tree, name) && ctx.Err() == nil {
			p.compile(ctx, name, &result)
		}
	}
	return result, ctx.Err()
}

type project struct {
	tree           lint.Tree
	files, changed []string
}

var importLine = lazy.Regexp(`(?m)^\s*import\s+(public\s+|weak\s+|option\s+)?["']([^"'\n]+)["']`)

func endsWith(file, imported string) bool { return strings.HasSuffix("/"+file, "/"+imported) }

// affected gives the changed files and those that can see their declarations, directly or through public imports.
func (p project) affected(changed []string) map[string]bool {
	wanted, exported := map[string]bool{}, slices.Clone(changed)
	for _, name := range changed {
		wanted[name] = true
	}
	for seen := 0; seen < len(exported); {
		round := exported[seen:]
		seen = len(exported)
		for _, name := range p.files {
			text, _ := p.tree.Read(name) // one that cannot be read imports nothing
			for _, m := range importLine().FindAllSubmatch(text, -1) {
				if !slices.ContainsFunc(round, func(file string) bool { return endsWith(file, string(m[2])) }) {
					continue
				}
				wanted[name] = true
				if strings.HasPrefix(string(m[1]), "public") && !slices.Contains(exported, name) {
					exported = append(exported, name)
				}
			}
		}
	}
	return wanted
}

// resolve prefers a root above the importer, and then the file nearest to it. It gives "" for one that is not in the project.
func (p project) resolve(importer, imported string) (found string) {
	for _, dir := range lint.Parents(importer) {
		if name := path.Join(dir, imported); name != importer && slices.Contains(p.files, name) {
			return name
		}
	}
	for _, dir := range lint.Parents(importer) {
		for _, name := range p.files {
			if name != importer && endsWith(name, imported) && (dir == "." || strings.HasPrefix(name, dir+"/")) {
				return name
			}
		}
	}
	return ""
}

var (
	// fromElsewhere matches the errors that the lack of an imported file explains.
	fromElsewhere = lazy.Regexp(`unknown (extension|(type|extendee type|request type|response type) [\w.]*\.)`)
	unknownType   = lazy.Regexp(`unknown (extendee |request |response )?type`)
	library       = lazy.Regexp(`^(google|buf|validate|gogoproto|protoc-gen-\w+)/`)
	position      = lazy.Regexp(` at \S+:\d+:\d+`)
	standard      = protocompile.WithStandardImports(protocompile.CompositeResolver{})
)

// compile adds one file's errors to a result. An import that is not in the project counts as an empty file.
func (p project) compile(ctx context.Context, name string, result *lint.Result) {
	var failures []reporter.ErrorWithPos
	sources := sources{project: p, main: name}
	compiler := protocompile.Compiler{Resolver: &sources, MaxParallelism: 1}
	compiler.Reporter = reporter.NewReporter(func(err reporter.ErrorWithPos) error {
		failures = append(failures, err)
		return nil
	}, nil)
	_, err := compiler.Compile(ctx, name)
	skip := lint.Skip{Path: name}
	if err != nil && !errors.Is(err, reporter.ErrInvalidSource) {
		skip.Reason = err.Error()
	}
	for _, failure := range failures {
		at, message := failure.GetPosition(), position().ReplaceAllString(failure.Unwrap().Error(), "")
		d := lint.Diagnostic{Path: name, Line: max(at.Line, 1), Col: max(at.Col, 1), Kind: lint.Type, Checker: "protobuf", Code: "protobuf"}
		d.Message = message
		switch missing := sources.explaining(message); {
		case missing != "":
			skip.Reason = cmp.Or(skip.Reason, "it uses "+missing+", which is not in the project")
			skip.Partial, skip.General = at.Filename == name && fromElsewhere().MatchString(message), true
		case at.Filename != name:
			behind := p.resolve(name, at.Filename)
			skip = lint.Skip{Path: name, Reason: "an error in " + behind + " is in the way", Behind: behind, Retry: true}
		case strings.HasPrefix(message, "syntax error"):
			d.Kind = lint.Syntax
			result.Diagnostics = append(result.Diagnostics, d)
			result.Skipped = append(result.Skipped, lint.Skip{Path: name, Reason: "it has a syntax error", Behind: name, Retry: true})
			return
		default:
			result.Diagnostics = append(result.Diagnostics, d)
		}
	}
	if skip.Reason != "" {
		result.Skipped = append(result.Skipped, skip)
	}
}

// sources gives the compiler one file and all that it imports.
type sources struct {
	project
	main string

	mu      sync.Mutex
	missing []string
}

// FindFileByPath implements protocompile.Resolver.
func (s *sources) FindFileByPath(imported string) (protocompile.SearchResult, error) {
	name := imported
	if imported != s.main {
		if known, err := standard.FindFileByPath(imported); err == nil {
			return known, nil
		}
		name = s.resolve(s.main, imported)
	}
	if name == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.missing = append(s.missing, imported)
		return protocompile.SearchResult{Source: strings.NewReader(`syntax = "proto3";`)}, nil
	}
	raw, err := s.tree.Read(name)
	if err == nil {
		raw, _, err = textfile.Decode(raw)
	}
	return protocompile.SearchResult{Source: bytes.NewReader(raw)}, err
}

// explaining gives a missing import that may be the cause of an error, or "".
func (s *sources) explaining(message string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, imported := range slices.Sorted(slices.Values(s.missing)) {
		if fromElsewhere().MatchString(message) || unknownType().MatchString(message) && s.maySharePackage(imported) {
			return imported
		}
	}
	return ""
}

// maySharePackage holds for a missing import that may be a submodule's: it is not from a public library or
// from a folder that the project has, and the change did not remove it.
func (p project) maySharePackage(imported string) bool {
	dir := path.Dir(imported)
	return !library().MatchString(imported) &&
		!slices.ContainsFunc(p.changed, func(file string) bool { return endsWith(file, imported) }) &&
		!slices.ContainsFunc(p.files, func(file string) bool { return dir != "." && endsWith(path.Dir(file), dir) })
}
