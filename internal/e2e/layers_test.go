package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

// layers lists, from the top, the packages of each layer. A package imports only from lower
// layers, and from its own subpackages. A new package has to be given a place here.
var layers = []struct{ why, packages string }{
	{"programs only wire things together", "cmd/squiggle cmd/squiggle-hook"},
	{"they drive the built programs", "internal/demo internal/eval internal/doctor internal/release"},
	{"it wires the fronts into hosts", "internal/install"},
	{"it describes the fronts to hosts", "internal/manifest"},
	{"fronts translate", "hooks mcpserver internal/daemon internal/playhost"},
	{"the service composes", "internal/service"},
	{"it knows every checker, and no agent", "internal/checkers"},
	{"wording and settings", "internal/report internal/config"},
	{"it knows agents, and runs nothing", "internal/ledger"},
	{"capabilities know no host and no protocol", "internal/edit internal/search internal/read internal/symbol internal/undo internal/sandbox " +
		"internal/guard internal/verify internal/silence internal/loop internal/guide internal/atlas internal/trace internal/patch"},
	{"checkers know no agent", "lint/golang lint/lsp lint/command lint/rules"},
	{"files, and requests about them", "internal/workspace internal/access internal/commit internal/wire"},
	{"foundations", "lint skills internal/lang internal/redact internal/git internal/memory internal/words internal/place internal/blob internal/textfile internal/testenv internal/e2e"},
}

func imports(t *testing.T, field string, patterns ...string) map[string][]string {
	out, err := testenv.Go("../..", append([]string{"list", "-f", `{{.ImportPath}} {{join .` + field + ` " "}}`}, patterns...)...)
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(out) {
		graph[strings.Fields(line)[0]] = strings.Fields(line)[1:]
	}
	return graph
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(l struct{ why, packages string }) bool {
		return slices.ContainsFunc(strings.Fields(l.packages), func(name string) bool {
			return path == "squiggle/"+name || name != "lint" && strings.HasPrefix(path, "squiggle/"+name+"/")
		})
	})
}

func TestImportsRunDownward(t *testing.T) {
	for from, list := range imports(t, "Imports", "./...") {
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
			continue
		}
		for _, to := range list {
			if strings.HasPrefix(to, "squiggle/") && !strings.HasPrefix(to, from+"/") && layerOf(to) <= layerOf(from) {
				t.Errorf("%s imports %s, but %s", from, to, layers[layerOf(from)].why)
			}
			if strings.Contains(to, "mcp-go") && from != "squiggle/mcpserver" {
				t.Errorf("%s imports %s, which is for mcpserver alone", from, to)
			}
		}
	}
}

// A host starts the hook around every tool call, so all that it links is paid for each time.
func TestTheHookLinksLittle(t *testing.T) {
	own := []string{"squiggle/hooks", "squiggle/internal/wire", "squiggle/internal/place", "squiggle/internal/lang"}
	for _, path := range imports(t, "Deps", "./cmd/squiggle-hook")["squiggle/cmd/squiggle-hook"] {
		first, _, _ := strings.Cut(path, "/")
		if strings.Contains(first, ".") || first == "squiggle" && !slices.Contains(own, path) || first == "crypto" || path == "regexp" {
			t.Errorf("the hook links %s", path)
		}
	}
}

func TestTheRegistryOfLanguagesCostsNothingAtStart(t *testing.T) {
	hook := exec.Command(filepath.Join(bin, "squiggle-hook"))
	hook.Env = []string{"GODEBUG=inittrace=1", "SQUIGGLE_HOME=" + t.TempDir()}
	out, _ := hook.CombinedOutput()
	if !strings.Contains(string(out), "init os @") || strings.Contains(string(out), "init squiggle/internal/lang @") {
		t.Errorf("the packages that work at the start are:\n%s", out)
	}
}
