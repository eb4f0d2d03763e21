// Package silence notices errors that were silenced instead of fixed.
package silence

// A Change is one file's part in a step.
type Change struct {
	Path string
	// Before and After are nil where the file is absent.
	Before, After []byte
	// Squiggles are the lines of Before that had open squiggles.
	Squiggles []int
}

// A Notice is one act of silencing.
type Notice struct {
	Path string
	Line int
	What string
}

// Concerns reports, by name alone, whether a change to a file can give a notice.
func Concerns(path string) bool { return false }

// Find gives the notices for the changes of one step.
func Find(changes []Change) []Notice { return nil }
