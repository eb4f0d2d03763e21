//go:build unix

package e2e

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// storedTop is the folder in which the stored state was recorded.
const storedTop = "/tmp/squiggle-example"

// storedProject is the first commit of the stored state's project.
var storedProject = map[string]string{
	".gitignore":     "runs\n",
	".squiggle.toml": "[[verify]]\nname = 'tests'\npaths = ['word.txt']\ncommand = ['sh', '-c', 'echo >> runs; grep -q good word.txt']\n",
	"go.mod":         "module example.com/shop\n\ngo 1.22\n",
	"store/store.go": "package store\n\nfunc Lookup(id string) string { return id }\n",
	"api/api.go":     "package api\n\nimport \"example.com/shop/store\"\n\nvar Name = store.Lookup(\"name\")\n",
	"draft/draft.go": "package draft\n",
	"notes.txt":      "one\n",
	"spare.txt":      "spare\n",
	"word.txt":       "good\n",
}

const (
	storedDraft    = "package draft\n\nvar A = users\n" // the user's uncommitted text, with an error
	storedSettings = "{\n    \"model\": \"mine\"\n}\n"
	storedStash    = "git stash push -q word.txt"
)

// storedWorld commits storedProject at a fixed date, so that git's ids are those that the stored state names.
func storedWorld(t *testing.T, top string) *world {
	testenv.Write(t, top, map[string]string{"home/.config/go/telemetry/mode": "off"})
	testenv.Write(t, filepath.Join(top, "shop"), storedProject)
	w := worldAt(t, top, filepath.Join(top, "shop"))
	w.setenv("GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	w.person("git init -q -b main; git add -A; git commit -qm files")
	return w
}

// storedCall is the edit that is in progress when the recording ends.
func storedCall(w *world) fakehost.Call {
	path := filepath.Join(w.root, "draft/draft.go")
	call := fakehost.NewCall("Edit", fakehost.Replacement{Path: path, Old: "users\n", New: "users\nvar B = agents\n"})
	call.ID = "toolu_unfinished"
	return call
}

// TestRecordStoredState is how the archive in testdata/stored was made. SQUIGGLE_RECORD names the folder of a release's
// programs, and the result is left in storedTop. An archive is never recorded again: a later release gets one beside it.
func TestRecordStoredState(t *testing.T) {
	release := os.Getenv("SQUIGGLE_RECORD")
	if release == "" {
		t.Skip("set SQUIGGLE_RECORD to record a release's state")
	}
	if err := os.Mkdir(storedTop, 0o700); err != nil {
		t.Fatal(err)
	}
	w := storedWorld(t, storedTop)
	w.must(os.CopyFS(filepath.Join(w.top, "bin"), os.DirFS(release)))
	w.Program, w.Hook = filepath.Join(w.top, "bin/squiggle"), []string{filepath.Join(w.top, "bin/squiggle-hook")}
	testenv.Write(t, w.top, map[string]string{"home/.claude/settings.json": storedSettings, "shop/draft/draft.go": storedDraft})
	w.squiggle(0, "install", "--host", "claude,gemini", "--only", "hooks", "--yes")
	w.squiggle(0, "trust", "--yes")

	suite := shellArms("repeats = 6", "good", "echo yes > answer", "bad", "true")
	testenv.Write(t, filepath.Join(w.top, "suite"), with(answerTask, "suite.toml", suite))
	w.squiggle(0, "eval", "run", "../suite/suite.toml", "--out", filepath.Join(w.top, "state/evals/answer"))

	tester := w.as("tester", "")
	tester.edit("word.txt", "good", "good enough")
	tester.letGo().allWell()

	stasher := w.as("stasher", "")
	w.person("git checkout -q word.txt")
	stasher.edit("word.txt", "good", "bad")
	stasher.shell(storedStash)
	stasher.letGo().allWell()

	holder := w.as("holder", "")
	holder.shell("echo '{' > held.json").says("held.json")
	holder.event("Stop").says("held.json")

	builder := w.as("builder", "")
	builder.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "give lookups a limit"})
	builder.hookedTool(w.serve(), "set_goal", args{"goal": "limit lookups", "criteria": []args{
		{"text": "the notes name the limit", "command": "grep -q limit notes.txt"},
	}})
	builder.edit("notes.txt", "one", "two")
	builder.shell("mkdir docs; echo new > docs/new.txt; echo three > notes.txt; rm spare.txt")
	builder.edit("store/store.go", "id string", "id string, limit int").says("api/api.go:5")
	builder.fail("make docs", "no rule")
	builder.fail("make docs", "no rule")

	w.as("editor", "").send(fakehost.Event{Name: "PreToolUse", Call: storedCall(w)})
	w.squiggle(0, "daemon", "stop")
	w.must(os.WriteFile(filepath.Join(w.top, "stored.txtar"), txtar.Format(w.archive("state", "home", "shop")), 0o600))
}

// archive holds the files of some folders under the world's top. Those that are not text are in base64.
func (w *world) archive(folders ...string) *txtar.Archive {
	archive := &txtar.Archive{Comment: []byte("Written by TestRecordStoredState with a release's programs. Do not edit.\n")}
	for _, folder := range folders {
		w.must(fs.WalkDir(os.DirFS(w.top), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.Name() == ".git":
				return fs.SkipDir
			case entry.IsDir():
				return nil
			}
			data, err := os.ReadFile(filepath.Join(w.top, name))
			if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
				name, data = name+".base64", base64.StdEncoding.AppendEncode(nil, data)
			}
			archive.Files = append(archive.Files, txtar.File{Name: name, Data: data})
			return err
		}))
	}
	return archive
}
