package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// A webStudy edits a clone of a real project. README.md has its settings.
type webStudy struct {
	*world
	edits int
}

func newWebStudy(t testing.TB) *webStudy {
	clone := os.Getenv("SQUIGGLE_WEB")
	if clone == "" {
		t.Skip("SQUIGGLE_WEB names no clone")
	}
	t.Cleanup(func() { testenv.Git(t, clone, "checkout", "-q", ".") })
	return &webStudy{world: worldAt(t, testenv.Project(t, map[string]string{"home/.keep": ""}), clone)}
}

// write is an edit by the agent, with all of its hooks.
func (s *webStudy) write(file, text string) (time.Duration, heard) {
	path, start := filepath.Join(s.root, file), time.Now()
	told := s.heard(s.Do(fakehost.NewCall("Edit", args{"file_path": path}), func() error { return os.WriteFile(path, []byte(text), 0o644) }))
	return time.Since(start), told
}

// change makes the edit of a setting, which is file|old|new with # for a fresh number. It times both sides, and takes the edit back.
func (s *webStudy) change(edit, peer string) (t timing) {
	s.edits++
	parts := strings.Split(strings.ReplaceAll(s.setting(edit), "#", fmt.Sprint(s.edits)), "|")
	file, old := parts[0], s.read(parts[0]).says(parts[1]).text
	var told heard
	t.ours, told = s.write(file, strings.Replace(old, parts[1], parts[2], 1))
	if edit == "body" {
		told.silent()
	} else {
		s.t.Log(strings.SplitN(told.says("new error").text, "\n", 2)[0])
	}
	start := time.Now()
	s.run(peer, file)
	t.theirs = time.Since(start)
	s.write(file, old)
	return t
}

// BenchmarkWeb prints a project's rows for docs/measurements.md. It takes -benchtime 1x.
func BenchmarkWeb(b *testing.B) {
	s := newWebStudy(b)
	testenv.Write(b, s.top, map[string]string{"state/config.toml": "disable = [" + s.setting("disable") + "]"})
	s.run("fast") // fills its cache
	s.event("SessionStart")
	time.Sleep(20 * time.Second)
	row("First edit, 20 s into a session", "the wait", 1, func() timing { return timing{s.change("body", "none").ours, 3 * time.Second} })
	for _, r := range []struct {
		work, edit, peer string
		runs             int
	}{
		{"Body edit", "body", "fast", 5}, {"Signature change, a few callers", "signature", "fast", 3},
		{"Change that breaks over 100 places", "wide", "check", 1},
	} {
		if s.setting(r.edit) != "" {
			row(r.work, s.setting(r.peer), r.runs, func() timing { return s.change(r.edit, r.peer) })
		}
	}
}

// webMutations move no line.
var webMutations = [][2]string{
	{`(?m)^(export (?:default )?(?:async )?function \w+\()(\w|\))`, "${1}extra: symbol, $2"},
	{`(?m)^(export (?:async )?(?:function|const|interface|type) \w+)`, "${1}2"},
	{`(?m)^([ \t]+\w+\??: )(?:string|number|boolean)\b`, "${1}symbol"},
	{`(?m)^([ \t]+\w+)(\??: (?:string|number|boolean)\b)`, "${1}2$2"},
	{`(\{\{? ?\w+\.\w+)( ?\})`, "${1}Gone$2"},
	{`(?m)^[ \t]*import \{[\w, ]+\} from .*$`, ""},
}

// TestWebEdits makes seeded edits, one on top of another, and compares what is then open with the project's own type check.
func TestWebEdits(t *testing.T) {
	testenv.Long(t)
	s, random := newWebStudy(t), rand.New(rand.NewPCG(1, 2))
	testenv.Write(t, s.top, map[string]string{"state/config.toml": `disable = ["eslint", "biome"]`})
	files := strings.Split(testenv.Git(t, s.root, "ls-files", "*.ts", "*.tsx", "*.vue", "*.svelte", "*.astro"), "\n")
	files = slices.DeleteFunc(files, func(file string) bool { return !regexp.MustCompile(s.setting("checked")).MatchString(file) })
	s.event("SessionStart")
	old := s.places(s.run("check"))
	for s.edits < 18 {
		m, file := webMutations[s.edits%len(webMutations)], files[random.IntN(len(files))]
		text, pattern := s.read(file).text, regexp.MustCompile(m[0])
		matches := pattern.FindAllStringSubmatchIndex(text, -1)
		if len(matches) == 0 && random.IntN(200) > 0 { // A project may have no place for a kind of edit.
			continue
		}
		if s.edits++; len(matches) > 0 {
			at := matches[random.IntN(len(matches))]
			s.write(file, text[:at[0]]+string(pattern.ExpandString(nil, m[1], text, at))+text[at[1]:])
		}
	}
	isOld := func(at string) bool { return slices.Contains(old, at) }
	out := s.hookedTool(s.serve(), "run_checks", args{}).text
	ours, theirs := slices.DeleteFunc(s.openPlaces(), isOld), slices.DeleteFunc(s.places(s.run("check")), isOld)
	missed := slices.DeleteFunc(slices.Clone(theirs), func(at string) bool { return slices.Contains(ours, at) })
	invented := slices.DeleteFunc(ours, func(at string) bool { return slices.Contains(theirs, at) })
	t.Logf("the edits changed %s and caused errors on %d lines", testenv.Git(t, s.root, "diff", "--shortstat"), len(theirs))
	if len(missed)+len(invented) > 0 || len(theirs) == 0 {
		t.Errorf("missed %q and invented %q in:\n%s", missed, invented, out)
	}
}

var storedPlace = regexp.MustCompile(`"path":"([^"]+)","line":(\d+),"col":\d+,"kind"`)

// openPlaces reads the ledger, since a report of many errors is cut short.
func (s *webStudy) openPlaces() (list []string) {
	s.squiggle(0, "daemon", "stop")
	ledgers, _ := filepath.Glob(filepath.Join(s.top, "state/workspaces/*/ledger.json"))
	text, err := os.ReadFile(ledgers[0])
	for _, m := range storedPlace.FindAllStringSubmatch(s.heard(string(text), err).text, -1) {
		list = append(list, m[1]+":"+m[2])
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
