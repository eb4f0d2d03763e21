package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/shell"
	"squiggle/internal/testenv"
)

func twoParts(first, last string) string { return first + "\n2\n3\n4\n5\n6\n7\n8\n" + last + "\n" }

// diverged has two branches that conflict twice in a.txt, merge cleanly in auto.txt, and at topic's second commit conflict in b.txt.
func diverged(t *testing.T) world {
	w := newWorld(t, "plain")
	w.write("a.txt", twoParts("1", "9"), "auto.txt", twoParts("1", "9"), "b.txt", "b\n")
	testenv.Commit(t, w.Root)
	w.git("checkout", "-qb", "topic")
	w.commit("first", "a.txt", twoParts("t", "t"), "auto.txt", twoParts("t", "9"))
	w.commit("second", "b.txt", "t\n")
	w.git("checkout", "-q", "main")
	w.commit("main", "a.txt", twoParts("m", "m"), "auto.txt", twoParts("1", "m"), "b.txt", "m\n")
	return w
}

// conflict runs a git command that must stop at one.
func (w world) conflict(args string) {
	w.Helper()
	out, _ := exec.Command("git", append([]string{"-C", w.Root, "-c", "core.editor=true"}, strings.Fields(args)...)...).CombinedOutput()
	if !strings.Contains(string(out), "CONFLICT") {
		w.Fatalf("git %s: %s", args, out)
	}
}

func TestAbort(t *testing.T) {
	for start, ends := range map[string]string{
		"merge topic": "git merge --abort,git reset --merge", "merge -s resolve topic": "git merge --abort",
		"rebase topic": "git rebase --abort,git rebase --skip", "cherry-pick topic~1": "git cherry-pick --abort,git cherry-pick --skip",
		"revert topic~1": "git revert --abort", "am -3 ../first.patch": "git am --abort,git am --skip",
	} {
		t.Run(start, func(t *testing.T) {
			w := diverged(t)
			w.git("format-patch", "-1", "topic~1", "--output=../first.patch")
			expect := func(decision Decision, says string) {
				t.Helper()
				for command := range strings.SplitSeq(ends, ",") {
					w.expect(example{decision, command, says})
				}
			}
			if strings.Contains(start, "resolve") {
				_ = exec.Command("git", "-C", w.Root, "merge", "-s", "resolve", "topic").Run() // it words its conflicts otherwise
			} else {
				w.conflict(start)
			}
			expect(Silent, "")
			w.write("a.txt", "by hand\n")
			expect(Ask, "1 file: a.txt")
			w.git("add", "a.txt")
			expect(Ask, "1 file: a.txt")
			w.git("checkout", "topic", "--", "a.txt")
			expect(Silent, "")
		})
	}
}

func TestAbortWithOneOfTwoConflictsResolved(t *testing.T) {
	w := diverged(t)
	w.conflict("merge topic")
	text, err := os.ReadFile(filepath.Join(w.Root, "a.txt"))
	_, rest, _ := strings.Cut(string(text), ">>>>>>> topic\n")
	if err != nil || !strings.Contains(rest, "<<<<<<<") {
		t.Fatalf("%v: %s", err, text)
	}
	w.write("a.txt", "by hand\n"+rest)
	w.expect(example{Ask, "git merge --abort", "1 file: a.txt"})
}

// git itself says which aborts take an edit that has nothing to do with the conflict.
func TestAbortAgreesWithGitOnOtherEdits(t *testing.T) {
	for _, name := range []string{"merge", "rebase", "cherry-pick"} {
		w := diverged(t)
		w.conflict(name + " topic")
		w.write("docs/b.txt", "edited\n")
		v := verdict(t.Context(), w.Scope, shell.Read("git "+name+" --abort"))
		w.git(name, "--abort")
		if text, _ := os.ReadFile(filepath.Join(w.Root, "docs/b.txt")); (string(text) == "edited\n") != (v.Decision == Silent) {
			t.Errorf("%s: git left %q, and the guard said %q", name, text, v.Verdict)
		}
	}
}

func TestAbortAfterAnEarlierStop(t *testing.T) {
	for name, start := range map[string]string{"rebase": "rebase main topic", "cherry-pick": "cherry-pick main..topic"} {
		w := diverged(t)
		w.conflict(start)
		w.write("a.txt", "by hand\n")
		w.git("add", "a.txt")
		w.conflict(name + " --continue")
		w.expect(example{Ask, "git " + name + " --abort", `1 commit ("first")`})
		w.expect(example{Silent, "git " + name + " --skip", ""})
		w.expect(example{Silent, "git branch rescue && git " + name + " --abort", ""})
		w.git("branch", "rescue")
		w.expect(example{Silent, "git " + name + " --abort", ""})
	}
}
