package checkers

import (
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// inputs are what some built-in checkers read of an environment, besides the system's variables.
type inputs struct {
	checkers lang.List
	// families are the languages whose variables matter.
	families []lang.Family
	// programs are sought on PATH, by the checkers or by what they run.
	programs lang.List
}

const cCompilers = " cc c++ gcc g++ clang clang++ pkg-config"

// builtinInputs decides which callers share a checker. One that is not listed is shared only where environments are the same.
var builtinInputs = []inputs{
	{"go", []lang.Family{lang.Go, lang.C}, "go" + cCompilers},
	{"staticcheck golangci-lint", []lang.Family{lang.Go, lang.C}, "go staticcheck golangci-lint" + cCompilers},
	{"python", []lang.Family{lang.Python}, "python python3 node pyright-langserver ty mypy"},
	{"ruff mypy", []lang.Family{lang.Python}, "python python3 ruff mypy"},
	{"typescript tsconfig", []lang.Family{lang.Script}, "node tsc typescript-language-server"},
	{"eslint biome oxlint", []lang.Family{lang.Script}, "node eslint biome oxlint"},
	{"cargo", []lang.Family{lang.Rust, lang.C}, "cargo cargo-clippy rustc" + cCompilers},
	{"c", []lang.Family{lang.C}, "clangd" + cCompilers},
	{"shellcheck", nil, "shellcheck"},
}

// agrees reports whether two toolsets are alike in all that a built-in checker reads.
func (t *toolset) agrees(other *toolset, checker string) bool {
	i := slices.IndexFunc(builtinInputs, func(in inputs) bool { return in.checkers.Has(checker) })
	if i < 0 {
		return false
	}
	in := builtinInputs[i]
	return sameVariables(t.site.Env, other.site.Env, in.ignores) &&
		samePrograms(t.searched, other.searched, in.programs) && samePrograms(t.launched, other.launched, in.programs)
}

// ignores holds for the variables of other languages, and for PATH, which counts only by the programs in it.
func (in inputs) ignores(variable string) bool {
	i := slices.IndexFunc(lang.All, func(l *lang.Language) bool { return l.Variables.Has(variable) })
	return variable == "PATH" || i >= 0 && !slices.Contains(in.families, lang.All[i].Family)
}

// incidental variables differ between two terminals without changing any result.
const incidental lang.List = "TMPDIR TMP TEMP LANG LC_ALL"

// sameVariables reports whether two environments differ only in what is incidental or ignored. ignored may be nil.
func sameVariables(a, b []string, ignored func(variable string) bool) bool {
	lacks := func(env []string) func(string) bool {
		return func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return !slices.Contains(env, entry) && !incidental.Has(name) && (ignored == nil || !ignored(name))
		}
	}
	return !slices.ContainsFunc(a, lacks(b)) && !slices.ContainsFunc(b, lacks(a))
}

// samePrograms reports whether each name leads to the same program, or to none, in two lists of folders.
func samePrograms(a, b []string, names lang.List) bool {
	// Most PATHs differ only at the front, so the rest is seldom searched.
	frontA, frontB := a, b
	for len(frontA) > 0 && len(frontB) > 0 && frontA[len(frontA)-1] == frontB[len(frontB)-1] {
		frontA, frontB = frontA[:len(frontA)-1], frontB[:len(frontB)-1]
	}
	return !slices.ContainsFunc(names.Words(), func(name string) bool {
		return resolve(frontA, name) != resolve(frontB, name) && resolve(a, name) != resolve(b, name)
	})
}

// resolve gives the first program of a name, or "". It follows links to its folder, which version managers make
// for each terminal, but not one that is the program: that is how Python's environments differ.
func resolve(dirs []string, name string) string {
	for program := range lint.Programs(dirs, name) {
		return filepath.Join(fspath.Real(filepath.Dir(program)), name)
	}
	return ""
}

func pathOf(env []string) []string { return filepath.SplitList(lint.Site{Env: env}.Getenv("PATH")) }
