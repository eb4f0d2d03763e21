// Package memory measures what processes hold. It reads /proc, and gives 0 on a system with none.
package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Resident gives the bytes that a process and its descendants hold.
func Resident(pid int) int64 {
	var size, pages int64
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if _, err := fmt.Sscan(string(text), &size, &pages); err != nil {
		return 0
	}
	total := pages * int64(os.Getpagesize())
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if child, err := strconv.Atoi(field); err == nil {
				total += Resident(child)
			}
		}
	}
	return total
}

// Installed gives the bytes that the machine has.
func Installed() int64 {
	var kilobytes int64
	text, _ := os.ReadFile("/proc/meminfo")
	_, _ = fmt.Sscanf(string(text), "MemTotal: %d", &kilobytes)
	return kilobytes << 10
}
