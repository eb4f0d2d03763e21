package scratch

import (
	"context"
	_ "embed" // for the hook's text
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed sitecustomize.py
var siteCustomize []byte

func (c *Copy) pythonHook() string { return filepath.Join(c.top, ".squiggle-python") }

func (c *Copy) python(context.Context) error {
	return errors.Join(os.MkdirAll(c.pythonHook(), 0o700), os.WriteFile(filepath.Join(c.pythonHook(), "sitecustomize.py"), siteCustomize, 0o600))
}

// Env turns a program's own variables to the copy, and adds those of the person's that name the workspace.
// The rest of the person's are left to the sandbox, which replaces some, such as TMPDIR. Later entries win.
func (c *Copy) Env(persons, own []string) (turned []string) {
	search := c.pythonHook()
	for i, given := range slices.Concat(persons, own) {
		entry := c.Inward(given)
		if value, ok := strings.CutPrefix(entry, "PYTHONPATH="); ok && value != "" {
			search = c.pythonHook() + string(filepath.ListSeparator) + value
		}
		if entry != given || i >= len(persons) {
			turned = append(turned, entry)
		}
	}
	// uv would otherwise install the copy into the real environment.
	return append(turned, "PYTHONPATH="+search, "SQUIGGLE_COPY_OF="+c.real, "SQUIGGLE_COPY="+c.Root, "UV_NO_SYNC=1")
}
