package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/lang"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

// slips find what a seeded edit damages: an import of one name, which it deletes, and a name that is used, in which it swaps two letters.
var slips = map[string]*regexp.Regexp{
	"import": regexp.MustCompile(`(?m)^(?:\t"[\w./-]+"|import (?:type )?(?:\w+|\{ \w+ \}) from .*|import \w+|from [\w.]+ import \w+|use [\w:]+;)\n`),
	"name":   regexp.MustCompile(`(?m)^[\t ]+[^/#*"'\n]*?[ .(!]([A-Za-z_]\w{4,})\(`),
}

// TestFixesStudy damages a real project, applies the fix that `squiggle check` offers, and has the project's compiler judge the result.
// SQUIGGLE_PROJECT is a clean checkout, SQUIGGLE_SOURCES a git pathspec, and SQUIGGLE_COMPILE a command that passes there.
func TestFixesStudy(t *testing.T) {
	testenv.Long(t)
	root, compile := os.Getenv("SQUIGGLE_PROJECT"), os.Getenv("SQUIGGLE_COMPILE")
	if root == "" || compile == "" {
		t.Skip("set SQUIGGLE_PROJECT, SQUIGGLE_SOURCES and SQUIGGLE_COMPILE")
	}
	state := t.TempDir()
	run := func(argv ...string) ([]byte, error) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = root, append(os.Environ(), "SQUIGGLE_HOME="+state)
		return cmd.Output()
	}
	if out, err := run("sh", "-c", compile); err != nil {
		t.Fatalf("%s: %v\n%s", compile, err, out)
	}
	listed, _ := run("git", "ls-files", "--", os.Getenv("SQUIGGLE_SOURCES"))
	files := slices.DeleteFunc(strings.Fields(string(listed)), lang.IsForeign)
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []string{"import", "name"} {
		broken, offered, right := 0, 0, 0
		for tries := 0; broken < 20 && tries < 400; tries++ {
			name := files[random.IntN(len(files))]
			file := filepath.Join(root, name)
			sound, _ := os.ReadFile(file)
			places := slips[kind].FindAllSubmatchIndex(sound, -1)
			if len(places) == 0 {
				continue
			}
			at := places[random.IntN(len(places))]
			damaged := slices.Concat(sound[:at[0]], sound[at[1]:])
			if kind == "name" {
				i := at[2] + 1 + random.IntN(at[3]-at[2]-2)
				damaged = slices.Concat(sound[:i], []byte{sound[i+1], sound[i]}, sound[i+2:])
			}
			testenv.Write(t, root, map[string]string{name: string(damaged)})
			out, _ := run(filepath.Join(bin, "squiggle"), "check", "--format", "json")
			var result struct{ Findings []lint.Diagnostic }
			if json.Unmarshal(out, &result) == nil && len(result.Findings) > 0 {
				broken++
			}
			if i := slices.IndexFunc(result.Findings, func(d lint.Diagnostic) bool { return d.Path == name && d.Fix.New != "" }); i >= 0 {
				fixed, _ := result.Findings[i].Fix.Apply(damaged)
				testenv.Write(t, root, map[string]string{name: string(fixed)})
				var err error
				if !slices.Equal(fixed, sound) {
					out, err = run("sh", "-c", compile)
				}
				if offered++; err == nil {
					right++
				} else {
					t.Errorf("%+v does not compile:\n%.500s", result.Findings[i], out)
				}
			} else if len(result.Findings) > 0 {
				t.Logf("no fix for %s: %.150s", name, result.Findings[0].Message)
			}
			testenv.Write(t, root, map[string]string{name: string(sound)})
		}
		t.Logf("%s: %d edits with errors, %d got a fix, %d of those compiled", kind, broken, offered, right)
	}
}
