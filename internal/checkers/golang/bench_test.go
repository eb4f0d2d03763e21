package golang

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// BenchmarkEdit times the engine alone, for profiling. Each edit is taken back off the clock.
func BenchmarkEdit(b *testing.B) {
	s := newSession(b, testenv.CopyTools(b))
	s.engine.Warm(b.Context(), s.at, "")
	edits := 0
	for _, c := range []struct{ name, path, old, now string }{
		{"body", "go/ast/inspector/inspector.go", "*Inspector {", "*Inspector {\n_ = %d"},
		{"body in a large package", "go/ssa/builder.go", "func (b *builder) stmtList(fn *Function, list []ast.Stmt) {", "func (b *builder) stmtList(fn *Function, list []ast.Stmt) {\n_ = %d"},
		{"signature", "go/ast/inspector/inspector.go", "func New(files []*ast.File", "func New(files []*ast.File, n%d int"},
		{"field of a common type", "go/analysis/analysis.go", "type Pass struct {", "type Pass struct {\nN%d int"},
	} {
		text, err := os.ReadFile(filepath.Join(s.root, c.path))
		if err != nil || !strings.Contains(string(text), c.old) {
			b.Fatal(c.name, err)
		}
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				edits++
				s.write(map[string]string{c.path: strings.Replace(string(text), c.old, fmt.Sprintf(c.now, edits), 1)})
				s.step()
				b.StopTimer()
				s.write(map[string]string{c.path: string(text)})
				s.step()
				b.StartTimer()
			}
		})
	}
}
