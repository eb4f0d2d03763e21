package workspace

import (
	"io/fs"
	"os"
	"time"
)

// settleTime outlasts the tick of the coarsest file system clock, FAT's 2 s. Tests replace it.
var settleTime = 3 * time.Second

// A stamp is what stat tells of a file's version. Times are in Unix
// nanoseconds. Ctime and Inode are 0 on a system that has none.
type stamp struct {
	Size  int64  `json:"size"`
	Mtime int64  `json:"mtime"`
	Ctime int64  `json:"ctime"`
	Inode uint64 `json:"inode"`
}

func stampOf(info fs.FileInfo) stamp {
	n := inodeOf(info)
	return stamp{Size: info.Size(), Mtime: info.ModTime().UnixNano(), Ctime: n.ctime, Inode: n.number}
}

// stampAt follows links, and gives the zero stamp for what is not there.
func stampAt(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stampOf(info)
}

// settledAt reports whether any write after now is sure to change the stamp.
// Until then, one may land in the same tick of the clock as the last.
func (s stamp) settledAt(now time.Time) bool {
	last := s.Ctime
	if last == 0 {
		last = s.Mtime
	}
	return now.UnixNano()-last > int64(settleTime)
}

// An inode holds the facts of a file that fs.FileInfo has no method for.
type inode struct {
	number uint64
	ctime  int64
	shared bool // it has other hard links
}
