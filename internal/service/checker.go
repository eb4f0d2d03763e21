package service

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"squiggle/lint"
	"squiggle/lint/golang"
)

// A toolchain is the environment in which checkers run, and the engine that is warm for it.
type toolchain struct {
	key    string // what of the environment decides the results
	hooked bool   // a hook gave it
	warmed bool
	engine *golang.Engine
}

// engine gives the Go engine for the caller's toolchain. It needs mu.
// An MCP server's environment counts only until a hook has given one, since hosts strip it.
func (r *request) engine() *golang.Engine {
	t := &r.toolchain
	fromHook := r.Event != nil
	if t.engine != nil && t.hooked && !fromHook {
		return t.engine
	}
	var key []string
	for _, entry := range r.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			_ = os.Setenv("PATH", value) // where go/packages looks for the go command
		} else if !strings.HasPrefix(entry, "TMPDIR=") {
			key = append(key, entry)
		}
	}
	if name, err := exec.LookPath("go"); err == nil {
		if info, err := os.Stat(name); err == nil {
			key = append(key, name, info.ModTime().String())
		}
	}
	if joined := strings.Join(key, "\x00"); t.engine == nil || t.key != joined {
		*t = toolchain{key: joined, engine: golang.New(r.Env)}
	}
	t.hooked = fromHook
	return t.engine
}

func (r *request) checker() lint.Checker { return checkers{r.engine()} }

func (r *request) warmUp() {
	var err error
	defer r.survive(&err) // the first check will meet the same fault, and say so
	if <-r.opened; r.openErr != nil {
		return
	}
	var warm func(context.Context, lint.Tree, string)
	var tree lint.Tree
	r.locked(func() {
		r.sync()
		r.fresh = false
		if engine := r.engine(); !r.toolchain.warmed {
			warm, tree, r.toolchain.warmed = engine.Warm, r.now, true
		}
	})
	if warm != nil {
		warm(r.Service.ctx, tree, "")
	}
}

// checkers is all that checks a workspace.
type checkers struct{ *golang.Engine }

// uncheckedLanguages have no checker. Silence about a change to one would pass for a clean result.
var uncheckedLanguages = map[string]string{
	".py": "Python", ".ts": "TypeScript", ".tsx": "TypeScript", ".js": "JavaScript", ".jsx": "JavaScript", ".mjs": "JavaScript",
	".rs": "Rust", ".cc": "C++", ".cpp": "C++", ".java": "Java", ".kt": "Kotlin", ".cs": "C#", ".rb": "Ruby", ".php": "PHP", ".swift": "Swift",
}

// Check implements lint.Checker.
func (c checkers) Check(ctx context.Context, request lint.Request) (lint.Result, error) {
	result, err := c.Engine.Check(ctx, request)
	for _, changed := range request.Changed {
		if language := uncheckedLanguages[path.Ext(changed)]; language != "" {
			if note := fmt.Sprintf("%s files are not checked: squiggle has no checker for them", language); !slices.Contains(result.Notes, note) {
				result.Notes = append(result.Notes, note)
			}
		}
	}
	return result, err
}

// isCode reports whether a file has a checker.
func isCode(name string) bool {
	return path.Ext(name) == ".go" || path.Base(name) == "go.mod" || path.Base(name) == "go.work"
}
