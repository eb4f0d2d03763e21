package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Windows hands a batch file to cmd, which reads commands in its arguments. Those of package managers are
// therefore bypassed, and any other gets only arguments that cmd cannot misread.

func isBatch(program string) bool {
	return slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(program)))
}

var (
	// shimCall is how the shims of npm, pnpm, Yarn and Corepack end: Node's options, the target and the arguments.
	shimCall = lazy.Regexp(`((?: +-[^\s"]+)*) *"%~?dp0%?\\?([^"%]+)" +%\*`)
	// shimPath is how pnpm lets a tool find its plugins.
	shimPath = lazy.Regexp(`SET "(NODE_PATH=[^"%]*)"`)
)

// A Shim is a batch file that only starts another program, such as one of a Node.js package.
type Shim struct {
	Target  string
	script  bool // Node runs it
	options []string
	env     []string
}

// ReadShim reports whether a program is a Shim.
func ReadShim(program string) (s Shim, ok bool) {
	if !isBatch(program) {
		return s, false
	}
	dir, name := filepath.Split(program)
	npm := filepath.Join(dir, "node_modules", "npm", "bin", strings.TrimSuffix(name, filepath.Ext(name))+"-cli.js")
	if fspath.Exists(npm) { // the shims that come with Node have a form of their own
		return Shim{Target: npm, script: true}, true
	}
	data, _ := os.ReadFile(program)
	text := string(data)
	call := shimCall().FindStringSubmatch(text)
	if call == nil {
		return s, false
	}
	s.Target, s.options = filepath.Join(dir, strings.ReplaceAll(call[2], `\`, "/")), strings.Fields(call[1])
	s.script = strings.Contains(text, `\node.exe"`)
	if path := shimPath().FindStringSubmatch(text); path != nil {
		s.env = path[1:]
	}
	// Any other batch file may prepare something before its last line.
	forwards := !strings.Contains(strings.TrimSpace(text), "\n") || strings.Contains(text, ":find_dp0") || s.env != nil
	return s, s.script || forwards && (isBatch(s.Target) || strings.EqualFold(filepath.Ext(s.Target), ".exe"))
}

// bypass gives the run that a shim would start.
func (s Shim) bypass(r run) (run, error) {
	r.argv, r.env = slices.Concat(s.options, []string{s.Target}, r.argv[1:]), slices.Concat(r.env, s.env)
	if !s.script {
		return r, nil
	}
	for node := range lint.Programs(filepath.SplitList(lint.Site{Env: r.env}.Getenv("PATH")), "node") {
		if !isBatch(node) {
			r.argv = slices.Insert(r.argv, 0, node)
			return r, nil
		}
	}
	return r, lint.Missing{Text: "Node.js is not installed", Help: "https://nodejs.org has it"}
}

// batchLine gives cmd's command line for a batch file. Quotes are not enough for the
// characters that it refuses, since a batch file may take the quotes off and use the rest.
func batchLine(argv []string) (string, error) {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		unsafe := "\"%\r\n"
		if i > 0 {
			unsafe += "!^&|<>"
		}
		if at := strings.IndexAny(word, unsafe); at >= 0 {
			return "", fmt.Errorf("%s is a batch file, which cannot safely be given the %q in %.80q", filepath.Base(argv[0]), word[at], word)
		}
		quoted[i] = word
		if i == 0 || word == "" || strings.ContainsAny(word, " \t,;=()\v\f\u00a0") {
			quoted[i] = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"` // a backslash would escape the last quote
		}
	}
	return `cmd.exe /d /v:off /s /c "` + strings.Join(quoted, " ") + `"`, nil
}
