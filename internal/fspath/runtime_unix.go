//go:build unix

package fspath

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// runtimePath is short, because a socket's whole path must fit in about 100 bytes.
func runtimePath() string { return "/tmp/squiggle-" + strconv.Itoa(os.Getuid()) }

func makePrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
			return err
		}
		if info, err = os.Lstat(dir); err != nil {
			return err
		}
	}
	if !info.IsDir() || info.Mode().Perm()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s is not a folder private to this user", dir)
	}
	return nil
}
