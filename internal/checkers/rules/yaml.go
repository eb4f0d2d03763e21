package rules

import (
	"errors"
	"strings"

	"squiggle/internal/lazy"

	"go.yaml.in/yaml/v4"
)

// yamlTemplate matches a tag where YAML could not have one: at the start of a line or of an unquoted value.
// A tag in quotes, as Ansible has them, and a GitHub expression are plain YAML.
var yamlTemplate = lazy.Regexp(`(?m)(?:^|: |- )[ \t]*(?:\{\{|\{#|\[%|@\w+@)|\{%[-+ ]|<%|^[ \t]*(?:%\{|\$\{?\w+\}?[ \t]*$)`)

// innerTag matches a tag that is not a GitHub expression.
var innerTag = lazy.Regexp(`(?:^|[^$])\{\{|\$\{\w`)

// openYAML matches the context of an error that is found only far from where the unclosed thing starts.
var openYAML = lazy.Regexp(`flow (sequence|mapping)|quoted|simple key`)

// yamlWords puts the parser's commonest messages in the writer's terms.
var yamlWords = strings.NewReplacer(
	"found character that cannot start any token", "found a tab or another character that cannot start a value; indent with spaces",
	"did not find expected alphabetic or numeric character", "an alias or anchor has no name; text that starts with * or & needs quotes",
)

func parseYAML(src *source) *syntaxError {
	at, message := yamlError(src.text)
	if message == "" {
		return nil
	}
	start, line := src.line(at.Line)
	if yamlTemplate().MatchString(src.text) || innerTag().MatchString(line) {
		return template
	}
	runes := []rune(line)
	return &syntaxError{offset: start + len(string(runes[:max(0, min(at.Column-1, len(runes)))])), message: yamlWords.Replace(message)}
}

// yamlError gives no message if it finds no error.
func yamlError(text string) (at yaml.Mark, message string) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch failure, failed := errors.AsType[*yaml.LoadError](err); {
		case failed && openYAML().MatchString(failure.ContextMsg):
			return failure.ContextMark, failure.Message + " " + failure.ContextMsg
		case failed:
			return failure.Mark, failure.Message
		case err != nil: // the end
			return at, ""
		}
		if key := repeatedKey(&document); key != nil {
			return yaml.Mark{Line: key.Line, Column: key.Column}, "the key " + key.Value + " is already in this mapping"
		}
	}
}

// repeatedKey allows several merge keys, since most readers merge each in turn.
func repeatedKey(node *yaml.Node) *yaml.Node {
	seen := map[[2]string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			key := [2]string{child.Tag, child.Value}
			if seen[key] {
				return child
			}
			seen[key] = true
		}
		if key := repeatedKey(child); key != nil {
			return key
		}
	}
	return nil
}
