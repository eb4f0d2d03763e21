package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/host/manifest"
	"squiggle/internal/tomlfile"
)

// tomlSettings is what we read of Codex's config.toml.
type tomlSettings struct {
	Servers struct {
		Ours *struct {
			Command
			Enabled *bool
		} `toml:"squiggle"`
	} `toml:"mcp_servers"`
	Plugins  map[string]struct{ Enabled *bool }
	Features struct{ Hooks *bool }
}

func parseTOML(text string) (c tomlSettings, err error) {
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
	nodes, _ := tomlfile.Parse(text, 1)
	lineAt := func(offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }
	var table []string
	for i, n := range nodes {
		s := statement{key: slices.Concat(table, n.Path), from: lineAt(n.Offset), to: len(text), value: n.Raw}
		switch n.Kind {
		case unstable.Comment:
			continue
		case unstable.Table, unstable.ArrayTable:
			s.key, table = n.Path, n.Path
		}
		if i+1 < len(nodes) {
			s.to = lineAt(nodes[i+1].Offset)
		}
		end := len(strings.TrimRight(text[:s.to], blanks))
		if rest := strings.IndexByte(text[end:], '\n'); rest >= 0 {
			s.to = end + rest + 1
		}
		list = append(list, s)
	}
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
			const inline = "mcp_servers is an inline table, which takes no more servers; give each its own [mcp_servers.NAME]"
			return "", &syntaxError{strings.Count(text[:s.from], "\n") + 1, inline}
		}
	}
	return text + strings.ReplaceAll(table, "\n", newline(text)), nil
}

// quoted lists strings.
func quoted(texts ...string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = manifest.Literal(text)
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
