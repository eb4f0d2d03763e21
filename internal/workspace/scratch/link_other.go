//go:build !windows

package scratch

import "os"

func linkFolder(target, link string) error { return os.Symlink(target, link) }
