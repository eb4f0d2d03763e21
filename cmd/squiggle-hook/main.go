// Command squiggle-hook answers one hook event of a coding agent's host.
//
// It does what `squiggle hook` does. It is a program of its own because a host
// starts it around every tool call, and it starts faster for linking so little.
package main

import (
	"os"

	"squiggle/hooks"
)

func main() { hooks.Run(os.Args[1:], os.Stdin, os.Stdout) }
