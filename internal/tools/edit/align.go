package edit

// resyncReach is how many lines, on both sides together, align looks ahead for an equal pair.
const resyncReach = 40

// A block is a run of lines that two texts share, or in which they differ. Its spans count lines.
type block struct {
	a, b span
	same bool
}

// align divides two similar texts into blocks. It is greedy, which is enough to word a difference
// and to know unchanged lines, and takes linear time.
func align(a, b []string) []block {
	tail := 0
	for tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	endA, endB := len(a)-tail, len(b)-tail
	var blocks []block
	for i, j := 0, 0; i < endA || j < endB; {
		n := 0
		for i+n < endA && j+n < endB && a[i+n] == b[j+n] {
			n++
		}
		stepA, stepB := n, n
		if n == 0 {
			stepA, stepB = resync(a[i:endA], b[j:endB])
		}
		blocks = append(blocks, block{span{i, i + stepA}, span{j, j + stepB}, n > 0})
		i, j = i+stepA, j+stepB
	}
	if tail > 0 {
		blocks = append(blocks, block{span{endA, len(a)}, span{endB, len(b)}, true})
	}
	return blocks
}

// resync returns the nearest pair of equal lines that are not empty, or else the ends.
func resync(a, b []string) (i, j int) {
	for distance := 1; distance <= resyncReach; distance++ {
		for i := max(0, distance-len(b)+1); i <= min(distance, len(a)-1); i++ {
			if a[i] != "" && a[i] == b[distance-i] {
				return i, distance - i
			}
		}
	}
	return len(a), len(b)
}
