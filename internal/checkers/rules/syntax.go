package rules

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Syntax gives the checker of shell scripts, JSON, JSON with comments, JSON Lines,
// YAML and TOML. It reports the first error of a file, and passes over templates and test data.
func Syntax() lint.Checker {
	return &fileChecker{name: "syntax", kind: lint.Syntax, examine: firstError, concerns: func(name string) bool {
		return formatOf(name).parse != nil && !isSample(name)
	}}
}

// A syntaxError is at a byte offset of a source.
type syntaxError struct {
	offset  int
	message string
}

type format struct {
	name  string
	parse func(*source) *syntaxError
}

func formatOf(name string) format {
	switch family, ext := lang.Of(name).Family, strings.ToLower(path.Ext(name)); {
	case family == lang.JSON:
		return format{"json", parseJSON}
	case family == lang.JSONLines:
		return format{"json", parseJSONLines}
	case family == lang.YAML:
		return format{"yaml", parseYAML}
	case family == lang.TOML && name != settingsFile: // whose reader says more
		return format{"toml", parseTOML}
	case ext == "" || shellExtensions[ext] != "":
		return format{"shell", parseShell}
	}
	return format{}
}

func firstError(src *source) []lint.Diagnostic {
	format := formatOf(src.path)
	f := format.parse(src)
	if f == nil {
		return nil
	}
	d := src.at(f.offset)
	d.Checker, d.Code, d.Message = format.name, format.name, oneLine(f.message)
	return []lint.Diagnostic{d}
}

// templateTag matches what Go templates, Jinja, Handlebars, ERB, envsubst and configure replace.
var templateTag = regexp.MustCompile(`\{\{.*?\}\}|\{\{-?(?:\s|$)|\{%|\{#.*#\}|<%|\$\{[^}]*\}|\$\(?[A-Za-z_]\w*|@\w+@|%\w+%|` +
	`%\(\w+\)[sd]|\b__[A-Z_]+__\b`)

// atTemplateTag reports whether a parser stopped at a tag, which shows that the file is not yet in its format.
func atTemplateTag(src *source, offset int) bool {
	start, line := src.line(src.at(offset).Line)
	for _, tag := range templateTag.FindAllStringIndex(line, -1) {
		if tag[0] <= offset-start && offset-start < tag[1] {
			return true
		}
	}
	return false
}

func parseTOML(src *source) *syntaxError {
	var document map[string]any
	err, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(src.text), &document))
	if !ok {
		return nil
	}
	line, col := err.Position()
	start, _ := src.line(line)
	if atTemplateTag(src, start+col-1) {
		return nil
	}
	return &syntaxError{start + col - 1, strings.TrimPrefix(err.Error(), "toml: ")}
}
