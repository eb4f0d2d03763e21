package lsp

import (
	"path"

	"squiggle/lint"
)

// Locate gives the program that would check a file, and what it would miss. It starts nothing.
// An error says what is lacking and how to get it. For a file that is not a source, all are empty.
func (c *checker) Locate(tree lint.Tree, file string) (program, misses string, err error) {
	if !c.lang.isSource(file) {
		return "", "", nil
	}
	r, err := c.lang.locate(c.pool.site, tree, path.Dir(file))
	if err != nil {
		return "", "", err
	}
	return r.argv[0], r.blind, nil
}
