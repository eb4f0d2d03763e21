package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A language is how to recognize a kind of project, and a rule that would suit it.
type language struct {
	name                     string
	markers                  []string
	glob, pattern, fix, test string
}

var languages = []language{
	{"Go", []string{"go.mod", "go.work"}, "internal/**/*.go", `fmt\.Print`, "call slog.Debug", "go test ./..."},
	{"TypeScript", []string{"tsconfig.json"}, "src/**/*.{ts,tsx}", `console\.log\(`, "use the logger", "npm test"},
	{"JavaScript", []string{"package.json", "jsconfig.json"}, "src/**/*.{js,jsx}", `console\.log\(`, "use the logger", "npm test"},
	{"Python", []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"}, "**/*.py", `\bprint\(`, "call logging.debug", "pytest"},
	{"Rust", []string{"Cargo.toml"}, "src/**/*.rs", `\bdbg!\(`, "call log::debug!", "cargo test"},
	{"C or C++", []string{"compile_commands.json", "CMakeLists.txt", "meson.build"}, "src/**/*.{c,cc,cpp}", `\bprintf\(`, "use the logger", "make test"},
}

// detect finds the languages whose project files are at the root, or up to two folders down.
func detect(root string) (found []language) {
	names := map[string]bool{}
	collectNames(root, 2, names)
	for _, l := range languages {
		if slices.ContainsFunc(l.markers, func(marker string) bool { return names[marker] }) {
			found = append(found, l)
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
		} else if depth > 0 && name[0] != '.' && !slices.Contains([]string{"node_modules", "vendor", "testdata", "target", "venv"}, name) {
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
	found := detect(root)
	for _, l := range found {
		names = append(names, l.name)
	}
	example, checked := language{glob: "src/**", pattern: `\bDEBUG\b`, fix: "use the logger", test: "make test"}, ""
	if len(found) > 0 {
		example, checked = found[0], " to check "+strings.Join(names, ", ")
	}
	f, err := os.OpenFile(filepath.Join(root, FileName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(f, starter, checked, formatVersion, example.glob, example.pattern, example.fix, strings.Join(quoteAll(strings.Fields(example.test)), ", "))
	return names, errors.Join(err, f.Close())
}
