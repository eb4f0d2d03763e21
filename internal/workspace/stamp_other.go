//go:build !linux && !darwin

package workspace

import "io/fs"

const openNoWait, openNoFollow = 0, 0

func inodeOf(fs.FileInfo) inode { return inode{} }
