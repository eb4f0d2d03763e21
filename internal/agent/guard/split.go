package guard

import (
	"context"
	"slices"
	"strings"

	"squiggle/internal/shell"
)

// Split returns the simple commands of a line as text, for matching a host's rules: each as it is
// written, and with its words expanded, with and without its wrappers. whole is false if the
// line cannot be read, is past a limit, or runs a program whose name is not known.
func Split(ctx context.Context, line string) (commands []string, whole bool) {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	s := &splitter{}
	err := shell.Follow(ctx, s, shell.Unknown, nil, line)
	if len(line) <= shell.MaxSize {
		s.commands = append(s.commands, shell.Written(line)...)
	}
	slices.Sort(s.commands)
	return slices.Compact(s.commands), err == nil && !s.blind
}

type splitter struct {
	commands []string
	blind    bool
}

func (s *splitter) Run(c *shell.Command) shell.Stream {
	for _, form := range append(c.Forms, c.Args) {
		s.commands = append(s.commands, strings.ReplaceAll(strings.Join(form, " "), shell.Unknown, "$_"))
	}
	s.blind = s.blind || !shell.Known(c.Args[0])
	if c.Args[0] == "find" {
		for _, a := range parseQuery(c.Args[1:]).actions {
			c.Spawn(c.Dir, a.command)
		}
	}
	return shell.Opaque
}

func (s *splitter) Read(*shell.Command, string)                      {}
func (s *splitter) Write(*shell.Command, string, bool, shell.Stream) {}
