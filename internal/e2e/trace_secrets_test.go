package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
	"squiggle/internal/trace"
	"squiggle/internal/workspace/blob"
)

// ran plays a command to its end, whatever the guard says, and gives the hooks its output.
func (w *world) ran(command string) {
	w.t.Helper()
	call := fakehost.Bash(command)
	w.send(fakehost.Event{Name: "PreToolUse", Call: call})
	call.Response, _ = json.Marshal(w.person(command))
	w.send(fakehost.Event{Name: "PostToolUse", Call: call})
	w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}})
}

// storedWith names the files in a folder that hold a text.
func storedWith(t *testing.T, dir, text string) (names []string) {
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); strings.Contains(string(data), text) {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// All that is private here has "hush" in it, and only some of it looks like a secret.
func TestATraceQuotesNoSecretFile(t *testing.T) {
	testenv.Linux(t, "links and GNU sed")
	files := map[string]string{
		".gitignore": ".env\n", ".env": "REGION=hush-north\nDB_PASSWORD=hush4hush7\n", ".envrc": "export ZONE=hush-east\nexport API_TOKEN=hush5hush8\n",
		".squiggle.toml": "[guard]\nsecret = [\"config/prod.yml\"]\n", "config/prod.yml": "host: hush-db\nport: 1\n",
		".claude/settings.json": `{"permissions": {"deny": ["Read(./plans/**)"]}}`, "plans/next.md": "buy hush\n",
		"app.js": "const region = process.env.REGION;\n",
	}
	w := newWorld(t, files)
	w.person("echo 'spare: hush-dirty' >> config/prod.yml; ln -s .env settings.txt")
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "log in with hush4hush7"})
	for _, command := range []string{
		"cat .env", "cat .en*", "cat settings.txt", "cd plans && cat next.md", "grep -r hus[h] --exclude-dir=.git .", "git diff",
		`f=.en; head "${f}v"`, `cat -n "$(echo .en)v"`, `. "./$(echo .en)v"; echo "it is $DB_PASSWORD"`, "echo NEW=hush-new >> .env",
		"cat > plans/more.md <<E\nhush more\nE", "cp .env copy.txt", "grep -n process.env app.js",
	} {
		w.ran(command)
	}
	w.ran("sed -i s/hush-east/hush-west/ .envrc")
	server := w.serve()
	w.hookedTool(server, "search_code", args{"pattern": "ZONE"})
	w.hookedTool(server, "read_file", args{"file_path": ".envrc"}).says("holds a credential")
	w.hookedTool(server, "edit_file", change(".envrc", "hush-west", "hush-south"))

	shown := w.squiggle(0, "trace", "show", "--full")
	shown.says("!hush", "cat .env", "f [withheld] .env", "echo [withheld] .env", "it is [redacted]", ".envrc (secret)", "1:const region = process.env.REGION;")
	if names := storedWith(t, trace.In(filepath.Join(w.top, "state")).Dir, "hush"); names != nil {
		t.Errorf("%s quotes a secret file", names)
	}
}

func TestAFileIsSecretInStoresOnlyWithACredential(t *testing.T) {
	testenv.Linux(t, "GNU sed")
	const held = "db:5432:shop:ann:hush\n"
	bothWays(t, map[string]string{".envrc": "use flake\n", "a/.pgpass": "db:5432:shop:bob:hushed\n"}, func(t *testing.T, w *world) {
		w.event("UserPromptSubmit")
		w.ran("echo layout go >> .envrc")
		w.ran("printf '" + strings.TrimSpace(held) + "\\n' > .pgpass")
		w.ran("sed -i d .pgpass")
		w.ran("rm a/.pgpass")
		w.ran("git diff")
		w.ran(`printf '\033[1mAPI_TOKEN\033[0m=\033[31m%sh5%sh8\033[0m' hus hus`)
		w.squiggle(0, "trace", "show", "--full").says("!hush", "echo layout go >> .envrc", "+layout go", ".pgpass (secret)", "API_TOKEN=[redacted]")
		_ = w.Command(w.Program, "daemon", "stop").Run()
		if names := storedWith(t, filepath.Join(w.top, "state"), "hush"); names != nil {
			t.Errorf("a credential is in %s", names)
		}
		for dir := range strings.FieldsSeq(w.person(`find "$SQUIGGLE_HOME" -type d -name '*texts'`)) {
			if _, err := (blob.Store{Dir: dir}).Get(blob.Sum([]byte(held))); err == nil {
				t.Errorf("%s has the text with the credential", dir)
			}
		}
	})
}

func TestNoStoreHoldsASecretOfASession(t *testing.T) {
	const secret = "dummy0dummy0dummy0dummy0"
	bothWays(t, shop, func(t *testing.T, w *world) {
		w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "use API_TOKEN=" + secret})
		w.ran(`API_TOKEN="` + secret + `" env | grep API_; echo more >> README.md`)
		for range 3 {
			call := fakehost.Bash("deploy --token " + secret)
			w.send(fakehost.Event{Name: "PreToolUse", Call: call})
			call.Response, _ = json.Marshal("Exit code 1\nerror: refused: Authorization: Bearer " + secret)
			w.send(fakehost.Event{Name: "PostToolBatch", Calls: []fakehost.Call{call}})
		}
		w.squiggle(0, "trace", "show", "--full").says("use API_TOKEN=[redacted]", "deploy --token [redacted]", "Bearer [redacted]")
		_ = w.Command(w.Program, "daemon", "stop").Run()
		if names := storedWith(t, filepath.Join(w.top, "state"), secret); names != nil {
			t.Errorf("the secret is in %s", names)
		}
	})
}

func TestASecretThatWasNamedOnceIsKnownWithoutItsName(t *testing.T) {
	w := newWorld(t, map[string]string{"notes.txt": "a\n"})
	w.send(fakehost.Event{Name: "UserPromptSubmit", Prompt: "my password is hush4hush7."})
	w.ran("echo hush4hush7 | tee -a notes.txt")
	w.squiggle(0, "trace", "show", "--full").says("!hush", "echo [redacted] | tee", "+[redacted]")
}
