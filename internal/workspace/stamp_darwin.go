package workspace

import (
	"io/fs"
	"syscall"
)

const openNoWait, openNoFollow = syscall.O_NONBLOCK, syscall.O_NOFOLLOW

func inodeOf(info fs.FileInfo) inode {
	st := info.Sys().(*syscall.Stat_t)
	return inode{number: st.Ino, ctime: st.Ctimespec.Nano(), shared: st.Nlink > 1}
}
