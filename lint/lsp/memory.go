package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// resident gives the bytes of memory that a process and its descendants hold,
// or 0 on a system with no /proc.
func resident(pid int) int64 {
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
				total += resident(child)
			}
		}
	}
	return total
}
