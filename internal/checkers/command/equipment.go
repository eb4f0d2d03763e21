package command

import "squiggle/lint"

// Locate gives the program that would check a file. It starts nothing. An error says
// what is lacking and how to get it. For a file that the tool does not apply to, all are empty.
func (c *checker) Locate(tree lint.Tree, name string) (program, misses string, err error) {
	if !c.tool.source(name) {
		return "", "", nil
	}
	dir, ok := c.tool.project(tree, name)
	if !ok {
		return "", "", nil
	}
	j, err := c.newJob(tree, dir)
	if err != nil {
		return "", "", err
	}
	return j.executable(), "", nil
}
