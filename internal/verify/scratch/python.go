package scratch

import (
	"context"
	_ "embed" // for the hook's text
	"errors"
	"os"
	"path/filepath"
	"strings"
)

//go:embed sitecustomize.py
var siteCustomize []byte

func (c *Copy) pythonHook() string { return filepath.Join(c.top, ".squiggle-python") }

func (c *Copy) python(context.Context) error {
	return errors.Join(os.MkdirAll(c.pythonHook(), 0o700), os.WriteFile(filepath.Join(c.pythonHook(), "sitecustomize.py"), siteCustomize, 0o600))
}

// Env turns an environment to the copy. Later entries win, in it and in the result.
func (c *Copy) Env(env []string) (turned []string) {
	search := c.pythonHook()
	for _, entry := range env {
		entry = c.Inward(entry)
		if value, ok := strings.CutPrefix(entry, "PYTHONPATH="); ok && value != "" {
			search = c.pythonHook() + string(filepath.ListSeparator) + value
		}
		turned = append(turned, entry)
	}
	// uv would otherwise install the copy into the real environment.
	return append(turned, "PYTHONPATH="+search, "SQUIGGLE_COPY_OF="+c.real, "SQUIGGLE_COPY="+c.Root, "UV_NO_SYNC=1")
}
