package checkers

import (
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// agrees reports whether two toolsets are alike in all that a built-in checker reads.
func (t *toolset) agrees(other *toolset, checker string) bool {
	d := builtinTools()[checker]
	// PATH counts only by the programs in it, and the variables of other languages not at all.
	ignored := func(variable string) bool {
		i := slices.IndexFunc(lang.All, func(l *lang.Language) bool { return l.Variables.Has(variable) })
		return variable == "PATH" || i >= 0 && !usesToolchain(d, lang.All[i])
	}
	programs := append([]string{d.Command[0]}, d.Programs...)
	return sameVariables(t.site.Env, other.site.Env, ignored) &&
		samePrograms(t.searched, other.searched, programs) && samePrograms(t.launched, other.launched, programs)
}

// usesToolchain reports whether a tool reads the variables of a language, which are those of its whole family.
func usesToolchain(d *declared.Tool, of *lang.Language) bool {
	return slices.ContainsFunc(lang.All, func(l *lang.Language) bool {
		related := l == of || l.Family == of.Family && l.Family != ""
		return related && (slices.Contains(d.Languages, l.Name) || slices.Contains(d.Toolchains, l.Name))
	})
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
func samePrograms(a, b, names []string) bool {
	// Most PATHs differ only at the front, so the rest is seldom searched.
	frontA, frontB := a, b
	for len(frontA) > 0 && len(frontB) > 0 && frontA[len(frontA)-1] == frontB[len(frontB)-1] {
		frontA, frontB = frontA[:len(frontA)-1], frontB[:len(frontB)-1]
	}
	return !slices.ContainsFunc(names, func(name string) bool {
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
