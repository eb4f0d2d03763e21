package scratch

import (
	_ "embed" // for the hook's text
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Inward redirects each mention of the workspace in a text to the copy.
func (c *Copy) Inward(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, c.real)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if (after == "" || strings.Contains(`/\:;"' `, after[:1])) &&
			(before == "" || strings.Contains(`=:;,"' `, before[len(before)-1:])) {
			out.WriteString(c.Root)
		} else {
			out.WriteString(c.real)
		}
		text = after
	}
}

// Outward redirects each mention of the copy in a text to the workspace.
func (c *Copy) Outward(text string) string { return strings.ReplaceAll(text, c.Root, c.real) }

//go:embed sitecustomize.py
var siteCustomize []byte

func (c *Copy) pythonHook() string { return filepath.Join(c.Dir, ".squiggle-python") }

func (c *Copy) writePythonHook() error {
	return errors.Join(c.mkdir(c.pythonHook()), c.write(filepath.Join(c.pythonHook(), "sitecustomize.py"), siteCustomize, 0))
}

// Env redirects a program's own variables to the copy, and adds those of the user's that name the workspace.
// The rest of the user's are left to the sandbox, which replaces some, such as TMPDIR. Later entries win.
func (c *Copy) Env(users, own []string) (redirected []string) {
	search := c.pythonHook()
	for i, given := range slices.Concat(users, own) {
		entry := c.Inward(given)
		if value, ok := strings.CutPrefix(entry, "PYTHONPATH="); ok && value != "" {
			search = c.pythonHook() + string(filepath.ListSeparator) + value
		}
		if entry != given || i >= len(users) {
			redirected = append(redirected, entry)
		}
	}
	// uv would otherwise install the copy into the real environment.
	return append(redirected, "PYTHONPATH="+search, "SQUIGGLE_COPY_OF="+c.real, "SQUIGGLE_COPY="+c.Root, "UV_NO_SYNC=1")
}
