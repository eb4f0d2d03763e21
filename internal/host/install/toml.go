package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/host/manifest"
)

// codexConfig is what we read of Codex's config.toml.
type codexConfig struct {
	Servers struct {
		Ours *struct {
			Command
			Enabled *bool
		} `toml:"squiggle"`
	} `toml:"mcp_servers"`
	Plugins  map[string]struct{ Enabled *bool }
	Features struct{ Hooks *bool }
}

func parseTOML(text string) (c codexConfig, err error) {
	if err = toml.Unmarshal([]byte(text), &c); err == nil {
		return c, nil
	}
	e := &syntaxError{problem: strings.TrimPrefix(err.Error(), "toml: ")}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.line, _ = placed.Position()
	}
	return c, e
}

// A statement is a header or a key with its value, on whole lines.
type statement struct {
	key      []string // from the top of the file
	from, to int
	value    unstable.Range // if that is a string
}

// statements lists those of a valid text. The comments and blank lines between them belong to none.
func statements(text string) (list []statement) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	var table []string
	lineAt := func(r unstable.Range) int { return strings.LastIndexByte(text[:r.Offset], '\n') + 1 }
	finish := func(next int) {
		if n := len(list) - 1; n >= 0 && list[n].to == 0 && next > list[n].from {
			end := len(strings.TrimRight(text[:next], blanks))
			if list[n].to = len(text); strings.Contains(text[end:], "\n") {
				list[n].to = end + strings.IndexByte(text[end:], '\n') + 1
			}
		}
	}
	for parser.NextExpression() {
		e := parser.Expression()
		if e.Kind == unstable.Comment {
			finish(lineAt(e.Raw))
			continue
		}
		var s statement
		for keys := e.Key(); keys.Next(); {
			s.key, s.from = append(s.key, string(keys.Node().Data)), lineAt(keys.Node().Raw)
		}
		if finish(s.from); e.Kind == unstable.KeyValue {
			s.key, s.value = slices.Concat(table, s.key), e.Value().Raw
		} else {
			table = s.key
		}
		list = append(list, s)
	}
	finish(len(text))
	return list
}

// tomlServerPart is the server's table in Codex's config.toml.
type tomlServerPart struct{ server manifest.Server }

var serverTable = []string{"mcp_servers", manifest.Name}

func (tomlServerPart) name() string { return "the server" }

func (p tomlServerPart) add(text string) (string, error) {
	c, err := parseTOML(text)
	if err != nil {
		return "", err
	}
	if has := c.Servers.Ours; has != nil {
		for _, s := range statements(text) {
			if slices.Equal(s.key, append(serverTable, "command")) && has.servesUs() && !serves(has.Command.Command, p.server.Command) {
				return text[:s.value.Offset] + quoted(p.server.Command) + text[s.value.Offset+s.value.Length:], nil
			}
		}
		return text, nil
	}
	table := fmt.Sprintf("[%s]\ncommand = %s\nargs = [%s]\nenv_vars = [%s]\ntool_timeout_sec = %d\n",
		strings.Join(serverTable, "."), quoted(p.server.Command), quoted(p.server.Args...), quoted(p.server.Passed...), p.server.Timeout)
	if text != "" {
		table = "\n" + table
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		table = "\n" + table
	}
	for _, s := range statements(text) {
		if slices.Equal(s.key, serverTable[:1]) && !strings.HasPrefix(strings.TrimSpace(text[s.from:]), "[") {
			return "", &syntaxError{strings.Count(text[:s.from], "\n") + 1, "mcp_servers is an inline table, which takes no more servers; give each its own [mcp_servers.NAME]"}
		}
	}
	return text + strings.ReplaceAll(table, "\n", newline(text)), nil
}

// quoted lists strings. JSON's escapes are TOML's too.
func quoted(texts ...string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = strings.TrimSpace(string(manifest.JSON(text)))
	}
	return strings.Join(list, ", ")
}

// remove also takes the tables under the server's, in which Codex records approvals. Left alone, they would make the file invalid.
func (p tomlServerPart) remove(text, _ string) (string, error) {
	if _, err := parseTOML(text); err != nil || p.foreign(text) {
		return text, err
	}
	nl := newline(text)
	for _, s := range slices.Backward(statements(text)) {
		if !inServerTable(s) {
			continue
		}
		before := text[:s.from]
		if strings.HasPrefix(strings.TrimSpace(text[s.from:]), "[") && strings.HasSuffix(before, nl+nl) {
			before = strings.TrimSuffix(before, nl)
		}
		text = before + text[s.to:]
	}
	return text, nil
}

func inServerTable(s statement) bool { return len(s.key) >= 2 && slices.Equal(s.key[:2], serverTable) }

func (tomlServerPart) foreign(text string) bool {
	c, err := parseTOML(text)
	return err == nil && c.Servers.Ours != nil && (!c.Servers.Ours.servesUs() || !slices.ContainsFunc(statements(text), inServerTable))
}
