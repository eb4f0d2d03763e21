package checkers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// A server is a checker that is backed by a language server.
type server interface {
	lint.Navigator
	lint.Outliner
}

// A navigator asks each language about a name, and one language about a symbol.
type navigator struct {
	engine  lint.Navigator
	servers []server
}

// Navigator finds and renames symbols. A server that is disabled or waits for trust takes no part.
func (s *Set) Navigator() lint.Navigator { return s.navigator() }

// Outliner outlines the files that a language server handles.
func (s *Set) Outliner() lint.Outliner { return s.navigator() }

func (s *Set) navigator() navigator {
	n := navigator{engine: s.engine}
	for _, c := range s.checkers {
		if server, ok := c.(server); ok {
			n.servers = append(n.servers, server)
		}
	}
	return n
}

// serverOf gives the server that answers for a file, or nil. Those from the settings come first.
func (n navigator) serverOf(file string) server {
	for _, s := range n.servers {
		if s.Outlines(file) && !lang.Go.Has(file) {
			return s
		}
	}
	return nil
}

func (n navigator) of(symbol lint.Symbol) lint.Navigator {
	if s := n.serverOf(symbol.At.Path); s != nil {
		return s
	}
	return n.engine
}

func (n navigator) Symbols(ctx context.Context, tree lint.Tree, name, within string) ([]lint.Symbol, []lint.Remark, error) {
	sources := []lint.Navigator{n.engine}
	for _, s := range n.servers {
		sources = append(sources, s)
	}
	type answer struct {
		symbols []lint.Symbol
		gaps    []lint.Remark
		err     error
	}
	answers := make([]answer, len(sources))
	var wg sync.WaitGroup
	for i, source := range sources {
		wg.Go(func() {
			a := &answers[i]
			defer recoverInto(&a.err)
			a.symbols, a.gaps, a.err = source.Symbols(ctx, tree, name, within)
		})
	}
	wg.Wait()
	var all answer
	for i, a := range answers {
		for _, symbol := range a.symbols {
			if n.of(symbol) == sources[i] {
				all.symbols = append(all.symbols, symbol)
			}
		}
		all.gaps, all.err = append(all.gaps, a.gaps...), cmp.Or(all.err, a.err)
	}
	if len(all.symbols) == 0 && name != "" {
		all.gaps = append(all.gaps, n.unserved(tree, name, within)...)
	}
	return all.symbols, all.gaps, all.err
}

var errNoServer = errors.New("no language server is in use for this kind of file; the user can add or trust one in .squiggle.toml")

// unserved names the source files that have a name and no server, so that "not found" is not taken for "absent".
func (n navigator) unserved(tree lint.Tree, name, within string) (gaps []lint.Remark) {
	word := []byte(name[strings.LastIndexAny(name, ".:")+1:])
	for _, folder := range tree.Folders() {
		for _, f := range tree.List(folder) {
			l := lang.Of(f.Path)
			isSource := l.Family != lang.Go && (f.Path == within || l.Kind == lang.Code && l.Outline != nil)
			inScope := within == "" || within == "." || strings.HasPrefix(f.Path+"/", within+"/")
			if !isSource || !inScope || n.serverOf(f.Path) != nil {
				continue
			}
			if text, err := tree.Read(f.Path); err == nil && bytes.Contains(text, word) {
				gaps = append(gaps, lint.Remark{At: lint.Place{Path: f.Path}, Text: errNoServer.Error()})
			}
		}
	}
	return gaps
}

func (n navigator) Describe(ctx context.Context, tree lint.Tree, symbol lint.Symbol, references bool) (lint.Description, error) {
	return n.of(symbol).Describe(ctx, tree, symbol, references)
}

func (n navigator) Rename(ctx context.Context, tree lint.Tree, symbol lint.Symbol, newName string) (lint.Rewrite, error) {
	return n.of(symbol).Rename(ctx, tree, symbol, newName)
}

func (n navigator) Outlines(file string) bool { return n.serverOf(file) != nil }

func (n navigator) Outline(ctx context.Context, tree lint.Tree, file string) ([]lint.Declaration, error) {
	if s := n.serverOf(file); s != nil {
		return s.Outline(ctx, tree, file)
	}
	return nil, errNoServer
}
