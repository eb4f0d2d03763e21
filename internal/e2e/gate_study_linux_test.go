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
	"squiggle/internal/lang"
	"squiggle/internal/testenv"
)

// TestStopAgreesWithTheSuite makes seeded changes to real projects, and compares each stop with the project's full suite.
// SQUIGGLE_SUITES has a line FOLDER:SOURCES:COMMAND for each. The test changes the clone. The command must pass there.
func TestStopAgreesWithTheSuite(t *testing.T) {
	testenv.Long(t)
	if os.Getenv("SQUIGGLE_SUITES") == "" {
		t.Skip("SQUIGGLE_SUITES names no project")
	}
	changes, err := strconv.Atoi(os.Getenv("SQUIGGLE_STUDY_EDITS"))
	if err != nil {
		changes = 50
	}
	for line := range strings.Lines(os.Getenv("SQUIGGLE_SUITES")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		t.Run(filepath.Base(parts[0]), func(t *testing.T) {
			w := worldAt(t, testenv.Project(t, map[string]string{"home/.config/go/telemetry/mode": "off"}), parts[0])
			w.setenv("SQUIGGLE_WAIT=", "SQUIGGLE_STOP_WAIT="+os.Getenv("SQUIGGLE_STOP_WAIT"))
			// They would only make the study longer. The suite says what does not compile, as do the checkers of Go and TypeScript.
			const checkers = `disable = ["staticcheck", "golangci-lint", "eslint", "biome", "oxlint", "cargo", "python", "ruff", "mypy"]`
			testenv.Write(t, w.top, map[string]string{"state/config.toml": checkers})
			compareStops(w, mutantsOf(w, parts[1]), parts[2], changes)
		})
	}
}

// A mutant replaces the bytes of a file from one offset to another.
type mutant struct {
	file, text string
	from, to   int
}

var (
	mutable = regexp.MustCompile(` (?:==|!=|===|!==|<=|>=|<|>|\+|-|&&|\|\||and|or) |\b(?:true|True|false|False|\d)\b|\breturn `)
	// mutations has what replaces each. The last is harmless, and any of the others may be.
	mutations = map[string]string{
		"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<=": "<", ">=": ">", "<": "<=", ">": ">=", "+": "-", "-": "+",
		"&&": "||", "||": "&&", "and": "or", "or": "and", "true": "false", "false": "true", "True": "False", "False": "True",
		"0": "1", "1": "2", "2": "3", "return": "return ",
	}
)

func mutantsOf(w *world, sources string) (list []mutant) {
	for file := range strings.FieldsSeq(testenv.Git(w.t, w.root, "ls-files", sources)) {
		l := lang.Of(file)
		if l.Kind != lang.Code || l.IsTest(file) {
			continue
		}
		code, _, _ := l.Syntax.Strip(w.read(file).text)
		for _, at := range mutable.FindAllStringIndex(code, -1) {
			old := code[at[0]:at[1]]
			if now, ok := mutations[strings.TrimSpace(old)]; ok {
				list = append(list, mutant{file, strings.Replace(old, strings.TrimSpace(old), now, 1), at[0], at[1]})
			}
		}
	}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// hangsAfter is the processor time after which a program of a small suite is killed.
const hangsAfter = 12 * time.Second

// suite runs the project's own command, and gives its processor time.
func (w *world) suite(command string) (passed bool, output string, took time.Duration) {
	cmd := w.Command("sh", "-c", fmt.Sprintf("ulimit -t %.0f; %s", hangsAfter.Seconds(), command))
	out, err := cmd.CombinedOutput()
	return err == nil, string(out), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// daemonTime is the processor time of the daemon and of all the programs that it has run to their end.
func (w *world) daemonTime() (sum time.Duration) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", w.daemonPid()))
	w.must(err)
	for _, field := range strings.Fields(string(stat))[13:17] {
		ticks, _ := strconv.Atoi(field)
		sum += time.Duration(ticks) * 10 * time.Millisecond
	}
	return sum
}

var doesNotCompile = regexp.MustCompile(`\[build failed\]|could not compile|SyntaxError`)

func compareStops(w *world, mutants []mutant, command string, changes int) {
	testenv.Git(w.t, w.root, "checkout", "-q", ".")
	if passed, output, _ := w.suite(command); !passed {
		w.t.Fatalf("the suite fails as it is:\n%s", output)
	}
	ratios := map[bool][]float64{}
	var misses, falseHolds, unchecked, hangs int
	for i := 0; len(ratios[true])+len(ratios[false]) < changes; i++ {
		m, agent := mutants[i], w.as(strconv.Itoa(i), "")
		testenv.Git(w.t, w.root, "checkout", "-q", ".")
		text := w.read(m.file).text
		told := w.heard(agent.Do(fakehost.Bash("change"), func() error {
			return os.WriteFile(filepath.Join(w.root, m.file), []byte(text[:m.from]+m.text+text[m.to:]), 0o644)
		})).text
		if strings.Contains(told, " new ") {
			continue
		}
		passed, output, suite := w.suite(command)
		if suite >= hangsAfter {
			hangs++
		}
		if suite >= hangsAfter || doesNotCompile.MatchString(output) {
			continue
		}
		start := w.daemonTime()
		model, user := agent.stop()
		if model.text != "" && !strings.Contains(model.text, "not done yet") { // it was held to hear of files that were not checked
			model, user = agent.stop()
		}
		stop, breaks, held := w.daemonTime()-start, !passed, strings.Contains(model.text, "new failure")
		if !held && strings.Contains(model.text, "your changes left") { // a checker's result that came late
			continue
		}
		ratios[breaks] = append(ratios[breaks], stop.Seconds()/suite.Seconds())
		w.t.Logf("%s:%d %q: breaks %t, held %t, suite %.1fs, stop %.1fs", m.file, strings.Count(text[:m.from], "\n")+1, m.text,
			breaks, held, suite.Seconds(), stop.Seconds())
		switch {
		case !held && strings.Contains(user.text, "no result from"):
			unchecked++
			w.person(`rm -f "$SQUIGGLE_HOME"/workspaces/*/cache/verify/refused-*`) // so that a busy machine costs one change
			w.t.Log(user.text)
		case breaks && !held:
			misses++
			w.t.Errorf("missed: %s\n%s", user.text, output[max(0, len(output)-2000):])
		case held && !breaks:
			falseHolds++
			w.t.Errorf("held: %s", model.text)
		}
		agent.event("SessionEnd")
	}
	median := func(list []float64) float64 { return append(slices.Sorted(slices.Values(list)), 0)[len(list)/2] }
	w.t.Logf("%d breaking and %d harmless changes: %d missed, %d false holds, %d not checked; %d that hang were left out. "+
		"The stop took %.2f times the suite for a breaking one, and %.2f for a harmless one",
		len(ratios[true]), len(ratios[false]), misses, falseHolds, unchecked, hangs, median(ratios[true]), median(ratios[false]))
}
