package silence

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"squiggle/internal/testenv"
)

// TestHistory takes each recent commit of the repositories in SQUIGGLE_REPOSITORIES as a step, and
// logs the notices for a reader to judge. Users seldom silence anything, so most commits must give none.
func TestHistory(t *testing.T) {
	testenv.Long(t)
	repositories := filepath.SplitList(os.Getenv("SQUIGGLE_REPOSITORIES"))
	if len(repositories) == 0 {
		t.Skip("set SQUIGGLE_REPOSITORIES to a list of git folders")
	}
	for _, dir := range repositories {
		blob := blobs(t, dir)
		commits := strings.Split(testenv.Git(t, dir, "log", "-500", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%x00%h %s"), "\x00")[1:]
		noticed, took := 0, time.Duration(0)
		for _, commit := range commits {
			title, lines, _ := strings.Cut(commit, "\n")
			var changes []Change
			for line := range strings.Lines(lines) {
				if meta, path, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok && Concerns(path) {
					ids := strings.Fields(meta)
					changes = append(changes, Change{Path: path, Before: blob(ids[2]), After: blob(ids[3])})
				}
			}
			start := time.Now()
			notices := Find(changes)
			if took += time.Since(start); len(notices) > 0 {
				noticed++
				t.Logf("%s%s\n%s", title[:8], title[40:], told(notices))
			}
		}
		t.Logf("%s: %d of %d commits gave a notice, in %s a commit", dir, noticed, len(commits), took/time.Duration(len(commits)))
		if noticed*10 > len(commits) {
			t.Error("that is more than one in ten")
		}
	}
}

// blobs gives a reader of a repository's objects, which answers nil for one that is absent.
func blobs(t *testing.T, dir string) func(id string) []byte {
	cmd := exec.CommandContext(t.Context(), "git", "-C", dir, "cat-file", "--batch=%(objectsize)")
	in, _ := cmd.StdinPipe()
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	out := bufio.NewReader(pipe)
	return func(id string) []byte {
		fmt.Fprintln(in, id)
		line, _ := out.ReadString('\n')
		var size int
		if _, err := fmt.Sscanf(line, "%d\n", &size); err != nil {
			return nil
		}
		text := make([]byte, size+1)
		if _, err := io.ReadFull(out, text); err != nil {
			t.Fatal(err)
		}
		return text[:size]
	}
}
