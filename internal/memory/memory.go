// Package memory measures what processes hold. Each figure is 0 where it cannot be known.
package memory

// Resident gives the bytes that a process and its descendants hold.
func Resident(pid int) (total int64) {
	children, seen := childLister(), map[int]bool{}
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		if pid := queue[0]; !seen[pid] { // on Windows a process keeps its parent's number, which another may get
			seen[pid] = true
			total += residentAlone(pid)
			queue = append(queue, children(pid)...)
		}
	}
	return total
}
