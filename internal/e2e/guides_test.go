package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// guided gives a small project with guides, from pairs of a name and its triggers. Each is described as "about NAME".
func guided(pairs ...string) map[string]string {
	files := map[string]string{"store/prices.txt": "1\n", "api/routes.txt": "1\n", "README.md": "# shop\n"}
	for i := 0; i < len(pairs); i += 2 {
		files[".squiggle/guides/"+pairs[i]+".md"] = guideText(pairs[i], pairs[i+1])
	}
	return files
}

func guideText(name, triggers string) string {
	return "---\ndescription: about " + name + "\n" + triggers + "\n---\nThe long story.\n"
}

func (w *world) look(path string) heard {
	w.t.Helper()
	return w.begin(fakehost.NewCall("Read", args{"file_path": filepath.Join(w.root, path)}))()
}

func (w *world) prompted(text string) heard {
	w.t.Helper()
	return heard{w.t, w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: text}).Model}
}

// bareEvent sends a payload that playhost has no form for, and gives all that the hook printed.
func (w *world) bareEvent(payload string) heard {
	w.t.Helper()
	cmd := w.Command(w.Hook...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id": %q, "cwd": %q, %s}`, w.Session, w.Cwd, payload))
	out, err := cmd.Output()
	return w.heard(string(out), err)
}

func TestGuidesFireOncePerAgent(t *testing.T) {
	for _, daemon := range []string{"on", "off"} {
		t.Run("daemon "+daemon, func(t *testing.T) {
			w := newWorld(t, guided("money", "paths: store/**", "routes", "paths: api/**", "release", "commands: git tag", "tax", "keywords: VAT"))
			w.setenv("SQUIGGLE_DAEMON=" + daemon)
			w.prompted("a private matter").silent()
			w.look("README.md").silent()
			w.look("store/prices.txt").says("squiggle: guide .squiggle/guides/money.md: about money", "!long story", "!routes")
			w.edit("store/prices.txt", "1", "2").silent()
			w.shell("echo 2 > api/routes.txt").says("about routes")
			w.shell("echo git tag").silent()
			w.shell("cd api && git tag v1").says("about release")
			w.prompted("add vat").says("about tax")
			w.prompted("add vat").silent()
			w.as("a", "sub").shell("cd store; cat prices.txt").says("about money")
			w.as("b", "").in("api").look("store/prices.txt").says(filepath.Join(w.root, ".squiggle/guides/money.md"))

			w.bareEvent(`"hook_event_name": "SessionStart", "source": "resume"`)
			w.look("store/prices.txt").silent()
			w.bareEvent(`"hook_event_name": "SessionStart", "source": "compact"`).says("!about money")
			w.look("store/prices.txt").says("about money")
		})
	}
}

func TestThreeGuidesAtATime(t *testing.T) {
	w := newWorld(t, guided("a", "paths: '**'", "b", "paths: '*.txt'", "c", "paths: store/**", "d", "paths: store/*.txt", "e", "paths: store/prices.txt"))
	// The session's first call is answered both at its end and at the batch's.
	w.look("store/prices.txt").says("about e\nsquiggle: guide .squiggle/guides/d.md: about d\nsquiggle: guide .squiggle/guides/c.md", "!about b", "!about a")
	w.shell("true").silent()
	w.look("store/prices.txt").says("about b", "about a", "!about c")
}

func TestGuidesForErrors(t *testing.T) {
	files := guided("arguments", "errors: not enough arguments in call to *.Lookup", "port", "errors: address already in use")
	maps.Copy(files, shop)
	w := newWorld(t, files)
	w.widen().says("2 new errors", "about arguments")
	w.event("Stop").says("not done yet")

	call := `"tool_name": "Bash", "tool_use_id": "%s", "tool_input": {"command": "make serve"}, `
	w.bareEvent(fmt.Sprintf(call, "good") + `"hook_event_name": "PostToolUse", "tool_response": {"stdout": "address already in use"}`).silent()
	w.event("PostToolBatch").silent()
	w.bareEvent(fmt.Sprintf(call, "bad") + `"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\nbind: address already in use"`).silent()
	w.event("Stop").silent()
	w.event("PostToolBatch").says("about port")
}

func TestAGuideWaitsForRoom(t *testing.T) {
	files := guided("arguments", "errors: undefined")
	files[".squiggle/guides/arguments.md"] = guideText("arguments"+strings.Repeat(" and more", 40), "errors: undefined")
	maps.Copy(files, shop)
	w := newWorld(t, files)
	w.touch().silent()
	var uses string
	for i := range 80 {
		uses += fmt.Sprintf("\nvar _ = missing%d", i)
	}
	if full := w.edit("web/web.go", `("title")`, `("title")`+uses).says("80 new errors", "!about arguments"); len(full.text) > 2000 {
		t.Fatalf("%d bytes", len(full.text))
	}
	w.look("README.md").says("about arguments")
}

func TestGuidesFollowTheirFiles(t *testing.T) {
	w := newWorld(t, with(guided("money", "paths: store/**", "secret", "paths: store/**"), ".gitignore", "own.md\n",
		".claude/settings.json", `{"permissions": {"deny": ["Read(**/secret.md)"]}}`,
		"api/SKILL.md", guideText("the api", ""), ".claude/skills/top/SKILL.md", guideText("top", "")))
	w.look("api/routes.txt").says("guide api/SKILL.md: about the api", "!about top")
	w.edit(".squiggle/guides/money.md", "paths: store/**", "paths: [store/**").says("money.md:3", "skipped", "not closed")
	testenv.Symlink(t, "secret.md", filepath.Join(w.root, ".squiggle/guides/link.md"))
	w.look("store/prices.txt").silent()
	w.squiggle(0, "guides").says("api/SKILL.md", "money.md:3: broken", "!secret")
	w.squiggle(1, "guides", "--check").says("money.md:3: error", "2 guides, 1 broken")

	testenv.Write(t, w.root, map[string]string{".squiggle/guides/own.md": guideText("mine", "paths: [store/**, gone/**]")})
	w.person("rm .squiggle/guides/money.md api/SKILL.md")
	w.as("b", "").look("api/routes.txt").silent()
	w.look("store/prices.txt").says("about mine")
	w.squiggle(0, "guides", "--check").says("own.md:3: warning: gone/** matches no file")
	w.squiggle(0, "guides", "LONG", "own").says("about mine", "paths: store/**, gone/**")
	w.squiggle(1, "guides", "short").says("no guide matches")
	w.in("store").squiggle(0, "guides", "--for", "prices.txt").says("about mine")
	w.squiggle(1, "guides", "--for", "prices.txt")

	w.person("rm .claude/settings.json")
	w.look("store/prices.txt").says("about secret")
}

// manyGuides writes n guides with triggers of all kinds, in one folder. Only the last is about a file that exists.
func manyGuides(t testing.TB, n int) *world {
	pairs := []string{"zzz", "paths: store/**"}
	for i := range n - 1 {
		pairs = append(pairs, fmt.Sprint("g", i), fmt.Sprintf(
			"paths: [services/s%[1]d/**, 'api/**/f%[1]d.txt']\ncommands: make target%[1]d\nkeywords: topic%[1]d\nerrors: 'error E%[1]d: * failed'", i))
	}
	return newWorld(t, guided(pairs...))
}

// awaitGuides fires the last guide, and takes steps that fire nothing until it is told.
func (w *world) awaitGuides() {
	w.t.Helper()
	text := w.look("store/prices.txt").text
	for deadline := time.Now().Add(5 * time.Minute); text == "" && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond) // leaves the loading a processor
		text = w.event("PostToolBatch").text
	}
	heard{w.t, text}.says("about zzz", "!about g")
}

func TestGuidesThatLoadInTheBackgroundAreToldLater(t *testing.T) { manyGuides(t, 2100).awaitGuides() }

func TestTooManyGuidesForNoDaemon(t *testing.T) {
	testenv.Long(t)
	w := manyGuides(t, 10_001)
	w.setenv("SQUIGGLE_DAEMON=off")
	heard{t, w.look("store/prices.txt").text + w.touch().text}.says("no guide fires here: there are 10001", "!about")
	w.touch().silent()
	w.person("rm .squiggle/guides/g0.md")
	w.look("store/prices.txt").says("about zzz")
}

// BenchmarkManyGuides takes a count, as in -benchtime 200x. It times all the hook processes
// of a step, with 10 guides and with 100,000 in turn, and fails if any says a word.
func BenchmarkManyGuides(b *testing.B) {
	few, many := manyGuides(b, 10), manyGuides(b, 100_000)
	few.awaitGuides()
	start := time.Now()
	many.awaitGuides()
	b.Logf("from no daemon to the first of 100,000 guides: %v", time.Since(start))
	edits, output := 1, strings.Repeat(`error E: step 12 of make target failed in api/routes.txt\n`, 200)
	for _, c := range []struct {
		name string
		step func(*world) heard
	}{
		{"read", func(w *world) heard { return w.look("api/routes.txt") }},
		{"edit", func(w *world) heard { edits++; return w.edit("api/routes.txt", "\n", fmt.Sprint(edits, "\n")) }},
		{"guide", func(w *world) heard {
			edits++
			return w.edit(".squiggle/guides/g1.md", "The long", fmt.Sprint(edits, " The long"))
		}},
		{"prompt", func(w *world) heard { return w.prompted(strings.Repeat("a topic for the next step ", 40)) }},
		{"failure", func(w *world) heard {
			edits++ // the same command again would be a loop
			w.bareEvent(fmt.Sprintf(`"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_use_id": "x", "tool_input": {"command": "make target V=%s"}, "error": "%s"`,
				strings.Repeat("x", edits), output)).silent()
			return w.event("PostToolBatch")
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			times := map[*world][]float64{}
			for b.Loop() {
				for _, w := range []*world{few, many} {
					start := time.Now()
					c.step(w).silent()
					times[w] = append(times[w], time.Since(start).Seconds()*1000)
				}
			}
			median := func(w *world) float64 { return slices.Sorted(slices.Values(times[w]))[len(times[w])/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(few), "ms-with-10")
			b.ReportMetric(median(many), "ms-with-100000")
			b.ReportMetric(median(many)/median(few), "ratio")
		})
	}
	many.prompted("now topic77777").says("about g77777")
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", many.daemonPid()))
	_, memory, _ := strings.Cut(string(status), "VmRSS:")
	memory, _, _ = strings.Cut(memory, "\n")
	b.Log("the daemon's memory:", strings.TrimSpace(memory))
}
