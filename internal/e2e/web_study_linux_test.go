package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// A webStudy edits a clone of a real project. README.md has its settings.
type webStudy struct {
	*world
	edits, daemon int
}

func newWebStudy(t testing.TB) *webStudy {
	clone := os.Getenv("SQUIGGLE_WEB")
	if clone == "" {
		t.Skip("SQUIGGLE_WEB names no clone")
	}
	t.Cleanup(func() { testenv.Git(t, clone, "checkout", "-q", ".") })
	s := &webStudy{world: worldAt(t, testenv.Project(t, map[string]string{"home/.keep": ""}), clone)}
	s.setenv("SQUIGGLE_WAIT=20m")
	return s
}

// write is an edit by the agent, with all of its hooks.
func (s *webStudy) write(file, text string) heard {
	path := filepath.Join(s.root, file)
	return s.heard(s.Do(fakehost.NewCall("Edit", args{"file_path": path}), func() error { return os.WriteFile(path, []byte(text), 0o644) }))
}

// A cost is the time that has passed, and the processor time that was used. The second holds on a busy machine too.
type cost struct{ wall, processor time.Duration }

func (c cost) String() string {
	return fmt.Sprintf("%v (%v of processor time)", c.wall.Round(time.Millisecond), c.processor.Round(time.Millisecond))
}

// measure counts the daemon with its servers, and the programs that the test itself runs.
func (s *webStudy) measure(work func()) cost {
	used := func() time.Duration {
		var usage syscall.Rusage
		s.must(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
		return time.Duration(usage.Utime.Nano()+usage.Stime.Nano()) + familyTime(strconv.Itoa(s.daemon))
	}
	before, start := used(), time.Now()
	work()
	return cost{time.Since(start), used() - before}
}

// familyTime gives the processor time of a process and its descendants.
func familyTime(pid string) (total time.Duration) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 15 {
		for _, field := range fields[11:15] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += familyTime(child)
		}
	}
	return total
}

// editsOf lists a clone's edits of a kind. Each is file|old|new, with # for a fresh number.
func (s *webStudy) editsOf(kind string) []string {
	out, _ := s.Command("git", "config", "--get-all", "study."+kind).Output() // It fails if there is none.
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// change makes an edit, and gives what takes it back.
func (s *webStudy) change(kind, edit string) (file string, took cost, undo func()) {
	s.edits++
	parts := strings.Split(strings.ReplaceAll(edit, "#", fmt.Sprint(s.edits+100)), "|")
	old := s.read(parts[0]).says(parts[1]).text
	var told heard
	took = s.measure(func() { told = s.write(parts[0], strings.Replace(old, parts[1], parts[2], 1)) })
	if kind == "body" || kind == "lint-edit" {
		told.says("!error", "!not checked")
	} else {
		told.says(" new ")
	}
	fmt.Println(parts[0], took, strings.SplitN(told.text, "\n", 2)[0])
	return parts[0], took, func() { s.write(parts[0], old) }
}

// BenchmarkWeb prints a project's rows for docs/measurements.md. It takes -benchtime 1x.
// Each edit is made once, so that none finds the results of the same one before it.
func BenchmarkWeb(b *testing.B) {
	s := newWebStudy(b)
	start := func(disable string) {
		testenv.Write(b, s.top, map[string]string{"state/config.toml": "disable = [" + disable + "]"})
		s.event("SessionStart")
		s.daemon = s.daemonPid()
		time.Sleep(20 * time.Second)
	}
	compare := func(kind, peer string) {
		var ours, theirs []cost
		for _, edit := range s.editsOf(kind) {
			file, took, undo := s.change(kind, edit)
			ours, theirs = append(ours, took), append(theirs, s.measure(func() { s.run(peer, file) }))
			if kind == "signature" || kind == "wide" {
				undo()
				s.run(peer, file)
			}
		}
		if len(ours) > 0 {
			fmt.Printf("| %s | %v | %v | %.1f times |\n", kind, middle(ours), middle(theirs), float64(middle(theirs).wall)/float64(middle(ours).wall))
		}
	}
	start("")
	file, first, _ := s.change("body", s.editsOf("body")[0])
	fmt.Printf("| First edit, 20 s into a session | %v |\n", first)
	compare("lint-edit", "lint")
	s.squiggle(0, "daemon", "stop")
	testenv.Git(b, s.root, "checkout", "-q", ".")

	s.run("fast", file)                // fills its cache
	start(`"eslint", "biome", "ruff"`) // which that does not run either
	compare("body", "fast")
	compare("signature", "fast")
	compare("wide", "check")
}

func middle(costs []cost) cost {
	return slices.SortedFunc(slices.Values(costs), func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })[len(costs)/2]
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
	s.heard(s.Do(fakehost.Bash("generate"), func() error { s.run("generate"); return nil })) // or the check passes lost auto-imports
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
