//go:build !darwin && !windows

package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func residentAlone(pid int) int64 {
	var size, pages int64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize())
}

func childLister() func(pid int) []int {
	return func(pid int) (children []int) {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for field := range strings.FieldsSeq(string(text)) {
				if child, err := strconv.Atoi(field); err == nil {
					children = append(children, child)
				}
			}
		}
		return children
	}
}

// Installed gives the bytes that the machine has.
func Installed() int64 {
	var kilobytes int64
	text, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(text), "MemTotal: %d", &kilobytes)
	return kilobytes << 10
}
