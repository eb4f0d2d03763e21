package toolinstall

import (
	"slices"
	"strings"
	"testing"

	"squiggle/internal/config"
)

// Without the compiler's own headers, clangd checks no file that includes the standard library.
func TestClangdComesWithItsHeaders(t *testing.T) {
	servers := config.Builtin().Servers
	i := slices.IndexFunc(servers, func(s config.Server) bool { return s.Command[0] == "clangd" })
	if i < 0 {
		t.Fatal(config.Builtin().Problems)
	}
	step, _ := Plan(&servers[i].Tool) // with no manager installed, it is still the plan for the last
	if names := step.Argv[len(step.Argv)-2:]; !strings.HasPrefix(names[0], "clang-tools=") || !strings.HasPrefix(names[1], "clang-22=") {
		t.Errorf("it runs %q", step.Argv)
	}
}
