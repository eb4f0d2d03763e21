package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"squiggle/internal/testenv"
	"squiggle/internal/wire"
)

// noGo is Claude Code on a machine without Go.
var noGo = func() realHost {
	h := realHosts[0]
	h.noGo = true
	return h
}()

var (
	settingsProject = map[string]string{"a.json": "[1]\n"}
	breaksJSON      = hostStep{noGo.shell("command -v go || echo '[1' >a.json"), []string{"1 new error", "a.json:"}}
	fixesJSON       = hostStep{noGo.shell("echo '[2]' >a.json"), []string{"1 fixed"}}
)

func TestNpmPackagesWithoutGo(t *testing.T) {
	w := newWorld(t, settingsProject)
	const settings = "{ \"model\":\"mine\" }\r\n"
	testenv.Write(t, w.home(), map[string]string{".claude/settings.json": settings})
	path := filepath.Join(w.top, "npm prefix/bin")
	w.must(os.MkdirAll(path, 0o700))
	testenv.Symlink(t, testenv.Tool(t, "node"), filepath.Join(path, "node"))
	run := func(line string) heard {
		t.Helper()
		job := noGo.job(w, path, "sh", "-ec", line, testenv.Tool(t, "npm"), filepath.Join(w.made(archive), "../npm"))
		job.Env = append(job.Env, "npm_config_prefix="+filepath.Dir(path), "npm_config_offline=true", "npm_config_update_notifier=false")
		return heard{t, w.runJob(job).Output}
	}
	run(`"$0" install -g --ignore-scripts "$1"/*.tgz; squiggle install --yes; cat ~/.claude/settings.json; ls "$npm_config_prefix"/lib/*/*`).
		says("installed", "-x64/bin/squiggle-hook", "THIRD_PARTY_NOTICES.txt")
	// The same packages under a later version.
	run(`for file in "$1"/*.tgz; do
			rm -rf ~/package; tar -xzf "$file" -C ~; sed -i 's/"version": "[^"]*"/"version": "99.0.0"/' ~/package/package.json
			tar -cf ~/"${file##*/}".tar -C ~ package
		done
		"$0" install -g ~/*.tar; cat "$npm_config_prefix"/lib/*/*-x64/package.json`).says("99.0.0")
	noGo.session(w, path, breaksJSON, fixesJSON)
	run("squiggle uninstall --yes")
	w.hasText("../home/.claude/settings.json", settings)
}

func TestInstallScript(t *testing.T) {
	w := newWorld(t, settingsProject)
	dist := filepath.Dir(w.made(archive))
	w.person(`mkdir ~/bad; cp '` + dist + `'/*.* ~/bad; sed 's/^./x/' '` + dist + `/SHA256SUMS' >~/bad/SHA256SUMS`)
	heard{t, w.person("! sh ~/bad/install.sh 2>&1; ls -A ~/.local/bin")}.says("does not match its checksum", "!squiggle-hook", "!.squiggle.")
	heard{t, w.runJob(noGo.job(w, nowhere, "sh", filepath.Join(dist, "install.sh"), "--yes")).Output}.says("add that folder to PATH", "installed")
	program := w.home(".local/bin/squiggle")
	other := filepath.Join(w.top, "other")
	w.program(filepath.Join(other, "squiggle"), "echo another program of that name")
	noGo.session(w, other, breaksJSON, fixesJSON,
		hostStep{noGo.shell("squiggle version"), []string{"squiggle " + wire.Version}},
		hostStep{noGo.shell("squiggle trust --yes"), []string{"`" + program + " trust", "!is trusted"}})
}

// The owner's choices are made in a copy, whose plugin then downloads the release from a server on loopback.
func TestAPublishedPluginNeedsNoGo(t *testing.T) {
	w := newWorld(t, settingsProject)
	const address = "http://" + gitAddress + "/squiggle"
	clone := filepath.Join(w.top, "public/squiggle")
	w.must(script("../..", `go build -o "$2/../../release" ./internal/host/release; git clone -q "$1" "$2"; cd "$2"; echo text >LICENSE
		printf '%s\n' "address = '$3'" "module = 'example.com/o/squiggle'" "package = '@o/squiggle'" "license = 'MIT'" >publish.toml
		../../release -apply; go list -deps -test ./... >/dev/null; go build -o /dev/null example.com/o/squiggle/cmd/squiggle-hook
		test -z "$(gofmt -l cmd hooks)"; chmod -x hooks/launch install.sh; git add -A; git commit -qm public
		mkdir -p releases/download; ln -s "$4" releases/download/v$5`,
		w.made(repository), clone, address, filepath.Dir(w.made(archive)), wire.Version))
	w.read("../public/squiggle/README.md").says(address+"/releases/latest/download/install.sh | sh", "npm install -g @o/squiggle")
	w.read("../public/squiggle/.claude-plugin/plugin.json").says(`"license": "MIT"`)

	h := noGo
	h.serving = filepath.Dir(clone)
	_, _, plugin := h.snippets(w)
	w.runJob(h.job(w, nowhere, "sh", "-ec", "SOURCE="+address+"/.git\n"+plugin))
	h.session(w, nowhere, breaksJSON, fixesJSON, hostStep{h.shell("squiggle version"), []string{"squiggle " + wire.Version}})
	for _, c := range [][2]string{{"undo", "a.json"}, {"status", "no agent"}, {"report", ".html"}, {"doctor", "the hooks in the plugin were sent"}} {
		seen := w.runJob(h.job(w, nowhere, "claude", "-p", "/squiggle:"+c[0])).Seen[""]
		heard{t, strings.Join(seen, "")}.says(c[1])
	}
	w.hasText("a.json", "[1\n")
}

func TestSARIFIsValid(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(testenv.Installed(t, "sarif/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"))
	w := newWorld(t, shop)
	w.must(err)
	for status, change := range []string{"true", rename + "; echo '[' >'é #1.json'; echo x >a.unknown"} {
		w.person(change)
		text := w.squiggle(status, "check", "--format", "sarif").says(`"$schema"`).text
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		w.must(err)
		w.must(schema.Validate(log))
	}
}

func TestTheReadmesPictureIsOfTheDemo(t *testing.T) {
	w := newPlainWorld(t, nil)
	picture, err := os.ReadFile("../../docs/squiggle.svg")
	w.must(err)
	demo := w.squiggle(0, "demo")
	for _, line := range regexp.MustCompile(`>(.*)</text>`).FindAllSubmatch(picture, -1) {
		demo.says(string(line[1]))
	}
	heard{t, string(picture)}.says("3 new errors in 3 files</text>")
}
