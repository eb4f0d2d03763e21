package e2e

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/playhost"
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

func replayHistory(w *world, last int) {
	commits := strings.Fields(testenv.Git(w.t, w.root, "rev-list", "--first-parent", "--reverse", "origin/HEAD"))
	commits = commits[len(commits)-last-1:]
	testenv.Git(w.t, w.root, "checkout", "-qf", "--detach", commits[0])
	// Of vet's analyzers only one runs, since it is there for its type check of the tests.
	download, build := func() {}, "node_modules/.bin/tsc --noEmit"
	if _, err := os.Stat(filepath.Join(w.root, "go.mod")); err == nil {
		download, build = w.downloadModules, "go vet -framepointer ./..."
	}
	download()
	testenv.Write(w.t, w.top, map[string]string{"state/config.toml": `disable = ["eslint"]`}) // which is slow, and finds no type error
	w.event("SessionStart")
	s := w.serve()
	var steps, reports, unchecked, broken, phantoms int
	for i, commit := range commits[1:] {
		w.event("UserPromptSubmit")
		changed := strings.FieldsFunc(testenv.Git(w.t, w.root, "diff", "-z", "--name-only", "--no-renames", commits[i], commit), func(r rune) bool { return r == 0 })
		// File by file, the tree is broken in between. A large commit goes in a dozen parts.
		for part := range slices.Chunk(changed, len(changed)/12+1) {
			told := w.heard(w.Do(playhost.Bash("apply"), func() error {
				testenv.Git(w.t, w.root, append([]string{"--literal-pathspecs", "restore", "--staged", "--worktree", "--source", commit, "--"}, part...)...)
				if slices.ContainsFunc(part, func(name string) bool { return path.Base(name) == "go.mod" || path.Base(name) == "go.sum" }) {
					download()
				}
				return nil
			})).says("!has a bug").text
			if steps++; strings.Contains(told, " new error") {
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
		case w.Command("sh", "-c", otherBuild.FindString(open)+" "+build).Run() != nil:
			broken++
		default:
			phantoms++
			w.t.Errorf("%.8s builds, and yet:\n%s", commit, open)
		}
	}
	w.t.Logf("%d commits in %d steps, of which %d had new errors. At a commit's end, errors were open %d times where it does not build, and %d times where it does; %d had something not checked",
		last, steps, reports, broken, phantoms, unchecked)
}
