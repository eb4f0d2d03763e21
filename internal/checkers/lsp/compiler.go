package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"squiggle/lint"
)

// Java and C# have servers of our own, which the user's compiler builds on first use. They add this to the protocol:
//
//   - The notification squiggle/expect names the files that the next requests are about, so that those are compiled together.
//   - The request squiggle/inheritance pairs the members and types of a name in a file with what they override or extend.
//   - A report of diagnostics can list the ranges that conditional compilation leaves out, as "inactive".
//   - An empty document stands for no file.
//   - The code of a syntax error starts with "syntax:", and the refusals below say why a file has no diagnostics.

const (
	// codeUnresolved is for a build whose dependencies are not all known.
	codeUnresolved = iota + 1
	// codeHidden is for a file that needs one with a syntax error. The message is that one's URI.
	codeHidden
	// codeLeftOut is for a file that the build does not compile.
	codeLeftOut
)

// compilerSpec completes the spec of one of our own servers.
func compilerSpec(r *spec) *spec {
	r.pull = pullCompiled
	r.classify = func(d *lint.Diagnostic) bool {
		if code, ok := strings.CutPrefix(d.Code, "syntax:"); ok {
			d.Kind, d.Code = lint.Syntax, code
		}
		return true
	}
	return r
}

// expect tells a server of our own which files the next requests are about.
func (s *server) expect(ctx context.Context, files []string) error {
	if len(s.spec.programs) == 0 {
		return nil
	}
	var params struct {
		Files []textDocument `json:"files"`
	}
	for _, file := range files {
		params.Files = append(params.Files, textDocument{URI: s.uri(file)})
	}
	return s.notify(ctx, "squiggle/expect", params)
}

func pullCompiled(ctx context.Context, s *server, file string) (answer, error) {
	a, err := pullFile(ctx, s, file)
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case !refused:
	case refusal.Code == codeHidden:
		broken, _ := s.file(refusal.Message)
		err = unchecked{skip: lint.Skip{Reason: "a syntax error in " + broken + " is in the way", Behind: broken, Retry: true}}
	case refusal.Code == codeUnresolved || refusal.Code == codeLeftOut:
		reason := oneLine(strings.ReplaceAll(refusal.Message, s.base+string(filepath.Separator), ""))
		err = unchecked{lint.Skip{Reason: reason, General: refusal.Code == codeUnresolved}, refusal.Code == codeLeftOut}
	}
	return a, err
}

// An unchecked is a server's own account of why it did not check a file.
type unchecked struct {
	skip lint.Skip
	// leftOut is set if no change to another file can break it.
	leftOut bool
}

func (u unchecked) Error() string { return u.skip.Reason }

// inheritance makes a naming's function that pairs the types, or else the members, of a name with their bases.
func inheritance(types bool) func(*navigation, string) ([]override, error) {
	return func(n *navigation, name string) (list []override, err error) {
		files := fileSet{}
		for _, m := range filter(n.mentions(name, n.lang.isSource), func(m mention) bool { return m.zone == inCode }) {
			files[m.file] = true
		}
		n.visit(files.sorted(), func(s *server, file string) error {
			var pairs []struct {
				Member, Base location
				Types        bool
			}
			err := s.call(n.ctx, "squiggle/inheritance", struct {
				documentParams
				Name string `json:"name"`
			}{s.about(file), name}, &pairs)
			for _, p := range pairs {
				if p.Types == types {
					list = append(list, override{n.spotOf(s, p.Member, name), n.spotOf(s, p.Base, name)})
				}
			}
			return err
		})
		return list, n.firstGap()
	}
}
