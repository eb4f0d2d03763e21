package symbol

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"squiggle/lint"
)

// canned is a tree and a navigator with fixed answers. The real ones meet in the tests of internal/checkers/golang.
type canned struct {
	texts       map[string]string
	symbols     []lint.Symbol
	description lint.Description
	rewrite     lint.Rewrite
	refusal     error
}

func (c *canned) Root() string            { return "/project" }
func (c *canned) List(string) []lint.File { return nil }

func (c *canned) Folders() (list []string) {
	for name := range c.texts {
		list = append(list, path.Dir(name))
	}
	return list
}

func (c *canned) Read(name string) ([]byte, error) {
	if text, ok := c.texts[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func (c *canned) Symbols(_ context.Context, _ lint.Tree, name, _ string) (list []lint.Symbol, _ []lint.Remark, _ error) {
	for _, sym := range c.symbols {
		if strings.HasSuffix(sym.Name, name) {
			list = append(list, sym)
		}
	}
	return list, nil, nil
}

func (c *canned) Describe(context.Context, lint.Tree, lint.Symbol, bool) (lint.Description, error) {
	return c.description, nil
}

func (c *canned) Rename(context.Context, lint.Tree, lint.Symbol, string) (lint.Rewrite, error) {
	return c.rewrite, c.refusal
}

func (c *canned) scope() Scope {
	return Scope{
		Tree: c, Source: c,
		Hidden: func(rel string) bool { return strings.HasPrefix(rel, "secret/") },
		Show:   func(rel string) string { return "/project/" + rel },
	}
}

func at(file string, line int) lint.Place { return lint.Place{Path: file, Line: line, Col: 1} }

var lookup = lint.Symbol{Name: "store.Lookup", Kind: "func", At: at("store/a.go", 1), Signature: "func Lookup()"}

func expect(t *testing.T, got string, says, never []string) {
	t.Helper()
	if len(got) > budget || !utf8.ValidString(got) {
		t.Errorf("the answer has %d bytes, or is not UTF-8", len(got))
	}
	for _, want := range says {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
	for _, unwanted := range never {
		if strings.Contains(got, unwanted) {
			t.Errorf("%q is in\n%s", unwanted, got)
		}
	}
}

func TestFloodsAreCutAndCanBeReached(t *testing.T) {
	huge := lookup
	huge.Signature, huge.Doc = strings.Repeat("field\n", 1000), strings.Repeat("prose\n", 1000)
	c := &canned{texts: map[string]string{}, symbols: []lint.Symbol{lookup}}
	d := &c.description
	for i := range 300 {
		file := fmt.Sprintf("d%d/f.go", i)
		c.texts[file] = strings.Repeat("Lookup()\n", 10)
		other := lint.Symbol{Name: fmt.Sprintf("d%d.Other", i), Kind: "type", At: at(file, 1)}
		c.symbols, d.Definitions = append(c.symbols, other), append(d.Definitions, huge)
		d.Implements, d.ImplementedBy = append(d.Implements, other), append(d.ImplementedBy, other)
		d.Unchecked = append(d.Unchecked, lint.Remark{At: at(file, 1), Text: "syntax error"})
		for line := range 10 {
			d.References = append(d.References, at(file, line+1))
		}
	}
	got, _ := Find(t.Context(), c.scope(), "Lookup", "", true)
	expect(t, got, []string{"3000 references in 300 files", "/project/d0/f.go:1:1: Lookup()", "more are in:", "help:"}, []string{"d299"})
	got, _ = Find(t.Context(), c.scope(), "Lookup", "d299", true)
	expect(t, got, []string{"/project/d299/f.go:10:1", "type d299.Other"}, nil)
	got, _ = Find(t.Context(), c.scope(), "Lookup", "", false)
	expect(t, got, []string{"field", "prose", "more;"}, []string{"references"})
	_, err := Find(t.Context(), c.scope(), "Other", "", false)
	expect(t, err.Error(), []string{"300 symbols", `name "d0.Other"`, "more;"}, nil)
}

func TestLongLineIsClippedAroundTheUse(t *testing.T) {
	pad := strings.Repeat("世", 5000)
	c := &canned{texts: map[string]string{"a.go": pad + "Lookup" + pad}, symbols: []lint.Symbol{lookup}}
	c.description.References = []lint.Place{{Path: "a.go", Line: 1, Col: len(pad) + 1}}
	got, _ := Find(t.Context(), c.scope(), "Lookup", "", true)
	expect(t, got, []string{"世Lookup世", "…]世", "世[…"}, nil)
}

func TestHiddenFilesAreNeverNamed(t *testing.T) {
	secret := lint.Symbol{Name: "secret.Lookups", Kind: "func", At: at("secret/a.go", 1), Signature: "password"}
	remarks := []lint.Remark{{At: secret.At, Text: "password"}, {At: lookup.At, Text: "password", See: secret.At}}
	c := &canned{
		texts: map[string]string{"secret/a.go": "password"}, symbols: []lint.Symbol{lookup, secret},
		description: lint.Description{
			Definitions: []lint.Symbol{secret, lookup}, Implements: []lint.Symbol{secret}, References: []lint.Place{secret.At}, Unchecked: remarks,
		},
		rewrite: lint.Rewrite{Files: map[string][]byte{"secret/a.go": nil}},
	}
	never := []string{"secret", "password"}
	got, _ := Find(t.Context(), c.scope(), "Lookup", "", true)
	expect(t, got, []string{"func Lookup()", "may not be read"}, never)
	_, err := Find(t.Context(), c.scope(), "Lookups", "", true)
	expect(t, err.Error(), []string{"store.Lookup"}, never)
	for _, c.refusal = range []error{nil, &lint.Refusal{Reason: "no", Evidence: remarks, Help: "send secret.Lookups"}} {
		_, err = Rename(t.Context(), c.scope(), "Lookup", "", "Find")
		expect(t, err.Error(), []string{"may not be read", "nothing was changed"}, never)
	}
}

func TestNearSpellings(t *testing.T) {
	var all []lint.Symbol
	for _, name := range []string{"a.LookupAll", "a.Lookup", "b.Lookup", "a.Cache.Get", "a.X"} {
		all = append(all, lint.Symbol{Name: name})
	}
	for name, want := range map[string]string{
		"Lookpu": "a.Lookup", "b.lookup": "b.Lookup", "(*Cash).Get": "a.Cache.Get", "Gte": "a.Cache.Get", "upAll": "a.LookupAll", "Y": "", "*": "",
	} {
		got := ""
		if near := nearest(name, all); len(near) > 0 {
			got = near[0].Name
		}
		if got != want {
			t.Errorf("nearest to %s is %q, want %q", name, got, want)
		}
	}
}
