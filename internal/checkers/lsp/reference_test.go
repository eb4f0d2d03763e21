package lsp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// A reference runs a language's own command line tool.
type reference struct {
	t              *testing.T
	language, root string
	// runs keeps the output of cold runs by the project's content.
	runs string
	// colds has the times of those that were not kept.
	colds []time.Duration
	// waits has the times from an edit to the watcher's report.
	waits []time.Duration
	// buildInfo is tsc's incremental state, and watched has the reports of pyright --watch.
	buildInfo string
	watched   chan pyrightReport
	// latest is the watcher's report on the last edit, if it gave one.
	latest *pyrightReport
	// compiled, if set, takes over the runs.
	compiled *compiledReference
}

type pyrightReport struct {
	GeneralDiagnostics []struct {
		File, Severity, Message, Rule string
		Range                         textRange
	}
	Summary struct{ TimeInSec float64 }
}

func newReference(t *testing.T, language, root string) *reference {
	r := &reference{t: t, language: language, root: root, runs: cmp.Or(os.Getenv("SQUIGGLE_STUDY_RUNS"), t.TempDir())}
	if language == "java" || language == "csharp" {
		r.compiled = newCompiledReference(r)
		return r
	}
	if language == "typescript" {
		r.buildInfo = filepath.Join(t.TempDir(), "build.tsbuildinfo")
		r.tsc("--incremental", "--tsBuildInfoFile", r.buildInfo)
		return r
	}
	cmd := r.command("pyright", "--watch", "--outputjson")
	out, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	r.watched = make(chan pyrightReport, 100)
	go func() {
		defer close(r.watched)
		for decoder := json.NewDecoder(out); ; {
			var report pyrightReport
			if decoder.Decode(&report) != nil {
				return
			}
			r.watched <- report
		}
	}()
	<-r.watched
	return r
}

func (r *reference) command(tool string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), testenv.Tool(r.t, tool), args...)
	cmd.Dir = r.root
	return cmd
}

func (r *reference) tsc(args ...string) []byte {
	out, _ := r.command("tsc", append(args, "--noEmit", "--pretty", "false")...).Output() // It fails when it finds errors.
	return out
}

// incremental makes an edit and times the tool's warm run. Pyright's time is
// its own figure, which leaves out the pause before it reacts. It is 0 if pyright does not react.
func (r *reference) incremental(e fileEdit) time.Duration {
	if r.compiled != nil {
		return r.compiled.incremental(e)
	}
	for len(r.watched) > 0 {
		<-r.watched
	}
	r.latest = nil
	e.apply(r.t, r.root)
	start := time.Now()
	if r.language == "typescript" {
		r.tsc("--incremental", "--tsBuildInfoFile", r.buildInfo)
		return time.Since(start)
	}
	select {
	case report := <-r.watched:
		r.latest, r.waits = &report, append(r.waits, time.Since(start))
		return time.Duration(report.Summary.TimeInSec * float64(time.Second))
	case <-time.After(20 * time.Second):
		r.t.Logf("not timed: pyright --watch did not react to %s in %s", e.kind, e.file)
		return 0
	}
}

func (r *reference) digest() string {
	h := sha256.New()
	err := fs.WalkDir(os.DirFS(r.root), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			var text []byte
			text, err = os.ReadFile(absolute(r.root, name))
			fmt.Fprintln(h, name, len(text), string(text))
		}
		return err
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

var tscError = regexp.MustCompile(`(?m)^(\S.*)\((\d+),(\d+)\): error (TS\d+): (.*(?:\n .*)*)`)

// cold gives the errors of a complete run.
func (r *reference) cold() (list []lint.Diagnostic) {
	if r.compiled != nil {
		return r.compiled.cold()
	}
	saved := filepath.Join(r.runs, r.digest())
	out, err := os.ReadFile(saved)
	if start := time.Now(); err != nil {
		if r.language == "typescript" {
			out = r.tsc("--incremental", "false")
		} else {
			out, _ = r.command("pyright", "--outputjson").Output()
		}
		r.colds = append(r.colds, time.Since(start))
		out = []byte(strings.ReplaceAll(string(out), filepath.ToSlash(r.root)+"/", ""))
		testenv.Write(r.t, r.runs, map[string]string{filepath.Base(saved): string(out)})
	}
	if r.language == "typescript" {
		for _, m := range tscError.FindAllStringSubmatch(string(out), -1) {
			line, _ := strconv.Atoi(m[2])
			col, _ := strconv.Atoi(m[3])
			list = append(list, r.diagnostic(m[1], position{line - 1, col - 1}, m[4], m[5]))
		}
		return list
	}
	var report pyrightReport
	if err := json.Unmarshal(out, &report); err != nil {
		r.t.Fatal(err)
	}
	return r.errorsOf(report)
}

func (r *reference) errorsOf(report pyrightReport) (list []lint.Diagnostic) {
	for _, d := range report.GeneralDiagnostics {
		if d.Severity == "error" {
			list = append(list, r.diagnostic(strings.TrimPrefix(d.File, r.root+"/"), d.Range.Start, cmp.Or(d.Rule, "error"), d.Message))
		}
	}
	return list
}

func (r *reference) diagnostic(file string, at position, code, message string) lint.Diagnostic {
	text, _ := os.ReadFile(absolute(r.root, file))
	line, col := newMapper(text).lineColAt(newMapper(text).offset(at))
	return lint.Diagnostic{Path: file, Line: line, Col: col, Kind: lint.Type, Checker: r.language, Code: code, Message: oneLine(message)}
}
