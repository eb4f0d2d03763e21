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

	"squiggle/internal/testenv"
)

var (
	pythonPlace = regexp.MustCompile(`(\S+\.py):(\d+)(?::\d+)?(: (?:warning|note|\S+ changed,|\S+ is gone,))?`)
	openImport  = regexp.MustCompile(` import \([^)]*$`)
)

// errorLines lists the lines that a report has errors on. Tools differ in where they put one within an import, so its first line counts.
func (s *webStudy) errorLines(report string) (places []string) {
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
	s, random := newWebStudy(t), rand.New(rand.NewPCG(1, 2))
	checked := s.setting("checked")
	files := strings.Fields(testenv.Git(t, s.root, "ls-files", checked+"/*.py"))
	mutations := [][2]string{
		{`(?m)^((?:async )?def \w+\()(\w)`, "${1}extra: bytes, $2"}, {`(: |-> )(?:str|bool)\b`, "${1}int"}, {`(?m)^((?:def|class) \w+)`, "${1}2"},
		{`(?m)^(    +return [a-z]\w+)$`, "${1}_gone"}, {`(?m)^(    \w+)(: \w)`, "${1}2$2"}, {`(?m)^from [\w.]+ import [\w, ]+$`, ""},
	}
	theirs := func() []string { return s.errorLines(s.run("check")) }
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
		// The oracle's mypy would take a text of the same size, written in the same second, for the edited one.
		s.must(os.Chtimes(filepath.Join(s.root, file), time.Time{}, time.Unix(int64(s.edits), 0)))
	}
	t.Logf("%d edits caused errors on %d lines: %d missed, %d false, and %d more in folders that the project does not check", s.edits, caused, missed, invented, beyond)
}
