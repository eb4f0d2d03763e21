//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"hash/fnv"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

// Each part of what a release stored must open whole. TestRecordStoredState shows what the sessions did.
func TestStoredStateOpensWhole(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*world){
		"status": func(w *world) {
			w.squiggle(0, "status").says("builder", "limit lookups", "the notes name the limit", "docs/new.txt", "api/api.go:5", "tests passed")
		},
		"open squiggles": func(w *world) {
			builder := w.as("builder", "")
			builder.shell("true").silent() // they have been reported
			builder.event("Stop").says("api/api.go:5", "not enough arguments", "!held.json", "!draft.go")
			builder.edit("api/api.go", `"name"`, `"name", 1`).says("1 fixed")
		},
		"texts that had squiggles": func(w *world) {
			builder := w.as("builder", "")
			w.person("mv store/store.go ../away; git checkout -q store/store.go")
			builder.shell("true").says("1 fixed")
			w.person("mv ../away store/store.go")
			builder.shell("true").says("api/api.go:5")
		},
		"a stop that was held": func(w *world) {
			w.as("holder", "").letGo().says("held.json")
		},
		"goal": func(w *world) {
			builder := w.as("builder", "")
			builder.start("resume").says("limit lookups", "store/store.go", "make docs", "api/api.go:5")
			builder.edit("api/api.go", `"name"`, `"name", 1`)
			builder.event("Stop").says("the notes name the limit")
			builder.edit("notes.txt", "three", "limit")
			builder.letGo().says("1 error caught and fixed", "!not met")
		},
		"loops": func(w *world) {
			model, _ := w.as("builder", "").fail("make docs", "no rule")
			model.says("3 times")
		},
		"stash": func(w *world) {
			stasher := w.as("stasher", "")
			stasher.event("UserPromptSubmit")
			stasher.shell("git stash pop -q")
			stasher.event("Stop").says("tests", "1 new failure")
		},
		"claim and baseline": func(w *world) {
			editor, call := w.as("editor", ""), storedCall(w)
			w.person("echo 'var B = agents' >> draft/draft.go")
			editor.send(fakehost.Event{Name: "PostToolUse", Call: call})
			editor.event("Stop").says("undefined: agents", "!users")
			w.squiggle(0, "undo")
			w.hasText("draft/draft.go", storedDraft)
		},
		"undo": func(w *world) {
			w.squiggle(0, "undo")
			w.hasText("store/store.go", storedProject["store/store.go"])
			w.hasText("notes.txt", "three\n")
			w.squiggle(0, "undo")
			w.hasText("notes.txt", "two\n")
			w.hasText("spare.txt", "spare\n")
			w.person("test ! -e docs")
			w.squiggle(0, "undo")
			w.hasText("notes.txt", "one\n")
			w.hasText("draft/draft.go", storedDraft)
		},
		"traces": func(w *world) {
			w.squiggle(0, "trace", "list").says("builder", "editor", "holder", "stasher", "tester")
			w.squiggle(0, "trace", "show", "builder", "--full").
				says("give lookups a limit", "+func Lookup(id string, limit int)", "api/api.go:5", "make docs", "no rule")
		},
		"trust": func(w *world) {
			w.edit("word.txt", "good", "bad")
			w.event("Stop").says("tests", "1 new failure")
		},
		"eval results": func(w *world) {
			w.squiggle(1, "eval", "compare", filepath.Join(w.top, "state/evals/answer")).says("good", "bad", "100% → 0%")
		},
		"install record": func(w *world) {
			w.squiggle(0, "uninstall", "--yes")
			w.hasText("../home/.claude/settings.json", storedSettings)
			w.person("test ! -e ../home/.claude/skills; test ! -e ../home/.gemini")
		},
	} {
		t.Run(name, func(t *testing.T) { test(restoreStored(t, "testdata/stored/0.1.0.txtar")) })
	}
}

var storedTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`)

// restoreStored unpacks an archive as if it had been recorded just now, in a new folder.
func restoreStored(t *testing.T, file string) *world {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	w := storedWorld(t, testenv.Project(t, nil))
	w.person("echo bad > word.txt; " + storedStash + "; rm $(git ls-files)")

	parse := func(text string) time.Time {
		at, err := time.Parse(time.RFC3339, text)
		w.must(err)
		return at
	}
	var last time.Time
	for _, text := range storedTime.FindAllString(string(txtar.Format(archive)), -1) {
		if at := parse(text); at.After(last) {
			last = at
		}
	}
	age := time.Since(last)
	relocate := strings.NewReplacer(storedTop, w.top, storedName(storedTop+"/shop"), storedName(w.root))

	for _, f := range archive.Files {
		name, binary := strings.CutSuffix(relocate.Replace(f.Name), ".base64")
		text := string(f.Data)
		switch {
		case binary:
			data, err := base64.StdEncoding.DecodeString(text)
			w.must(err)
			text = string(data)
		case strings.HasPrefix(name, "state/"): // the hosts' settings stay as they are, since the install record has their sums
			text = storedTime.ReplaceAllStringFunc(relocate.Replace(text), func(at string) string {
				return parse(at).Add(age).Format(time.RFC3339Nano)
			})
		}
		testenv.Write(t, w.top, map[string]string{name: text})
	}
	return w
}

// storedName is the name under which a workspace's state is stored. The rule is part of the format, so it is spelled out here.
func storedName(root string) string {
	sum := fnv.New128a()
	sum.Write([]byte(root))
	return hex.EncodeToString(sum.Sum(nil))
}
