package e2e

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// TestHistories replays the last commits of real projects as one agent's work. SQUIGGLE_HISTORIES
// lists clones, which the test changes. A TypeScript project must have its packages installed.
func TestHistories(t *testing.T) {
	testenv.Long(t)
	clones := filepath.SplitList(os.Getenv("SQUIGGLE_HISTORIES"))
	if len(clones) == 0 {
		t.Skip("SQUIGGLE_HISTORIES names no clone")
	}
	for _, clone := range clones {
		t.Run(filepath.Base(clone), func(t *testing.T) {
			replayHistory(worldAt(t, testenv.Project(t, map[string]string{"home/.keep": ""}), clone), 200)
		})
	}
}

// otherBuild matches what an error says of the platform that has it.
var otherBuild = regexp.MustCompile(`GOOS=\w+( GOARCH=\w+)?`)

func (w *world) downloadModules() {
	for name := range strings.FieldsSeq(testenv.Git(w.t, w.root, "ls-files", "go.mod", "*/go.mod")) {
		_, _ = testenv.Go(filepath.Join(w.root, path.Dir(name)), "mod", "download") // what is missing shows as not checked
	}
}

// moduleBuilds runs only one of vet's analyzers, since vet is there for its type check of the tests.
func (w *world) moduleBuilds(open string) bool {
	return w.Command("sh", "-c", otherBuild.FindString(open)+" go vet -framepointer ./...").Run() == nil
}

var scriptPlace = regexp.MustCompile(`(\S+\.[cm]?[jt]sx?):(\d+):\d+`)

// projectsBuild gives a function that reports whether tsc has no error at one of the places that are
// said to be open. Its exit status would prove nothing, since old commits meet today's packages.
func (w *world) projectsBuild() func(open string) bool {
	type project struct{ config, sources string }
	outputs := map[project]string{}
	return func(open string) bool {
		for _, m := range scriptPlace.FindAllStringSubmatch(open, -1) {
			p := project{config: w.scriptConfig(path.Dir(m[1]))}
			p.sources = testenv.Git(w.t, filepath.Join(w.root, path.Dir(p.config)), "ls-files", "-s", "*.ts", "*.tsx", "*.mts", "*.js", "*.jsx", "*config*.json")
			if _, ok := outputs[p]; !ok {
				// A deprecated option would stop TypeScript 6 before it checks anything.
				script := `tsc=node_modules/.bin/tsc; $tsc --noEmit --pretty false -p "$0" $($tsc -v | grep -q ' 6\.' && echo --ignoreDeprecations 6.0)`
				out, _ := w.Command("sh", "-c", script, p.config).Output() // It fails when it finds errors.
				outputs[p] = string(out)
			}
			if !strings.Contains(outputs[p], m[1]+"("+m[2]+",") {
				return true
			}
		}
		return false
	}
}

// scriptConfig finds the configuration that is nearest to a folder.
func (w *world) scriptConfig(folder string) string {
	for _, name := range []string{"jsconfig.json", "tsconfig.json"} {
		if _, err := os.Stat(filepath.Join(w.root, folder, name)); err == nil {
			return path.Join(folder, name)
		}
	}
	if folder == "." {
		return "tsconfig.json"
	}
	return w.scriptConfig(path.Dir(folder))
}

func replayHistory(w *world, last int) {
	commits := strings.Fields(testenv.Git(w.t, w.root, "rev-list", "--first-parent", "--reverse", "origin/HEAD"))
	commits = commits[len(commits)-last-1:]
	testenv.Git(w.t, w.root, "checkout", "-qf", "--detach", commits[0])
	download, builds := func() {}, w.projectsBuild()
	if _, err := os.Stat(filepath.Join(w.root, "go.mod")); err == nil {
		download, builds = w.downloadModules, w.moduleBuilds
	}
	download()
	testenv.Write(w.t, w.top, map[string]string{"state/config.toml": `disable = ["eslint"]`}) // which is slow, and finds no type error
	w.event("SessionStart")
	s := w.serve()
	var steps []time.Duration
	var reports, unchecked, broken, phantoms int
	for i, commit := range commits[1:] {
		w.event("UserPromptSubmit")
		changed := strings.FieldsFunc(testenv.Git(w.t, w.root, "diff", "-z", "--name-only", "--no-renames", commits[i], commit), func(r rune) bool { return r == 0 })
		// File by file, the tree is broken in between. A large commit goes in a dozen parts.
		for part := range slices.Chunk(changed, len(changed)/12+1) {
			var applied time.Time
			told := w.heard(w.Do(fakehost.Bash("apply"), func() error {
				testenv.Git(w.t, w.root, append([]string{"--literal-pathspecs", "restore", "--staged", "--worktree", "--source", commit, "--"}, part...)...)
				if slices.ContainsFunc(part, func(name string) bool { return path.Base(name) == "go.mod" || path.Base(name) == "go.sum" }) {
					download()
				}
				applied = time.Now()
				return nil
			})).says("!has a bug").text
			if steps = append(steps, time.Since(applied)); strings.Contains(told, " new error") {
				reports++
			}
		}
		testenv.Git(w.t, w.root, "commit", "-q", "--allow-empty", "--no-verify", "-m", commit)
		open := w.hookedTool(s, "run_checks", args{}).text
		switch first, _, _ := strings.Cut(open, "\n"); {
		case strings.Contains(first, "no open") || !strings.Contains(first, "open error"):
			if strings.Contains(open, "not checked") {
				unchecked++
				w.t.Logf("%.8s: %s", commit, open)
			}
		case !builds(open):
			broken++
			w.t.Logf("%.8s does not build: %s", commit, first)
		default:
			phantoms++
			w.t.Errorf("%.8s builds, and yet:\n%s", commit, open)
		}
	}
	w.t.Logf("%d commits in %d steps, of which %d had new errors. At a commit's end, errors were open %d times where it does not build, and %d times where it does; %d had something not checked",
		last, len(steps), reports, broken, phantoms, unchecked)
	slices.Sort(steps)
	w.t.Logf("the wait after a step: median %v, 90th percentile %v, longest %v", steps[len(steps)/2], steps[len(steps)*9/10], steps[len(steps)-1])
}
