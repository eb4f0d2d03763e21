package e2e

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// layers lists, from the top, the packages of each layer, without "internal/". A package imports only from lower layers,
// and from those of its subpackages that are not listed. A new package has to be given a place here.
var layers = []struct{ why, packages string }{
	{"programs only wire things together", "cmd/squiggle cmd/squiggle-hook"},
	{"they drive the built programs", "host/demo host/doctor host/release eval"},
	{"they wire the fronts into hosts, and fetch checkers' programs", "host/install host/toolinstall"},
	{"it describes the fronts to hosts", "host/manifest"},
	{"fronts translate", "hooks mcpserver daemon host/fakehost"},
	{"the service composes", "service"},
	{"it answers the tools' calls, and the test kit stands in for the service", "tools agent/agenttest"},
	{"they act on the ledger's record, and know nothing of each other", "agent/gate agent/observe"},
	{"they keep the ledger up to date", "agent/tracker agent/scheduler"},
	{"a request runs nothing, and the set of checkers knows no agent", "agent/request checkers"},
	{"wording and settings", "agent/report config"},
	{"it knows agents, and runs nothing", "agent/ledger"},
	{"capabilities know no host and no protocol", `agent/guard agent/guide agent/loop agent/silence agent/statefile sandbox trace verify
		tools/edit tools/patch tools/read tools/repomap tools/search tools/symbol tools/undo`},
	{"it shares the rules' notion of test data", "checkers/protobuf"},
	{"checkers know no agent", "checkers/golang checkers/lsp checkers/command checkers/rules"},
	{"it adds fixes to any checker's findings", "advice"},
	{"it reads any tree", "generated"},
	{"they copy a workspace, and describe checkers and build tools", "workspace/scratch checkers/declared checkers/inactive checkers/invocation buildtool"},
	{"files, and requests about them", "workspace access wire"},
	{"they store, and log faults", "workspace/blob background"},
	{"foundations", "lint host shell redact textfile workspace/atomicwrite workspace/git"},
	{"they import none of ours", "skills tomlfile lang lazy linemap message memory priority parallel words fspath testenv e2e"},
}

func imports(t *testing.T, field string, patterns ...string) map[string][]string {
	out, err := testenv.Go("../..", append([]string{"list", "-f", `{{.ImportPath}} {{join .` + field + ` " "}}`}, patterns...)...)
	if err != nil {
		t.Fatal(err)
	}
	module, _ := testenv.Go("../..", "list", "-m")
	out = strings.ReplaceAll(out, module+"/", "squiggle/") // whatever path the owner gives it
	graph := map[string][]string{}
	for line := range strings.Lines(out) {
		graph[strings.Fields(line)[0]] = strings.Fields(line)[1:]
	}
	return graph
}

// layerOf gives the layer of a package, or of the nearest one above it that is listed, and that one's name.
func layerOf(importPath string) (layer int, name string) {
	name = strings.TrimPrefix(strings.TrimPrefix(importPath, "squiggle/"), "internal/")
	for ; name != "."; name = path.Dir(name) {
		for i, l := range layers {
			if slices.Contains(strings.Fields(l.packages), name) {
				return i, name
			}
		}
	}
	return -1, ""
}

func TestImportsRunDownward(t *testing.T) {
	for from, list := range imports(t, "Imports", "./...") {
		layer, name := layerOf(from)
		if layer < 0 {
			t.Errorf("%s is in no layer", from)
			continue
		}
		for _, to := range list {
			if toLayer, toName := layerOf(to); strings.HasPrefix(to, "squiggle/") && toName != name && toLayer <= layer {
				t.Errorf("%s imports %s, but %s", from, to, layers[layer].why)
			}
			if strings.Contains(to, "mcp-go") && from != "squiggle/mcpserver" {
				t.Errorf("%s imports %s, which is for mcpserver alone", from, to)
			}
		}
	}
}

// A host starts the hook around every tool call, so all that it links is paid for each time.
func TestTheHookLinksLittle(t *testing.T) {
	own := []string{"squiggle/hooks", "squiggle/internal/wire", "squiggle/internal/message", "squiggle/internal/fspath", "squiggle/internal/lang", "squiggle/internal/host"}
	for _, path := range imports(t, "Deps", "./cmd/squiggle-hook")["squiggle/cmd/squiggle-hook"] {
		first, _, _ := strings.Cut(path, "/")
		if strings.Contains(first, ".") || first == "squiggle" && !slices.Contains(own, path) || first == "crypto" || path == "regexp" {
			t.Errorf("the hook links %s", path)
		}
	}
}

func TestTheRegistriesCostNothingAtStart(t *testing.T) {
	hook := exec.Command(filepath.Join(bin, "squiggle-hook"))
	hook.Env = []string{"GODEBUG=inittrace=1", "SQUIGGLE_HOME=" + t.TempDir()}
	out, _ := hook.CombinedOutput()
	if !strings.Contains(string(out), "init os @") || strings.Contains(string(out), "/internal/lang @") || strings.Contains(string(out), "/internal/host @") {
		t.Errorf("the packages that work at the start are:\n%s", out)
	}
}
