package golang

import (
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

func TestVetsVerdictDoesNotOutliveABodyItRestsOn(t *testing.T) {
	t.Parallel()
	s := newSession(t, testenv.Project(t, map[string]string{
		"go.mod": "module m\n\ngo 1.24\n",
		"a/a.go": "package a\n\nimport \"m/b\"\n\nfunc F() { b.Say(\"%d\", \"x\") }\n",
		"b/b.go": "package b\n\nimport \"m/c\"\n\nfunc Say(format string, args ...any) { c.Say(format, args...) }\n",
	}))
	for findings, body := range []string{`fmt.Println("no wrapper")`, "fmt.Printf(format, args...)"} {
		s.write(map[string]string{"c/c.go": "package c\n\nimport \"fmt\"\n\nfunc Say(format string, args ...any) { " + body + " }\n"})
		now, _ := s.ws.Sync()
		result, err := s.engine.Check(t.Context(), lint.Request{Tree: now, Targets: []lint.Target{{Path: "a/a.go", Lint: true}}})
		if err != nil || len(result.Diagnostics) != findings {
			t.Errorf("with %s: %v, %v", body, result, err)
		}
	}
}
