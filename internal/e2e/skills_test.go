package e2e

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"squiggle/internal/testenv"
	"squiggle/skills"
)

type skill struct {
	Name, Description string
	body              string
}

func allSkills(t *testing.T) (list []skill) {
	names, _ := fs.Glob(skills.FS, "*/SKILL.md")
	if len(names) == 0 || len(names) > 4 {
		t.Fatalf("there are %d skills", len(names))
	}
	for _, name := range names {
		text, _ := skills.FS.ReadFile(name)
		matter, body, _ := strings.Cut(strings.TrimPrefix(string(text), "---\n"), "\n---\n")
		s := skill{body: body}
		if err := yaml.UnmarshalWithOptions([]byte(matter), &s, yaml.Strict()); err != nil || s.Name != path.Dir(name) {
			t.Fatalf("%s is named %q: %v", name, s.Name, err)
		}
		if !strings.HasSuffix(s.Description, ".") || strings.Contains(s.Description, ". ") || len(s.body) > 2500 {
			t.Errorf("%s has a body of %d bytes, and is described as %q", name, len(s.body), s.Description)
		}
		list = append(list, s)
	}
	return list
}

// toolArguments gives the names of each tool's arguments, as the server lists them.
func (w *world) toolArguments() map[string][]string {
	w.t.Helper()
	cmd := w.Command(w.Program, "serve")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	w.must(cmd.Start())
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	var answer struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema struct{ Properties map[string]json.RawMessage }
			}
		}
	}
	w.must(json.NewEncoder(in).Encode(args{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))
	w.must(json.NewDecoder(out).Decode(&answer))
	tools := map[string][]string{}
	for _, tool := range answer.Result.Tools {
		for name := range tool.InputSchema.Properties {
			tools[tool.Name] = append(tools[tool.Name], name)
		}
	}
	return tools
}

func TestSkillsNameOnlyWhatExists(t *testing.T) {
	w := newWorld(t, guided())
	tools, server := w.toolArguments(), w.serve()
	span, block, identifier := regexp.MustCompile("`([^`\n]+)`"), regexp.MustCompile("(?s)```(\\w+)\n(.*?)```"), regexp.MustCompile(`^[a-z_]+$`)
	named := 0
	for _, s := range allSkills(t) {
		var examples string
		for _, groups := range block.FindAllStringSubmatch(s.body, -1) {
			examples += groups[2]
			switch groups[1] {
			case "toml":
				testenv.Write(t, w.root, map[string]string{".squiggle.toml": groups[2]})
				w.squiggle(0, "trust", "--yes").says(`verify "tests"`, "!.squiggle.toml:")
				w.squiggle(0, "guard", "true").says("!warning")
			case "markdown":
				testenv.Write(t, w.root, map[string]string{".squiggle/guides/example.md": groups[2]})
				w.squiggle(0, "guides", "--check").says("1 guide, 0 broken", "!warning")
			default:
				var goal args
				w.must(json.Unmarshal([]byte(groups[2]), &goal))
				if result := w.tool(server, "set_goal", goal); !strings.Contains(result.text, "sandbox") {
					result.says("!error: ")
				}
			}
		}
		for line := range strings.Lines(block.ReplaceAllString(s.body, "")) {
			tool := "" // the last on the line, whose arguments may follow
			for _, groups := range span.FindAllStringSubmatch(line, -1) {
				switch words := strings.Fields(groups[1]); {
				case words[0] == "squiggle":
					help := w.squiggle(0, words[1], "--help").says("Usage:\n  squiggle " + words[1])
					for _, flag := range slices.DeleteFunc(words, func(word string) bool { return word[0] != '-' || word == "-" }) {
						help.says("  " + flag + " ")
					}
					named++
				case tools[groups[1]] != nil:
					tool = groups[1]
					named++
				case identifier.MatchString(groups[1]) && !slices.Contains(tools[tool], groups[1]) && !strings.Contains(examples, "\n"+groups[1]+" = "):
					t.Errorf("%s names %s, which is no tool, no argument of %q, and no key of its example", s.Name, groups[1], tool)
				}
			}
		}
	}
	if named == 0 {
		t.Error("no command or tool was found in the skills")
	}
}

// TestWhatThePluginAddsToTheFirstRequest logs the figures of docs/measurements.md.
func TestWhatThePluginAddsToTheFirstRequest(t *testing.T) {
	w := newWorld(t, guided("money", "paths: store/**"))
	tools := w.toolArguments()
	added := func(settings string) (string, int) {
		without := w.claude(nil, "-p", "go on", "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--settings", settings).Seen[""][0]
		with := w.claudeWithPlugin(nil, "--settings", settings).Seen[""][0]
		return with, utf8.RuneCountInString(with) - utf8.RuneCountInString(without)
	}
	request, size := added("{}")
	// All that the plugin has to say is in the part of the request that is measured.
	first := heard{t, request}.says("Errors say what to send next", "!about money")
	for name := range tools {
		first.says("mcp__plugin_squiggle_squiggle__" + name)
	}
	for _, s := range allSkills(t) {
		first.says("squiggle:" + s.Name + ": " + s.Description)
	}
	if t.Logf("the plugin adds %d characters", size); size >= 4000 {
		t.Errorf("that is over the budget")
	}
	if testing.Verbose() {
		_, size = added(`{"env": {"ENABLE_TOOL_SEARCH": "false"}}`)
		t.Logf("with no tool deferred it adds %d", size)
	}
}
