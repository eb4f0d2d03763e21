package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/lang"
)

// An example is a rule and a test command that suit a kind of project.
type example struct{ glob, pattern, fix, test string }

// examples are by the name of a language. That of "" suits any other.
var examples = map[string]example{
	"":           {"src/**", `\bDEBUG\b`, "use the logger", "make test"},
	"Go":         {"internal/**/*.go", `fmt\.Print`, "call slog.Debug", "go test ./..."},
	"TypeScript": {"src/**/*.{ts,tsx}", `console\.log\(`, "use the logger", "npm test"},
	"JavaScript": {"src/**/*.{js,jsx}", `console\.log\(`, "use the logger", "npm test"},
	"Python":     {"**/*.py", `\bprint\(`, "call logging.debug", "pytest"},
	"Rust":       {"src/**/*.rs", `\bdbg!\(`, "call log::debug!", "cargo test"},
	"C":          {"src/**/*.{c,cc,cpp}", `\bprintf\(`, "use the logger", "make test"},
}

// detect names the checked languages whose manifests are at the root, or up to two folders down.
func detect(root string) (found []string) {
	names := map[string]bool{}
	collectNames(root, 2, names)
	for _, l := range lang.All {
		if l.Checked && slices.ContainsFunc(l.Manifests.Words(), func(name string) bool { return names[name] }) {
			found = append(found, l.Name)
		}
	}
	return found
}

func collectNames(dir string, depth int, names map[string]bool) {
	entries, _ := os.ReadDir(dir) // what cannot be read shows no language
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() {
			names[name] = true
		} else if depth > 0 && name[0] != '.' && !lang.IsForeign(name) && !slices.Contains(lang.Generated(), name) {
			collectNames(filepath.Join(dir, name), depth-1, names)
		}
	}
}

const starter = `# Settings for squiggle. Nothing here is needed%s.
version = %d

# Checkers to turn off. Waits for ` + "`squiggle trust`" + `.
# disable = ["shellcheck"]

# A convention, reported like any other error in the code that an agent adds.
# [[rule]]
# id = "no-debug-output"
# paths = [%q]
# pattern = '%s'  # or forbid_import = "glob"
# message = "debug output does not belong here"
# help = %q

# A script that prints path:line: message. Waits for ` + "`squiggle trust`" + `.
# [[checker]]
# name = "schema"
# paths = ["**/*.sql"]
# command = ["scripts/lint-sql", "{files}"]

# What must pass before an agent is done. Waits for ` + "`squiggle trust`" + `.
# [[verify]]
# name = "tests"
# command = [%s]

# Paths that an agent never writes, and never reads.
# [guard]
# protect = ["migrations/**"]
# secret = ["config/prod.yml"]
`

// Init writes a project's first file, which changes nothing until its examples are
// uncommented, and names the languages that it found. If there is a file, the error is fs.ErrExist.
func Init(root string) (names []string, err error) {
	names = detect(root)
	example, checked := examples[""], ""
	if len(names) > 0 {
		example, checked = cmp.Or(examples[names[0]], example), " to check "+strings.Join(names, ", ")
	}
	f, err := os.OpenFile(filepath.Join(root, FileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(f, starter, checked, formatVersion, example.glob, example.pattern, example.fix,
		strings.Join(quoteAll(strings.Fields(example.test)), ", "))
	return names, errors.Join(err, f.Close())
}
