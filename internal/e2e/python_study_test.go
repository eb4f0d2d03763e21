package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// A pythonStudy edits a clone of a real project. README.md has its variables.
type pythonStudy struct {
	*world
	// check is the project's own, as a shell command that prints paths from the clone's root.
	check string
	edits int
}

func newPythonStudy(t testing.TB) *pythonStudy {
	clone := os.Getenv("SQUIGGLE_PYTHON")
	if clone == "" {
		t.Skip("SQUIGGLE_PYTHON names no clone")
	}
	t.Cleanup(func() { testenv.Git(t, clone, "checkout", "-q", ".") })
	s := &pythonStudy{world: worldAt(t, testenv.Project(t, map[string]string{"home/.keep": ""}), clone), check: os.Getenv("SQUIGGLE_PYTHON_CHECK")}
	s.setenv("SQUIGGLE_WAIT=20m")
	return s
}

// write is an edit by the agent, with all of its hooks.
func (s *pythonStudy) write(file, text string) (time.Duration, string) {
	path, start := filepath.Join(s.root, file), time.Now()
	told := s.heard(s.Do(fakehost.NewCall("Edit", args{"file_path": path}), func() error { return os.WriteFile(path, []byte(text), 0o644) })).text
	return time.Since(start), told
}

// change replaces a match of a pattern, in which # stands for a new number. It times both sides, and takes the edit back.
func (s *pythonStudy) change(file, pattern, with, want string) (t timing) {
	s.edits++
	old := s.read(file).text
	var told string
	t.ours, told = s.write(file, regexp.MustCompile(pattern).ReplaceAllString(old, strings.ReplaceAll(with, "#", fmt.Sprint(s.edits))))
	if got := (heard{s.t, told}); want == "" {
		got.silent()
	} else {
		s.t.Log(strings.SplitN(got.says(want).text, "\n", 2)[0])
	}
	t.theirs, _ = s.timeOf(nil, "/bin/sh", "-c", s.check)
	s.write(file, old)
	return t
}

// BenchmarkPython prints the rows for Python in docs/measurements.md. It takes -benchtime 1x.
func BenchmarkPython(b *testing.B) {
	s := newPythonStudy(b)
	file, name, _ := strings.Cut(os.Getenv("SQUIGGLE_PYTHON_FUNCTION"), ":")
	widen := func() timing {
		return s.change(file, `(def `+name+`\(\s*(?:self, )?)`, "${1}extra#: int, ", "new error")
	}
	s.timeOf(nil, "/bin/sh", "-c", s.check) // fills its cache
	s.event("SessionStart")
	time.Sleep(20 * time.Second)
	row("First edit, 20 s into a session", "the wait", 1, func() timing { return timing{widen().ours, 3 * time.Second} })
	row("Body edit", s.check, 5, func() timing {
		return s.change(file, `(def `+name+`\((?s:.*?)\).*:\n)( +)`, "${1}${2}assert #\n$2", "")
	})
	row("Signature change, a few callers", s.check, 5, widen)
	if file, name, wide := strings.Cut(os.Getenv("SQUIGGLE_PYTHON_WIDE"), ":"); wide {
		row("Change that breaks over 100 places", s.check, 1, func() timing {
			return s.change(file, `((?:def|class) `+name+`)\b`, "${1}#", "new error")
		})
	}
}

var (
	pythonPlace = regexp.MustCompile(`(\S+\.py):(\d+)(?::\d+)?(: (?:warning|note))?`)
	openImport  = regexp.MustCompile(` import \([^)]*$`)
)

// errorLines lists the lines that a report has errors on. Tools differ in where they put one within an import, so its first line counts.
func (s *pythonStudy) errorLines(report string) (places []string) {
	for _, m := range pythonPlace.FindAllStringSubmatch(report, -1) {
		if m[3] != "" {
			continue
		}
		line, _ := strconv.Atoi(m[2])
		before := strings.Join(strings.SplitAfter(s.read(m[1]).text, "\n")[:line-1], "")
		places = append(places, fmt.Sprintf("%s:%d", m[1], line-strings.Count(openImport.FindString(before), "\n")))
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}

// TestPythonEdits compares the errors of seeded edits, which move no line, with those of the project's own check.
func TestPythonEdits(t *testing.T) {
	testenv.Long(t)
	s, random := newPythonStudy(t), rand.New(rand.NewPCG(1, 2))
	checked := os.Getenv("SQUIGGLE_PYTHON_FOLDER")
	files := strings.Fields(testenv.Git(t, s.root, "ls-files", checked+"/*.py"))
	mutations := [][2]string{
		{`(?m)^((?:async )?def \w+\()(\w)`, "${1}extra: bytes, $2"}, {`(: |-> )(?:str|bool)\b`, "${1}int"}, {`(?m)^((?:def|class) \w+)`, "${1}2"},
		{`(?m)^(    +return [a-z]\w+)$`, "${1}_gone"}, {`(?m)^(    \w+)(: \w)`, "${1}2$2"}, {`(?m)^from [\w.]+ import [\w, ]+$`, ""},
	}
	theirs := func() []string {
		_, report := s.timeOf(nil, "/bin/sh", "-c", s.check)
		return s.errorLines(report)
	}
	s.event("SessionStart")
	old, server := theirs(), s.serve()
	var caused, missed, invented, beyond int
	for s.edits < 20 {
		m, file := mutations[random.IntN(len(mutations))], files[random.IntN(len(files))]
		text, pattern := s.read(file).text, regexp.MustCompile(m[0])
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		if len(matches) == 0 {
			continue
		}
		s.edits++
		at := matches[random.IntN(len(matches))]
		s.write(file, text[:at[0]]+string(pattern.ExpandString(nil, m[1], text, at))+text[at[1]:])
		report := s.hookedTool(server, "run_checks", args{}).text
		got, all := s.errorLines(report), theirs()
		for _, line := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(got, all)))) {
			switch ours, real := slices.Contains(got, line), slices.Contains(all, line); {
			case slices.Contains(old, line):
			case real && !ours:
				caused, missed = caused+1, missed+1
				t.Errorf("%s in %s: missed %s in:\n%s", m[1], file, line, report)
			case real:
				caused++
			case !strings.HasPrefix(line, checked):
				beyond++
				t.Logf("%s in %s: %s is beyond the project's check", m[1], file, line)
			default:
				invented++
				t.Errorf("%s in %s: invented %s in:\n%s", m[1], file, line, report)
			}
		}
		s.write(file, text)
	}
	t.Logf("%d edits caused errors on %d lines: %d missed, %d false, and %d more in folders that the project does not check", s.edits, caused, missed, invented, beyond)
}
