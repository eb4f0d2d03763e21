package lsp

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"squiggle/internal/lang"
	"squiggle/internal/testenv"
)

func TestParametersRefuseWhatPythonDoes(t *testing.T) {
	t.Parallel()
	heads := []string{
		"", "a", "a, b=1", "a: dict[str, int], b: int = 1,", "a, /, b", "a, *, b", "*, a=1, b", "*a", "a, *c, b=1", "**c", "a, /, **c",
		"a: f(x=1)", "a=lambda x, y: x", "a=1,  # type: ignore\n",
	}
	calls := []string{"", "1", "1, 2,", "1, 2, 3", "a=1", "1, a=1", "1, b=2", "b=1", "c=1", "f == 1", "(1, 2)", "lambda x, y: 1", "x for x, y in []", "1,  # type: ignore\n"}
	script, got := "f = dict\n", ""
	for _, head := range heads {
		class := fmt.Sprintf("class C:\n  def m(self, %s): ...\n", head)
		p := parametersOf(pythonDeclarations([]byte(class))[1])
		for _, call := range calls {
			arguments, _ := lang.PythonSyntax.Tree(call)
			got += fmt.Sprintln(head, "|", call, "|", p.refuse(arguments))
			script += fmt.Sprintf("%stry: C().m(%s); r = 'false'\nexcept TypeError: r = 'true'\nprint(%q, '|', %q, '|', r)\n", class, call, head, call)
		}
	}
	out, err := exec.Command(testenv.Tool(t, "python3"), "-c", script).CombinedOutput()
	want := strings.Split(strings.ReplaceAll(string(out), "\r", ""), "\n")
	for i, line := range strings.Split(got, "\n") {
		if err != nil || line != want[i] {
			t.Fatalf("got %q, but Python gave %q (%v)", line, want[min(i, len(want)-1)], err)
		}
	}
}
