package config

import (
	"encoding/json"
	"fmt"
)

const starter = `# Settings for squiggle. Nothing here is needed.
version = %d

# Checkers to turn off. Waits for ` + "`squiggle trust`" + `.
# disable = ["shellcheck"]

# A convention, reported like any other error in the code that an agent adds.
# [[rule]]
# id = "no-debug-output"
# paths = ["src/**"]
# pattern = '\bDEBUG\b'  # or forbid_import = "glob"
# message = "debug output does not belong here"
# help = "use the logger"

# A script that prints path:line: message. Waits for ` + "`squiggle trust`" + `.
# [[checker]]
# name = "schema"
# paths = ["**/*.sql"]
# command = ["scripts/lint-sql", "{files}"]

# What must pass before an agent is done. Waits for ` + "`squiggle trust`" + `.
# [[verify]]
# name = "tests"
# command = ["make", "test"]

# Paths that an agent never writes, and never reads.
# [guard]
# protect = [%s]
# secret = ["config/prod.yml"]
`

// A Suggestion is some globs that a project may want to protect, and why.
type Suggestion struct {
	Why   string
	Globs []string
}

func protectList(suggestions []Suggestion) string {
	if len(suggestions) == 0 {
		return `"migrations/**"`
	}
	list := "\n"
	for _, s := range suggestions {
		list += "#   # " + s.Why + "\n"
		for _, glob := range s.Globs {
			quoted, _ := json.Marshal(glob) // which is a TOML string too
			list += "#   " + string(quoted) + ",\n"
		}
	}
	return list + "# "
}

// Starter gives a project's first file, which changes nothing until its examples are uncommented.
func Starter(protect ...Suggestion) []byte {
	return fmt.Appendf(nil, starter, formatVersion, protectList(protect))
}
