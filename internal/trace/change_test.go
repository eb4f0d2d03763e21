package trace

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"squiggle/internal/redact"
	"squiggle/internal/testenv"
	"squiggle/internal/workspace"
)

func changeOf(before, after string) *Change {
	c := &Change{Path: "f"}
	c.describe(workspace.Change{Before: workspace.NewFile("f", []byte(before)), After: workspace.NewFile("f", []byte(after))}, redact.Text)
	return c
}

// texts are made of lines that look like a diff's own.
var texts = rapid.Custom(func(t *rapid.T) string {
	lines := []string{"a\n", "b\n", "c\r\n", "\n", "é\n", "+x\n", "-y\n", "@@ -1,1 +1,1 @@\n", "\\ No newline at end of file\n", "}\n", " ", "z", "\r"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 30).Draw(t, "lines"), "")
})

func TestAChangeAppliesExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		c := changeOf(before, after)
		if got, err := patch(before, c.Diff); err != nil || got != after || c.Redacted {
			t.Fatalf("got %q, %v from\n%s", got, err, c.Diff)
		}
	})
}

func TestGitAppliesOurDiffsToo(t *testing.T) {
	git, dir := testenv.Tool(t, "git"), t.TempDir()
	for seed := range 20 {
		before, after := texts.Example(seed), texts.Example(seed+100)+"more"
		testenv.Write(t, dir, map[string]string{"f": before})
		cmd := exec.Command(git, "apply", "--whitespace=nowarn")
		cmd.Dir, cmd.Env, cmd.Stdin = dir, testenv.GitEnv, strings.NewReader("--- a/f\n+++ b/f\n"+changeOf(before, after).Diff)
		out, err := cmd.CombinedOutput()
		if got, _ := os.ReadFile(filepath.Join(dir, "f")); err != nil || string(got) != after {
			t.Errorf("from %q to %q, git got %q: %s", before, after, got, out)
		}
	}
}

func TestASecretNearAChangeIsNotStoredAndDoesNotSpoilIt(t *testing.T) {
	const secret = "password = \"swordfish\"\n"
	near := changeOf(secret+"a\n", secret+"b\n")
	if got, _ := patch(secret+"a\n", near.Diff); got != secret+"b\n" || near.Redacted || strings.Contains(near.Diff, "swordfish") {
		t.Errorf("%+v gives %q", near, got)
	}
	for _, before := range []string{"a\n", "password = \"marlinspike\"\n"} {
		if c := changeOf(before, secret); !c.Redacted || strings.Contains(c.Diff, "swordfish") {
			t.Errorf("writing a secret gives %+v", c)
		}
	}
}

func TestWhatHasNoDiffSaysWhy(t *testing.T) {
	for after, want := range map[string]Omission{"\x00": Binary, "caf\xe9": Binary, strings.Repeat("x\n", maxDiff): TooLarge, strings.Repeat("x", maxFile+1): TooLarge} {
		c := changeOf("", after)
		if err := c.Apply(t.TempDir()); c.Omitted != want || c.Diff != "" || !errors.Is(err, ErrNotReplayable) {
			t.Errorf("%.9q is omitted as %q, and applies with %v", after, c.Omitted, err)
		}
	}
}

func TestAChangeToOtherTextIsRefused(t *testing.T) {
	dir := testenv.Project(t, map[string]string{"f": "other\n"})
	for _, diff := range []string{changeOf("a\n", "b\n").Diff, "@@ -9,1 +9,1 @@\n+x\n", "@@ nonsense\n", "@@ --5,0 +1,1 @@\n+x\n"} {
		err := (&Change{Path: "f", Diff: diff}).Apply(dir)
		if got, _ := os.ReadFile(filepath.Join(dir, "f")); !errors.Is(err, errMismatch) || string(got) != "other\n" {
			t.Errorf("%q gives %v, and leaves %q", diff, err, got)
		}
	}
}

func TestAChangeStaysInItsCopy(t *testing.T) {
	top := testenv.Project(t, map[string]string{"copy/.git/config": ""})
	testenv.Symlink(t, ".git", filepath.Join(top, "copy", "link"))
	for _, path := range []string{"../f", filepath.Join(top, "f"), ".git/f", ".GIT/f", "a/../.git/f", "link/f", ""} {
		if err := (&Change{Path: path, Created: true, Diff: "@@ -0,0 +1,1 @@\n+x\n"}).Apply(filepath.Join(top, "copy")); err == nil {
			t.Errorf("%q was written", path)
		}
	}
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
