package rules

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellExtensions give the shell of a file that names none.
var shellExtensions = map[string]string{
	".sh": "sh", ".bash": "bash", ".bats": "bats", ".zsh": "zsh",
	".bashrc": "bash", ".bash_profile": "bash", ".profile": "sh", ".envrc": "bash", ".zshrc": "zsh",
}

// dialects lists the grammars of which a shell's script must fit one. The first words the error.
// What sh is differs among systems.
var dialects = map[string][]syntax.LangVariant{
	"sh":   {syntax.LangBash, syntax.LangPOSIX},
	"ash":  {syntax.LangBash, syntax.LangPOSIX},
	"dash": {syntax.LangBash, syntax.LangPOSIX},
	"bash": {syntax.LangBash},
	"bats": {syntax.LangBats},
	"mksh": {syntax.LangMirBSDKorn},
	"zsh":  {syntax.LangZsh, syntax.LangBash},
}

// shellOf names the interpreter of a script.
func shellOf(src *source) string {
	first, _, _ := strings.Cut(src.text, "\n")
	command, ok := strings.CutPrefix(first, "#!")
	if !ok || src.ext() == ".bats" {
		return shellExtensions[src.ext()]
	}
	for word := range strings.FieldsSeq(command) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return name
		}
	}
	return ""
}

var shellTemplate = regexp.MustCompile(`(?m)^[ \t]*\{\{|\{%[-+ ]|<%[-= ]|%\{[ ~]`)

func parseShell(src *source) (first *fault) {
	for _, dialect := range dialects[shellOf(src)] {
		f := shellFault(src.text, dialect)
		if f == nil {
			return nil
		}
		if first == nil {
			first = f
		}
	}
	if first != nil && shellTemplate.MatchString(src.text) {
		return nil
	}
	return first
}

func shellFault(text string, dialect syntax.LangVariant) *fault {
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(strings.NewReader(text)) {
		if failure, ok := errors.AsType[syntax.ParseError](err); ok {
			return &fault{int(failure.Pos.Offset()), failure.Text}
		}
		if err != nil || leaves(statement) {
			break
		}
	}
	return nil
}

// leaves reports whether the shell reads no further than a top-level statement.
// What follows may be an archive, or a program in another language.
func leaves(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	name := call.Args[0].Lit()
	return name == "exit" || name == "exec" && len(call.Args) > 1
}
