// Package rules holds the checkers that need only the text of one file: a team's
// own conventions, the marks of an unfinished edit, and the syntax of shell
// scripts and data files. They run in process, on any version of a workspace.
//
// Where a file could be right, they say nothing.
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

// maxSize is the size in bytes past which a file is taken to be generated, and passed over.
const maxSize = 2 << 20

// A fileChecker examines each file on its own.
type fileChecker struct {
	name     string
	kind     lint.Kind
	concerns func(path string) bool
	examine  func(*source) []lint.Diagnostic
}

func (c *fileChecker) Name() string { return c.name }

func (c *fileChecker) Concerns(path string) bool { return c.concerns(path) }

func (c *fileChecker) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	var result lint.Result
	for _, name := range c.paths(request) {
		if err := ctx.Err(); err != nil {
			return lint.Result{}, err
		}
		raw, err := request.Tree.Read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			result.Skipped = append(result.Skipped, lint.Skip{Path: name, Reason: err.Error()})
		}
		if src, ok := newSource(name, raw); ok && err == nil {
			for _, d := range c.examine(src) {
				d.Kind = c.kind
				result.Diagnostics = append(result.Diagnostics, d)
			}
		}
	}
	lint.Sort(result.Diagnostics)
	return result, nil
}

func (c *fileChecker) paths(request lint.Request) []string {
	paths := slices.Clone(request.Changed)
	for _, target := range request.Targets {
		if target.Lint || c.kind != lint.Lint {
			paths = append(paths, target.Path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return !c.concerns(name) })
}

// A source is a file's text, as UTF-8 with LF line ends.
type source struct {
	path, text string
	starts     []int // the offset of each line, once one was needed
}

func newSource(name string, raw []byte) (*source, bool) {
	if len(raw) > maxSize {
		return nil, false
	}
	text, _, err := textfile.Decode(raw)
	return &source{path: name, text: strings.ReplaceAll(string(text), "\r\n", "\n")}, err == nil && len(bytes.TrimSpace(text)) > 0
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
