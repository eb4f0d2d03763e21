package rules

import (
	"errors"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Syntax gives the checker of shell scripts and of the formats that have a parser here. It reports the first error of a file.
// Test data may be wrong on purpose, so there it reports only a file that was right before.
func Syntax() lint.Checker {
	return &fileChecker{name: "syntax", kind: lint.Syntax, examine: firstError, spares: isSample, concerns: func(name string) bool {
		return formatOf(name).parse != nil && !isBroken(name)
	}}
}

// Parses reports whether Syntax answers for a file with this text. With no text it goes by the name alone.
func Parses(name string, text []byte) bool {
	if format := formatOf(name); format.name != "shell" {
		return format.parse != nil
	}
	return len(dialects[shellOf(&source{path: name, text: string(text)})]) > 0
}

// A syntaxError is at a byte offset of a source.
type syntaxError struct {
	offset  int
	message string
	// passedOver is set if the file may be right all the same. The message says why that cannot be told.
	passedOver bool
}

var template = &syntaxError{message: "the syntax of a template cannot be checked", passedOver: true}

type format struct {
	name  string
	parse func(*source) *syntaxError
}

var formats = map[lang.Family]format{
	lang.JSON: {"json", parseJSON}, lang.JSONLines: {"json", parseJSONLines}, lang.YAML: {"yaml", parseYAML},
	lang.TOML: {"toml", parseTOML}, lang.XML: {"xml", parseXML}, lang.HCL: {"hcl", parseHCL},
	lang.Dockerfile: {"dockerfile", parseDockerfile},
}

func formatOf(name string) format {
	l, ext := lang.Of(name), strings.ToLower(path.Ext(name))
	if ext == "" && l.Kind == lang.Unknown || shellExtensions[ext] != "" {
		return format{"shell", parseShell}
	}
	return formats[l.Family]
}

func firstError(src *source) (found []lint.Diagnostic, passedOver string) {
	format := formatOf(src.path)
	switch f := format.parse(src); {
	case f == nil || src.path == settingsFile: // whose reader says more
		return nil, ""
	case f.passedOver:
		return nil, f.message
	default:
		d := src.at(f.offset)
		d.Checker, d.Code, d.Message = format.name, format.name, oneLine(f.message)
		return []lint.Diagnostic{d}, ""
	}
}

// templateTag matches what Go templates, Jinja, Handlebars, ERB, envsubst and configure replace.
var templateTag = lazy.Regexp(`\{\{.*?\}\}|\{\{-?(?:\s|$)|\{%|\{#.*#\}|<%|\$\{[^}]*\}|\$\(?[A-Za-z_]\w*|@\w+@|%\w+%|` +
	`%\(\w+\)[sd]|\b__[A-Z_]+__\b`)

// atTemplateTag reports whether a parser stopped at a tag, which shows that the file is not yet in its format.
func atTemplateTag(src *source, offset int) bool {
	start, line := src.line(src.at(offset).Line)
	for _, tag := range templateTag().FindAllStringIndex(line, -1) {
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
		return template
	}
	return &syntaxError{offset: start + col - 1, message: strings.TrimPrefix(err.Error(), "toml: ")}
}

func parseHCL(src *source) *syntaxError {
	_, failures := hclsyntax.ParseConfig([]byte(src.text), "", hcl.InitialPos)
	for _, failure := range failures {
		if failure.Severity != hcl.DiagError || failure.Subject == nil {
			continue
		}
		offset := failure.Subject.Start.Byte
		if _, line := src.line(failure.Subject.Start.Line); strings.Contains(line, "{{") || strings.Contains(line, "{%") {
			return template
		}
		if src.ext() == ".hcl" && strings.Contains(failure.Detail, "must not be quoted") {
			return &syntaxError{message: "it seems to be in HCL 1, which is not read", passedOver: true}
		}
		// A position in the message would make an old error that moved look new.
		detail, _, _ := strings.Cut(failure.Detail, " at :")
		detail, _, _ = strings.Cut(detail, ". ")
		return &syntaxError{offset: offset, message: failure.Summary + ": " + detail}
	}
	return nil
}
