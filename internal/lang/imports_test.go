package lang

import (
	"slices"
	"testing"
)

func TestImports(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       []Import
	}{
		{"a.py", "import a.b as c, d", []Import{{"a.b", "", "c", 7}, {"d", "", "", 17}}},
		{"a.py", "from .m import (x as y, # why\n z)", []Import{{".m", "x", "y", 5}, {".m", "z", "", 5}}},
		{"a.py", "f(\n'import a'\nfrom . import *", []Import{{".", "*", "", 19}}},
		{"a.ts", "// import 'x'\nimport { a } from 'y'", []Import{{Path: "y", Offset: 32}}},
		{"a.rs", "use a::{b, c::*};", []Import{{Path: "a::b", Offset: 8}, {Path: "a::c", Offset: 11}}},
		{"a.rb", "import 'x'", nil},
	} {
		if got := Of(c.file).Imports(c.text); !slices.Equal(got, c.want) {
			t.Errorf("%q gives %+v", c.text, got)
		}
	}
}
