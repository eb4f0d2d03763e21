package outline

import (
	"slices"
	"strings"
	"testing"
)

func TestPythonSurfaceChange(t *testing.T) {
	const module = "from a import b, c\nimport d\nN = 1\nclass K(b):\n    x: int\n    y: int\n    class Meta:\n        z = 2\n" +
		"    def m(self):\n        self.w = 3\n        return 4\ndef f():\n    return 5\nif N:\n    g = 6\n"
	for _, c := range [][3]string{
		{"return 4", "return ''", ""}, {"w = 3", "w = ''", ""}, {"b, c", "b, c, e", ""}, {"import d", "import d\nimport e", ""},
		{"def f", "class L(K): ...\ndef f", ""},
		{"b, c", "b", "c"}, {"from a", "from e", "b c"}, {"N = 1", "N = ''", "N"}, {"g = 6", "g = 7", "g"},
		{"def f", "@d\ndef f", "f"}, {"def f()", "async def f()", "f"},
		{"y: int", "y: int\n    v = 1", ""}, {"y: int", "y: int\n    v: int", "K"}, {"z = 2", "z = 3", "z"}, {"self.w", "self.v", "w"},
		{"m(self)", "n(self)", "K m n"}, {"m(self)", "m(self, a)", "m"}, {"def m", "@abstractmethod\n    def m", "K m"},
		{"y: int", "y: int\n    def __init__(self, a): ...", "K __init__"},
		{"K(b)", "K(c)", "all"}, {"x: int\n    y: int", "y: int\n    x: int", "all"}, {"if N", "if not N", "all"}, {"import d\n", "", "all"},
		{"b, c", "b as e, c", "b"}, {"b, c", "b, e as c", "c"}, {"import d", "import d\nfrom e import N", "N"}, {"N = 1", "N = M = 1", "all"},
		{"b, c", "*", "all"}, {"N = 1", "N = 1\n__all__ = []", "all"}, {"return 5", "global N", "all"}, {"return 5", "(", "all"},
	} {
		names, classes, ok := PythonSurfaceChange([]byte(module), []byte(strings.Replace(module, c[0], c[1], 1)))
		got := strings.Join(slices.Compact(slices.Sorted(slices.Values(append(names, classes...)))), " ")
		if !ok {
			got = "all"
		}
		if got != c[2] {
			t.Errorf("%q to %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
