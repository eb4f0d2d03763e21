package fspath

import (
	"os"
	"path/filepath"
)

// runtimePath is in the user's profile, which Windows keeps private.
func runtimePath() string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = os.TempDir()
	}
	return filepath.Join(home, "AppData", "Local", "squiggle", "run")
}

func makePrivate(dir string) error { return os.MkdirAll(dir, 0o700) }
