// Package rules holds the checkers that need only the text of one file: a team's
// own conventions, the marks of an unfinished edit, and the syntax of shell
// scripts, settings and data. They run in process, on any version of a workspace.
//
// Where a file could be right, they report no error.
package rules

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/textfile"
	"squiggle/lint"
)

// maxLinted is the size in bytes past which a file is taken to be generated, and so is not held to rules.
const maxLinted = 2 << 20

// A fileChecker examines each file on its own.
type fileChecker struct {
	name     string
	kind     lint.Kind
	concerns func(path string) bool
	examine  func(*source) (found []lint.Diagnostic, passedOver string)
	// spares, if set, holds for the files that are examined only if they were sound before a change, or have a known finding.
	spares func(path string) bool
}

func (c *fileChecker) Name() string { return c.name }

func (c *fileChecker) Concerns(path string) bool { return c.concerns(path) }

func (c *fileChecker) Check(ctx context.Context, request lint.Request) (result lint.Result, err error) {
	for _, name := range c.paths(request) {
		if err := ctx.Err(); err != nil {
			return lint.Result{}, err
		}
		found, skip := c.checkFile(request.Tree, name)
		result.Diagnostics = append(result.Diagnostics, found...)
		if skip.Reason != "" && !isSample(name) {
			result.Skipped = append(result.Skipped, skip)
		}
	}
	lint.Sort(result.Diagnostics)
	return result, nil
}

// checkFile gives a skip with no reason if there is none. Rules are for any file that can be read as text, and so skip none.
func (c *fileChecker) checkFile(tree lint.Tree, name string) (found []lint.Diagnostic, skip lint.Skip) {
	raw, err := tree.Read(name)
	if c.kind == lint.Lint && len(raw) > maxLinted {
		return nil, skip
	}
	if err == nil {
		raw, _, err = textfile.Decode(raw)
	}
	skip.Path = name
	switch {
	case err != nil && c.kind == lint.Syntax && !errors.Is(err, fs.ErrNotExist) && Parses(name, nil):
		skip.Reason = err.Error()
	case err == nil && len(bytes.TrimSpace(raw)) > 0:
		found, skip.Reason = c.examine(&source{path: name, text: strings.ReplaceAll(string(raw), "\r\n", "\n")})
		skip.General, skip.Partial = true, true
	}
	for i := range found {
		found[i].Kind = c.kind
	}
	return found, skip
}

func (c *fileChecker) paths(request lint.Request) []string {
	spared := func(name string) bool { return c.spares != nil && c.spares(name) }
	paths := slices.DeleteFunc(slices.Clone(request.Changed), func(name string) bool {
		return spared(name) && !c.wasSound(request.Base, name)
	})
	for _, target := range request.Targets {
		if (target.Lint || c.kind != lint.Lint) && (target.Code != "" || !spared(target.Path)) {
			paths = append(paths, target.Path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return !c.concerns(name) })
}

func (c *fileChecker) wasSound(base lint.Tree, name string) bool {
	if base == nil || !lint.Has(base, name) || !c.concerns(name) {
		return false
	}
	found, skip := c.checkFile(base, name)
	return len(found) == 0 && skip.Reason == ""
}

// A source is a file's text, as UTF-8 with LF line ends.
type source struct {
	path, text string
	starts     []int // the offset of each line, once one was needed
}

func (s *source) ext() string { return strings.ToLower(path.Ext(s.path)) }

// tokens gives none if the file's syntax is not known.
func (s *source) tokens() []lang.Token {
	if syntax := lang.Of(s.path).Syntax; syntax != nil {
		return slices.Collect(syntax.Tokens(s.text))
	}
	return nil
}

// lines yields each line's offset and its text without the line end.
func (s *source) lines(yield func(int, string) bool) {
	offset := 0
	for line := range strings.Lines(s.text) {
		if !yield(offset, strings.TrimSuffix(line, "\n")) {
			return
		}
		offset += len(line)
	}
}

func (s *source) lineStarts() []int {
	if s.starts == nil {
		for offset := range s.lines {
			s.starts = append(s.starts, offset)
		}
	}
	return s.starts
}

// at starts a diagnostic at an offset. The end of the text counts as the end of its last line.
func (s *source) at(offset int) lint.Diagnostic {
	offset = max(0, min(offset, len(strings.TrimSuffix(s.text, "\n"))))
	line, _ := slices.BinarySearch(s.lineStarts(), offset+1)
	return lint.Diagnostic{Path: s.path, Line: line, Col: offset - s.starts[line-1] + 1}
}

// line gives the offset and text of a one-based line, or of the nearest that exists.
func (s *source) line(n int) (int, string) {
	starts := s.lineStarts()
	start := starts[max(0, min(n, len(starts))-1)]
	text, _, _ := strings.Cut(s.text[start:], "\n")
	return start, text
}

// isSample reports whether a file is there to be tested against, and so may be wrong on purpose.
func isSample(name string) bool {
	return HoldsSamples(path.Dir(name)) || sampleExtensions.Has(path.Ext(name))
}

// isBroken reports whether a file's folder says that it is wrong on purpose.
func isBroken(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(path.Dir(name)), "/"), lang.List("corpus invalid malformed").Has)
}

// HoldsSamples reports whether a folder is, or lies in, one of test data such as testdata or fixtures.
func HoldsSamples(dir string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
		folder = separators.Replace(folder)
		if strings.HasSuffix(folder, "testdata") || strings.HasSuffix(folder, "fixtures") || sampleFolders.Has(folder) {
			return true
		}
	}
	return false
}

var (
	separators       = strings.NewReplacer("_", "", "-", "", ".", "")
	sampleFolders    = lang.List("fixture snapshots golden testcases testfiles testresources corpus invalid malformed")
	sampleExtensions = lang.List(".snap .golden .txtar .patch .diff .rej .orig")
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
