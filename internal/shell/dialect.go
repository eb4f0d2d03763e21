package shell

import (
	"encoding/base64"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Dialect is the language of a command line.
type Dialect string

const (
	Bash       Dialect = "" // or Zsh
	PowerShell Dialect = "powershell"
	Cmd        Dialect = "cmd"
)

// DialectOf gives the language of a shell, by its name or path, or of a script, by its file's name.
func DialectOf(name string) Dialect {
	name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	switch name = name[strings.LastIndexAny(name, `/\.`)+1:]; name {
	case "powershell", "pwsh", "ps1":
		return PowerShell
	case "cmd", "bat":
		return Cmd
	}
	return Bash
}

// parseWindows reads PowerShell or cmd.
func parseWindows(dialect Dialect, text string) (parsed *script) {
	parsed = &script{dialect: dialect, text: strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")}
	defer catch(&parsed.err)
	var p interface {
		more() bool
		statement() *syntax.Stmt
		need(ok bool, what string)
		sees(text string) bool
	} = &cmdParser{scanner: scanner{text: parsed.text}}
	if dialect == PowerShell {
		parsed.text = powerShellText.Replace(parsed.text)
		p = &powerShellParser{scanner{text: parsed.text}}
	}
	for p.more() {
		parsed.stmts = append(parsed.stmts, p.statement())
	}
	p.need(!p.sees(")") && !p.sees("}"), "no closing bracket")
	return parsed
}

// hostOptions are those of PowerShell's own command line that take a value.
var hostOptions = strings.Fields(`command file encodedcommand ec executionpolicy ep workingdirectory wd windowstyle inputformat
	outputformat configurationname`)

// handedOver gives the script that a command hands to PowerShell or cmd, if it is one of these and has one, with its folder.
func (c *Command) handedOver() (dialect Dialect, text, dir string) {
	dialect, args := DialectOf(c.Args[0]), c.Args[1:]
	if dialect == Bash || strings.Contains(strings.TrimSuffix(strings.ToLower(c.Args[0]), ".exe"), ".") {
		return Bash, "", ""
	}
	if dialect == Cmd {
		i := slices.IndexFunc(args, func(arg string) bool { return Among(strings.ToLower(arg), "/c /k //c //k") })
		words := slices.Clone(args[i+1:])
		for i, word := range words {
			if len(words) > 1 && strings.Contains(word, " ") {
				words[i] = `"` + word + `"`
			} else if len(word) == 3 && strings.HasPrefix(word, "//") { // as Git Bash needs a switch
				words[i] = word[1:]
			}
		}
		return Cmd, strings.Join(words, " "), "."
	}
	for dir = "."; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-'; {
		name := fullName(strings.ToLower(strings.TrimLeft(args[0], "-")), hostOptions)
		if args = args[1:]; name == "command" || len(args) == 0 {
			break
		}
		switch name {
		case "encodedcommand", "ec":
			return PowerShell, decoded(args[0]), dir
		case "workingdirectory", "wd":
			dir = args[0]
		}
		if name != "file" && slices.Contains(hostOptions, name) {
			args = args[1:]
		}
	}
	if len(args) == 0 || args[0] == "-" {
		return PowerShell, c.Stdin.Text, dir
	}
	return PowerShell, strings.Join(args, " "), dir
}

// decoded reads Base64 of UTF-16.
func decoded(encoded string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return Unknown
	}
	var text strings.Builder
	for ; len(data) > 1; data = data[2:] {
		text.WriteRune(rune(data[0]) | rune(data[1])<<8)
	}
	return text.String()
}

// slashed gives a path with the separator that every system takes.
func (d Dialect) slashed(path string) string {
	if d == Bash {
		return path
	}
	return strings.ReplaceAll(path, `\`, "/")
}
