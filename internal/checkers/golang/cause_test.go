package golang

import (
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestCauseFollowsItsDeclaration(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"go.mod": "module m\n\ngo 1.24\n",
		"a.go":   "package m\n\nfunc F() {}\n",
		"g.go":   "package m\n\nfunc G() {}\n",
		"use.go": "package m\n\nfunc use() { F(); G() }\n",
	}))
	for _, step := range []struct {
		about string
		files map[string]string
		in    string
	}{
		{"moved and changed", map[string]string{"a.go": "", "b.go": "package m\n\nfunc F(int) {}\n"}, "b.go"},
		{"a harmless change", map[string]string{"g.go": "package m\n\nfunc G(...int) {}\n"}, "b.go"},
		{"moved again", map[string]string{"b.go": "", "c.go": "package m\n\nfunc F(int) {}\n"}, "c.go"},
	} {
		s.write(step.files)
		s.step()
		if want := (lint.Cause{Name: "F", Path: step.in, Line: 3, Col: 6}); len(s.open) != 1 || s.open[0].Cause != want {
			t.Fatalf("%s: got %+v, want one finding from %+v", step.about, s.open, want)
		}
	}
}
