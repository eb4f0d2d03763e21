//go:build unix

package search

import "syscall"

// openFlags neither follow a link nor wait on a pipe that took a file's place after it was listed.
const openFlags = syscall.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK
