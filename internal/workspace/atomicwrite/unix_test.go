//go:build linux || darwin

package atomicwrite

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"squiggle/internal/testenv"
)

func TestMetadataSurvives(t *testing.T) {
	root := testenv.Project(t, map[string]string{"run": "1", "linked": "a long text"})
	run := filepath.Join(root, "run")
	must(t, os.Link(filepath.Join(root, "linked"), filepath.Join(root, "twin")))
	must(t, os.Symlink("run", filepath.Join(root, "soft")))
	if os.Geteuid() == 0 {
		must(t, os.Chown(run, 1234, 5678))
	}
	must(t, os.Chmod(run, 0o751|os.ModeSetuid))
	hasAttributes := unix.Setxattr(run, "user.note", []byte("kept"), 0) == nil
	var before, after unix.Stat_t
	must(t, unix.Stat(run, &before))

	script := create(root, "script", "")
	script.Mode = 0o777
	must(t, open(t, t.TempDir()).Apply([]Write{
		replace(root, "run", "1", "2"), script,
		replace(root, "linked", "a long text", "short"), replace(root, "twin", "a long text", "short"),
	}))

	wantTree(t, root, map[string]string{"run": "2", "soft": "2", "linked": "short", "twin": "short", "script": ""})
	must(t, unix.Stat(run, &after))
	if after.Mode != before.Mode || after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("was %+v, is %+v", before, after)
	}
	if _, err := unix.Getxattr(run, "user.note", nil); hasAttributes && err != nil {
		t.Error(err)
	}
	if info, err := os.Stat(script.Path); err != nil || info.Mode() != script.Mode {
		t.Error(info, err)
	}
}

func TestFolderThatTakesNoNewFile(t *testing.T) {
	root := testenv.Project(t, map[string]string{"a": "1"})
	must(t, os.Chmod(root, 0o555))
	t.Cleanup(func() { must(t, os.Chmod(root, 0o755)) })
	must(t, open(t, t.TempDir()).Apply([]Write{replace(root, "a", "1", "22")}))
	wantTree(t, root, map[string]string{"a": "22"})
}

func TestLinksDoNotLeadOut(t *testing.T) {
	root, outside := testenv.Project(t, nil), testenv.Project(t, map[string]string{"f": "1"})
	must(t, os.Symlink(outside, filepath.Join(root, "dir")))
	must(t, os.Symlink(filepath.Join(outside, "f"), filepath.Join(root, "f")))
	for _, write := range []Write{replace(root, "dir/f", "1", "2"), create(root, "dir/g", "2"), replace(root, "f", "1", "2")} {
		wantError(t, open(t, t.TempDir()).Apply([]Write{write}), "cannot write")
	}
	wantTree(t, outside, map[string]string{"f": "1"})
}

func TestUnusableStateFolder(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"not a folder":    {"commit": ""},
		"a newer journal": {"commit/journal": "squiggle-commit 2\n?", "commit/lock": ""},
	} {
		t.Run(name, func(t *testing.T) {
			root, state := testenv.Project(t, map[string]string{"a": "1", "b": "1"}), testenv.Project(t, files)
			before := tree(t, state)
			w, _, err := Open(state)
			if err == nil {
				t.Error("no error")
			}
			wantError(t, w.Apply([]Write{replace(root, "a", "1", "2"), replace(root, "b", "1", "2")}), "journal")
			must(t, w.Apply([]Write{replace(root, "a", "1", "3")}))
			wantTree(t, root, map[string]string{"a": "3", "b": "1"})
			wantTree(t, state, before)
		})
	}
}
