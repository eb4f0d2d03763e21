package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	yamltoken "github.com/goccy/go-yaml/token"
)

// maxYAML is lower than maxSize, because the parser is slow. Only lock files and dumps come near it.
const maxYAML = 256 << 10

// yamlTemplate matches a tag where YAML could not have one: at the start of a line or of an unquoted value.
// A tag in quotes, as Ansible has them, and a GitHub expression are plain YAML.
var yamlTemplate = regexp.MustCompile(`(?m)(?:^|: |- )[ \t]*(?:\{\{|\{#|\[%|@\w+@)|\{%[-+ ]|<%|^[ \t]*(?:%\{|\$\{?\w+\}?[ \t]*$)`)

// innerTag matches a tag that is not a GitHub expression.
var innerTag = regexp.MustCompile(`(?:^|[^$])\{\{|\$\{\w`)

// rareYAML matches the forms some of whose valid uses the parser refuses: an explicit key,
// a collection as a key, a %TAG directive, a standard tag on nothing or before an anchor, and an anchor on nothing at the very end.
var rareYAML = regexp.MustCompile(`(?m)^[ -]*(?:\?(?: |$)|[\[{][^"\n]*[\]}] *:(?: |$))|^%TAG |!!(?:str|null|int|float|bool) *$|` +
	`!!\w+ +&|&\S+\s*\z`)

// blockStart matches a block scalar that starts with a blank line, with the indentation of its key and of the next text.
var blockStart = regexp.MustCompile(`(?m)^([ -]*)(?:\S.*: +)?[|>][-+]? *\n(?: *\n)+( *)`)

// beyondParser reports whether a text has a rare form or an empty block scalar, after which the parser's errors mean nothing.
func beyondParser(text string) bool {
	return rareYAML.MatchString(text) ||
		slices.ContainsFunc(blockStart.FindAllStringSubmatch(text, -1), func(m []string) bool { return len(m[2]) <= len(m[1]) })
}

func parseYAML(src *source) *syntaxError {
	if len(src.text) > maxYAML {
		return nil
	}
	place, message := yamlError(src.text)
	if place == nil || yamlTemplate.MatchString(src.text) || beyondParser(src.text) {
		return nil
	}
	at := place.Position
	start, line := src.line(at.Line)
	if innerTag.MatchString(line) {
		return nil
	}
	runes := []rune(line)
	// A position in the message would make an old error that moved look new.
	message, _, _ = strings.Cut(message, " at [")
	message = strings.Replace(message, "character '\t' that cannot start any token", "a tab, and YAML is indented with spaces", 1)
	return &syntaxError{start + len(string(runes[:max(0, min(at.Column-1, len(runes)))])), message}
}

// yamlError gives no place if it finds no error.
func yamlError(text string) (place *yamltoken.Token, message string) {
	// A parser that breaks down has found nothing.
	defer func() { _ = recover() }()
	file, err := parser.ParseBytes([]byte(text), 0)
	if failure, ok := errors.AsType[yaml.Error](err); ok && strings.HasPrefix(failure.GetMessage(), `mapping key "<<"`) {
		// Most readers merge each in turn.
		file, err = parser.ParseBytes([]byte(text), 0, parser.AllowDuplicateMapKey())
	}
	if failure, ok := errors.AsType[yaml.Error](err); ok {
		return failure.GetToken(), failure.GetMessage()
	}
	if err != nil {
		return nil, ""
	}
	// An anchor counts in later documents too, as it does for some readers.
	firstLine := map[string]int{}
	for _, anchor := range slices.Backward(ast.FilterFile(ast.AnchorType, file)) {
		firstLine[anchor.(*ast.AnchorNode).Name.GetToken().Value] = anchor.GetToken().Position.Line
	}
	for _, alias := range ast.FilterFile(ast.AliasType, file) {
		at, name := alias.GetToken(), alias.(*ast.AliasNode).Value.GetToken().Value
		if line, ok := firstLine[name]; !ok || line > at.Position.Line {
			return at, "the alias *" + name + " has no anchor &" + name + " before it; text that starts with * needs quotes"
		}
	}
	return nil, ""
}
