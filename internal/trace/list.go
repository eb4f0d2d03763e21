package trace

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"
)

// A Listed session has the name that Find takes for it.
type Listed struct {
	Name string `json:"name"`
	Summary
}

// WriteList writes a table of sessions.
func WriteList(out io.Writer, list []Listed) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	starts := map[string]int{}
	for _, s := range list {
		starts[shortID(s.Name)]++
	}
	fmt.Fprintln(table, "SESSION\tBEGAN\tHOST\tSTEPS\tCAUGHT\tOPEN\tWORKSPACE\tPROMPT")
	for _, s := range list {
		name := shortID(s.Name)
		if starts[name] > 1 {
			name = oneLine(s.Name, 80)
		}
		root := filepath.Base(append(s.Roots, "-")[0])
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%s\t%s\n", name, s.Began.Local().Format("2006-01-02 15:04"),
			cmp.Or(oneLine(s.Host, 20), "-"), s.Steps, s.Caught, s.Open, oneLine(root, 30), cmp.Or(oneLine(s.Prompt, 50), "-"))
	}
	return table.Flush()
}
