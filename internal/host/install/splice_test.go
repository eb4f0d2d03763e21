package install

import (
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"squiggle/internal/host/manifest"
)

var tinyServer = serverPart{manifest.Server{Command: "squiggle", Args: []string{"serve"}}}

func TestAnEntryTakesTheFilesStyle(t *testing.T) {
	for name, c := range map[string][2]string{
		"tabs, CRLF and a comment": {
			"{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {} // mine\r\n\t}\r\n}",
			"{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {}, // mine\r\n\t\t\"squiggle\": {\r\n\t\t\t\"command\": \"squiggle\",\r\n\t\t\t\"args\": [\r\n\t\t\t\t\"serve\"\r\n\t\t\t]\r\n\t\t}\r\n\t}\r\n}",
		},
		"one line": {
			`{"z":1,"a":2}`,
			`{"z":1,"a":2, "mcpServers": {"squiggle": {"command":"squiggle","args":["serve"]}}}`,
		},
		"a trailing comma": {
			"{\n \"mcpServers\": {\"a\": {},},\n}\n",
			"{\n \"mcpServers\": {\"a\": {}, \"squiggle\": {\"command\":\"squiggle\",\"args\":[\"serve\"]},},\n}\n",
		},
		"only a comment": {
			"// mine",
			"// mine\n{\n  \"mcpServers\": {\n    \"squiggle\": {\n      \"command\": \"squiggle\",\n      \"args\": [\n        \"serve\"\n      ]\n    }\n  }\n}\n",
		},
		"the last of two keys": {
			`{"mcpServers": {"a": 1}, "mcpServers": {"b": 2}}`,
			`{"mcpServers": {"a": 1}, "mcpServers": {"b": 2, "squiggle": {"command":"squiggle","args":["serve"]}}}`,
		},
	} {
		if got, err := tinyServer.add(c[0]); err != nil || got != c[1] {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(c[1], got))
		}
	}
}

// settings draws a settings file in any layout, and with ours in it if mixed is set.
func settings(t *rapid.T, mixed bool) string {
	comments := 0
	gap := func() string {
		comments++
		return rapid.SampledFrom([]string{"", "", " ", "\n", "\n  ", "\n\t\t", "\r\n    ", "\n\n ",
			fmt.Sprintf(" // c%d, }\n ", comments), fmt.Sprintf("/* c%d ] */", comments)}).Draw(t, "gap")
	}
	list := func(open, shut string, items ...string) string {
		var kept []string
		for _, item := range rapid.Permutation(items).Draw(t, "order") {
			if item != "" && rapid.IntRange(0, 3).Draw(t, "keep") > 0 {
				kept = append(kept, gap()+item+gap())
			}
		}
		if len(kept) > 0 && rapid.Bool().Draw(t, "trailing comma") {
			kept = append(kept, "")
		}
		return open + strings.Join(kept, ",") + gap() + shut
	}
	var group, server string
	if mixed {
		group, server = `{"hooks": [{"command": "/old/squiggle-hook --host claude"}]}`, `"squiggle": {"command": "squiggle", "args": ["serve"]}`
	}
	groups := func() string { return list("[", "]", `{"matcher": "Edit", "hooks": [{"command": "fmt é"}]}`, group) }
	return gap() + list("{", "}", `"model": "a // b"`, `"big": 1e400`,
		`"hooks":`+gap()+list("{", "}", `"Stop": `+groups(), `"Other": `+groups(), `"enabled": true`),
		`"mcpServers": `+list("{", "}", `"other": {}`, server)) + gap()
}

// meaning is what encoding/json makes of a text.
func meaning(t *rapid.T, text string) (value any) {
	plain, err := hujson.Standardize([]byte(text))
	decoder := json.NewDecoder(strings.NewReader(string(plain)))
	if decoder.UseNumber(); err != nil || decoder.Decode(&value) != nil {
		t.Fatalf("not JSON (%v):\n%s", err, text)
	}
	return value
}

func through(t *rapid.T, text string, change func(part, string) (string, error)) string {
	for _, p := range []part{hooksPart{claude, "/my tools/squiggle-hook"}, tinyServer} {
		var err error
		if text, err = change(p, text); err != nil {
			t.Fatal(err)
		}
	}
	return text
}

var comment = regexp.MustCompile(`c\d+[, ]`)

func TestAddingAndRemovingKeepsAllElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := settings(t, false)
		with := through(t, before, part.add)
		if again := through(t, with, part.add); again != with {
			t.Fatalf("a second add changed it:\n%s", cmp.Diff(with, again))
		}
		if n := strings.Count(with, "/my tools/squiggle-hook"); n != len(claude.Events.Names()) {
			t.Fatalf("%d hooks in:\n%s", n, with)
		}
		after := through(t, with, func(p part, text string) (string, error) { return p.remove(text, before) })
		squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if diff := cmp.Diff(meaning(t, before), meaning(t, after)); diff != "" || squeeze(before) != squeeze(after) {
			t.Fatalf("%s\n%s", diff, cmp.Diff(before, after))
		}
	})
}

func TestRemovingFromAnyPlaceKeepsAllElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := settings(t, true)
		after := through(t, before, func(p part, text string) (string, error) { return p.remove(text, before) })
		plain, _ := json.Marshal(meaning(t, after))
		for _, kept := range []string{"fmt é", `"other"`, "a // b", "1e400", "enabled"} {
			if strings.Count(string(plain), kept) != strings.Count(before, kept) {
				t.Fatalf("lost %s:\n%s", kept, cmp.Diff(before, after))
			}
		}
		if strings.Contains(after, "squiggle") || !cmp.Equal(comment.FindAllString(before, -1), comment.FindAllString(after, -1)) {
			t.Fatal(cmp.Diff(before, after))
		}
	})
}

// The default seed is fixed; -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
