package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type write struct {
	path            string
	appends, stdout bool
}

// redirected follows a command under its redirections. Writes are told last, with what was written.
func (s *shell) redirected(stmt *syntax.Stmt, follow func()) {
	var writes []write
	diverted := false
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = Stream{Text: s.document(r), Typed: true}
		case syntax.WordHdoc:
			s.stdin = Stream{Text: s.literal(r.Word) + "\n"}
		case syntax.RdrIn, syntax.RdrInOut:
			s.stdin = s.input(r.Word)
		case syntax.DplIn:
			s.stdin = Opaque
		default:
			stdout := r.N == nil || r.N.Value == "1"
			diverted = diverted || stdout
			for _, word := range s.fields(r.Word) {
				if r.Op != syntax.DplOut || strings.Trim(word, "0123456789-") != "" {
					writes = append(writes, write{join(s.dir, s.dialect.slashed(word)), strings.Contains(r.Op.String(), ">>"), stdout})
					s.toFile = s.toFile || stdout && !strings.HasPrefix(word, "/dev/")
				}
			}
		}
	}
	content := Opaque
	if diverted {
		content = s.capture(follow)
	} else {
		follow()
	}
	for _, w := range writes {
		s.changed = s.changed || !strings.HasPrefix(w.path, "/dev/")
		if w.stdout {
			c := s.place()
			if c.translated || s.printsValue(stmt.Cmd) {
				c.Recalled = s.substituted
			}
			s.host.Write(c, w.path, w.appends, content)
		} else {
			s.host.Write(s.place(), w.path, w.appends, Opaque)
		}
	}
}

// printsValue reports whether a command is echo, printf or an expression of PowerShell.
func (s *shell) printsValue(cmd syntax.Command) bool {
	if call, ok := cmd.(*syntax.CallExpr); ok {
		return len(call.Args) > 0 && Among(call.Args[0].Lit(), "echo printf print")
	}
	return s.dialect == PowerShell
}

func (s *shell) input(word *syntax.Word) Stream {
	if p, ok := word.Parts[0].(*syntax.ProcSubst); ok {
		return s.substitute(p.Stmts)
	}
	stream := Opaque
	for _, name := range s.fields(word) {
		if name == "/dev/null" {
			return Stream{}
		}
		c := s.place()
		stream.Sources = append(stream.Sources, c.Path(name))
		s.host.Read(c, c.Path(name))
	}
	return stream
}

// place returns a command with no words yet, at the present point of the line.
func (s *shell) place() *Command {
	s.step()
	return &Command{Dir: s.dir, Source: s.source, Stdin: s.stdin, ToFile: s.toFile, Step: s.steps, skipped: s.skipped, shell: s,
		dialect: s.dialect, translated: s.written != nil}
}
