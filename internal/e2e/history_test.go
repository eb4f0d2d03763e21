package e2e

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/lang"
	"squiggle/internal/linemap"
	"squiggle/internal/testenv"
)

// TestHistories replays the last commits of real projects as one agent's work. SQUIGGLE_HISTORIES
// lists clones, which the test changes. README.md has the settings of a clone that is not a Go module.
func TestHistories(t *testing.T) {
	testenv.Long(t)
	clones := filepath.SplitList(os.Getenv("SQUIGGLE_HISTORIES"))
	if len(clones) == 0 {
		t.Skip("SQUIGGLE_HISTORIES names no clone")
	}
	for _, clone := range clones {
		t.Run(filepath.Base(clone), func(t *testing.T) {
			w := worldAt(t, testenv.Project(t, map[string]string{"home/.keep": ""}), clone)
			commits, _ := strconv.Atoi(w.setting("commits"))
			replayHistory(w, cmp.Or(commits, 200))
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

// setting gives one of those that a clone has for the studies.
func (w *world) setting(name string) string {
	out, _ := w.Command("git", "config", "study."+name).Output() // It fails if there is none.
	return strings.TrimSpace(string(out))
}

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*m")
	// causeLine matches the heading that names a changed declaration, which is no error itself.
	causeLine = regexp.MustCompile(`(?m)^.* no longer compiles?:$`)
	// place matches a file and a line as squiggle, compilers and svelte-check print them.
	place = regexp.MustCompile(`([^\s"]+\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|json|css))(?::|\(|" )(\d+)[:,](?:\d+ - (warning|hint))?`)
)

// places lists the lines that a report has errors on, as file:line.
func (w *world) places(report string) (list []string) {
	for _, m := range place.FindAllStringSubmatch(colour.ReplaceAllString(report, ""), -1) {
		if m[3] == "" {
			list = append(list, strings.TrimPrefix(m[1], w.root+"/")+":"+m[2])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// run runs the command of a setting with some arguments, and gives what it printed. It fails when it finds errors.
func (w *world) run(setting string, args ...string) string {
	out, _ := w.Command(append([]string{"sh", "-c", w.setting(setting), setting}, args...)...).CombinedOutput()
	return string(out)
}

// projectsBuild gives a function that reports whether the project's checks have no new error at one of the places
// that are said to be open. Their exit status would prove nothing, since old commits meet today's packages.
// A line that has been confirmed is not asked about again while its text stays the same.
// One that has an error before the replay is never confirmed, since that is not the agent's.
func (w *world) projectsBuild() func(open string) bool {
	confirmed := map[string]bool{}
	text := func(at string) string {
		file, number, _ := strings.Cut(at, ":")
		content, _ := os.ReadFile(filepath.Join(w.root, file))
		line, _ := strconv.Atoi(number)
		return file + linemap.At(linemap.Split(content), line)
	}
	old := map[string]bool{}
	for _, at := range w.places(w.run("check")) {
		old[text(at)] = true
	}
	return func(open string) bool {
		open, _, _ = strings.Cut(open, "not checked")
		unconfirmed := w.places(causeLine.ReplaceAllString(open, ""))
		for _, check := range []string{"", "check", "lint"} {
			var files []string
			for _, at := range unconfirmed {
				files = append(files, at[:strings.LastIndexByte(at, ':')])
			}
			if check != "" && len(files) > 0 {
				for _, at := range w.places(w.run(check, slices.Compact(files)...)) {
					confirmed[text(at)] = !old[text(at)]
				}
			}
			unconfirmed = slices.DeleteFunc(unconfirmed, func(at string) bool { return confirmed[text(at)] })
		}
		if len(unconfirmed) > 0 {
			w.t.Logf("the project's checks have no new error at %s", unconfirmed)
		}
		return len(unconfirmed) > 0
	}
}

// largeMedia are left out of a replay, since a partial clone may lack them.
const largeMedia lang.List = ".gif .png .jpg .jpeg .webp .mp4 .mov .webm"

func replayHistory(w *world, last int) {
	commits := strings.Fields(testenv.Git(w.t, w.root, "rev-list", "--first-parent", "--reverse", "origin/HEAD"))
	commits = commits[len(commits)-last-1:]
	testenv.Git(w.t, w.root, "checkout", "-qf", "--detach", commits[0])
	w.run("generate")
	download, builds := func() {}, w.projectsBuild()
	if _, err := os.Stat(filepath.Join(w.root, "go.mod")); err == nil {
		download, builds = w.downloadModules, w.moduleBuilds
	}
	download()
	w.event("SessionStart")
	s := w.serve()
	var steps []time.Duration
	var reports, unchecked, broken, phantoms int
	for i, commit := range commits[1:] {
		w.event("UserPromptSubmit")
		changed := strings.FieldsFunc(testenv.Git(w.t, w.root, "diff", "-z", "--name-only", "--no-renames", commits[i], commit), func(r rune) bool { return r == 0 })
		changed = slices.DeleteFunc(changed, func(name string) bool { return largeMedia.Has(path.Ext(name)) })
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
		if strings.Contains(open, "open error") && strings.Contains(open, "generated") { // as the agent is told to
			w.heard(w.Do(fakehost.Bash("generate"), func() error { w.run("generate"); return nil }))
			open = w.hookedTool(s, "run_checks", args{}).text
		}
		switch first, _, _ := strings.Cut(open, "\n"); {
		case strings.Contains(first, "no open") || !strings.Contains(first, "open error"):
			if strings.Contains(open, "not checked") {
				unchecked++
				w.t.Logf("%.8s: %s", commit, open)
			}
		case !builds(open):
			broken++
			w.t.Logf("%.8s does not build: %s", commit, open)
		default:
			phantoms++
			w.t.Errorf("%.8s builds, and yet:\n%s", commit, open)
		}
		if (i+1)%10 == 0 {
			w.t.Logf("%d commits are done", i+1)
		}
	}
	w.t.Logf("%d commits in %d steps, of which %d had new errors. At a commit's end, errors were open %d times where it does not build, and %d times where it does; %d had something not checked",
		last, len(steps), reports, broken, phantoms, unchecked)
	slices.Sort(steps)
	w.t.Logf("the wait after a step: median %v, 90th percentile %v, longest %v", steps[len(steps)/2], steps[len(steps)*9/10], steps[len(steps)-1])
}
