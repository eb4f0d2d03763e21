package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"squiggle/internal/checkers/lsp/outline"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// New makes the checker of a declaration. It is also a lint.Warmer, a lint.Navigator and a lint.Outliner.
func (p *Pool) New(d declared.Server) (lint.Checker, error) {
	l, err := newLanguage(d)
	if err != nil {
		return nil, err
	}
	if d.SymbolsOnly {
		return symbolsOnly{newChecker(p, l)}, nil
	}
	return newChecker(p, l), nil
}

// symbolsOnly is a server that no change concerns, so that only a question about symbols starts it.
type symbolsOnly struct{ *checker }

func (symbolsOnly) Concerns(string) bool { return false }

// ordinary is the adapter of a server that names none. Nothing is known of
// the language's imports, so a change to one of its files may affect all the others.
var ordinary = &language{
	outline: func(_ string, text []byte) *outline.File { return outline.Opaque(text, outline.Everywhere, nil) },
	limit:   200, copyable: true,
}

func newLanguage(d declared.Server) (*language, error) {
	l := *ordinary
	if adapter := adapters[d.Adapter]; adapter != nil {
		l = *adapter
	} else if d.Adapter != "" {
		return nil, fmt.Errorf("there is no adapter %q", d.Adapter)
	}
	l.name, l.declaration = d.Name, d
	if l.id == nil {
		l.id = l.declaredID
	}
	if l.projects == nil {
		l.projects = d.Roots
	}
	if l.input == nil {
		l.input = d.Configures
	}
	if l.locate == nil {
		l.locate = l.declaredSpec
	} else {
		l.locate = l.offering(l.locate)
	}
	return &l, nil
}

func (l *language) declaredID(file string) string {
	if !l.declaration.Checks(file) {
		return ""
	}
	of := lang.Of(file)
	id := cmp.Or(of.ServerID, strings.ToLower(of.Name), l.name)
	if path.Ext(file) == ".tsx" || path.Ext(file) == ".jsx" {
		id += "react"
	}
	return cmp.Or(l.declaration.Language, id)
}

// A locator says how to run the server for a folder.
type locator = func(site lint.Site, tree lint.Tree, folder string) (*spec, error)

// offering adds `squiggle tools install` to an adapter's help, where the declared program is missing.
func (l *language) offering(locate locator) locator {
	return func(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
		r, err := locate(site, tree, folder)
		if missing, ok := errors.AsType[lint.Missing](err); ok {
			if _, installed := site.Find(folder, l.declaration.Command[0]); !installed {
				return nil, l.declaration.Offer(missing)
			}
		}
		return r, err
	}
}

// errNotApplicable says that a server leaves a folder alone.
var errNotApplicable = errors.New("its language server does not apply here")

func (l *language) declaredSpec(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	d := &l.declaration
	root, ok := d.Project(tree, path.Join(folder, "_"))
	if !ok {
		return nil, errNotApplicable
	}
	if l.locateAt != nil {
		return l.locateAt(site, tree, root, d.Missing())
	}
	program := d.Command[0]
	if strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) {
		program = absolute(tree.Root(), program)
	}
	var missing error = d.Missing()
	if d.Optional {
		missing = errNotApplicable
	}
	program, err := site.Require(root, program, missing)
	if err != nil || !exists(program) {
		return nil, cmp.Or(err, missing)
	}
	r := &spec{tool: d.Name, root: root, options: d.Options, settings: map[string]string{}, pull: pullOrdinary, progress: true}
	r.argv = append([]string{program}, declared.Expand(d.Command[1:], l.cache(site, root))...)
	addSections(r.settings, "", json.RawMessage(d.Settings))
	if l.adjust != nil {
		l.adjust(r)
	}
	return r, nil
}

// pullOrdinary asks again if the server has begun its first task meanwhile, since it may have answered before it knew the project.
func pullOrdinary(ctx context.Context, s *server, file string) (answer, error) {
	early := s.activity.ended() == nil
	a, err := pullDocument(ctx, s, file)
	if err != nil || !early || s.activity.ended() == nil {
		return a, err
	}
	if err := s.awaitIdle(ctx); err != nil {
		return a, err
	}
	return pullDocument(ctx, s, file)
}

// cache is the folder that the server of a project can write.
func (l *language) cache(site lint.Site, root string) string {
	return filepath.Join(site.Cache, "lsp", url.QueryEscape(l.name)+".d", url.QueryEscape(root)+".d")
}

// addSections enters a value under its section's name, and all within it under theirs, which have dots.
func addSections(sections map[string]string, name string, value json.RawMessage) {
	sections[name] = string(value)
	var members map[string]json.RawMessage
	_ = json.Unmarshal(value, &members) // what is no object has none
	for key, member := range members {
		addSections(sections, strings.TrimPrefix(name+"."+key, "."), member)
	}
}
