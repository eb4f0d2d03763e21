package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A status is how a command would end.
type status int

const (
	either status = iota
	succeeds
	fails
)

func statusOf(ok bool) status {
	if ok {
		return succeeds
	}
	return fails
}

func (st status) not() status { return [...]status{either, fails, succeeds}[st] }

func (s *shell) block(stmts []*syntax.Stmt) (st status) {
	defer s.nest()()
	for _, stmt := range stmts {
		st = s.stmt(stmt)
	}
	return st
}

func (s *shell) stmt(stmt *syntax.Stmt) (st status) {
	if s.left {
		return either
	}
	s.step()
	if stmt.Background {
		s = s.fork()
	}
	source, stdin, toFile := s.source, s.stdin, s.toFile
	if stmt.Position.IsValid() && s.written == nil {
		s.source = sourceOf(s.text, stmt)
	}
	defer func() { s.source, s.stdin, s.toFile = source, stdin, toFile }()
	s.redirected(stmt, func() { st = s.command(stmt.Cmd) })
	if stmt.Negated {
		return st.not()
	}
	if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && st == fails && s.options["errexit"] && !s.testing && !s.unsure {
		s.left = true
	}
	return st
}

func (s *shell) command(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.call(cmd)
	case *syntax.BinaryCmd:
		return s.binary(cmd)
	case *syntax.Block:
		return s.block(cmd.Stmts)
	case *syntax.Subshell:
		return s.fork().block(cmd.Stmts)
	case *syntax.IfClause:
		s.conditional(cmd)
	case *syntax.ForClause:
		s.forLoop(cmd)
	case *syntax.WhileClause:
		s.whileLoop(cmd)
	case *syntax.CaseClause:
		s.substitutions(cmd.Word)
		start := s.steps
		for _, item := range cmd.Items {
			s.instead(start, func() { s.perhaps(func() { s.block(item.Stmts) }) })
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.funcs[cmd.Name.Value] = function{cmd.Body, s.text}
		}
	case *syntax.DeclClause:
		for _, a := range cmd.Args {
			s.assign(a)
		}
	case *syntax.TestClause:
		return s.testExpr(cmd.X)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return s.block([]*syntax.Stmt{cmd.Stmt})
		}
	case *syntax.CoprocClause:
		s.fork().block([]*syntax.Stmt{cmd.Stmt})
	default:
		s.substitutions(cmd)
	}
	return either
}

func (s *shell) binary(cmd *syntax.BinaryCmd) (st status) {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		left, right, toFile := s, s, s.toFile
		if s.dialect == Bash {
			left, right = s.fork(), s.fork()
		}
		left.toFile = false
		right.stdin = left.capture(func() { left.stmt(cmd.X) })
		right.toFile = toFile
		return right.stmt(cmd.Y)
	}
	start, goesOn := s.steps, statusOf(cmd.Op == syntax.AndStmt)
	first := s.condition(func() status { return s.stmt(cmd.X) })
	switch {
	case first == goesOn:
		return s.stmt(cmd.Y)
	case first != either:
		return first
	case goesOn == succeeds:
		s.perhaps(func() { st = s.stmt(cmd.Y) })
	default:
		dir := s.dir
		s.instead(start, func() { s.perhaps(func() { st = s.stmt(cmd.Y) }) })
		s.dir = dir
	}
	if st == goesOn {
		return either
	}
	return st
}

func (s *shell) condition(follow func() status) status {
	outer := s.testing
	s.testing = true
	defer func() { s.testing = outer }()
	return follow()
}

// perhaps follows a branch that may not be taken. The line goes on after it, even if it exits.
func (s *shell) perhaps(follow func()) {
	unsure, left := s.unsure, s.left
	s.unsure = true
	follow()
	s.unsure, s.left = unsure, left
}

// instead follows a branch that runs only if the steps since start failed or were not taken.
func (s *shell) instead(start int, follow func()) {
	outer := s.skipped
	s.skipped = append(slices.Clip(outer), span{start, s.steps})
	s.spend(len(outer))
	if s.stdout.step > start { // only one of the two prints
		s.capture(follow)
	} else {
		follow()
	}
	s.skipped = outer
}

func (s *shell) conditional(clause *syntax.IfClause) {
	start, st := s.steps, succeeds
	if len(clause.Cond) > 0 {
		st = s.condition(func() status { return s.block(clause.Cond) })
	}
	switch {
	case st == succeeds:
		s.block(clause.Then)
	case st == fails && clause.Else != nil:
		s.conditional(clause.Else)
	case st == either:
		before := s.dir
		s.perhaps(func() { s.block(clause.Then) })
		if clause.Else != nil {
			after := s.dir
			s.dir = before
			s.instead(start, func() { s.perhaps(func() { s.conditional(clause.Else) }) })
			s.dir = after
		}
	}
}
