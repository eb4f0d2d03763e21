package buildtool

import (
	"fmt"
	"strings"
	"testing"

	"squiggle/lint"
)

// In each text, $ stands for a major version. The project goes from 1 to 2.
func TestUpgrades(t *testing.T) {
	const node, python = `{"dependencies": {"@s/my-lib": "*"}}`, "[project]\ndependencies = [\"my.lib\"]\n"
	for _, c := range []struct{ name, file, text, want string }{
		{"a range", "app/package.json", "\uFEFF" + `{"devDependencies": {"@s/my-lib": "^$.0.0"}, /* for Bun */}`, "@s/my-lib"},
		{"the project's own version", "app/package.json", `{"version": "$.0.0", "dependencies": {"@s/my-lib": "*"}}`, ""},
		{"what is not installed", "app/package.json", `{"dependencies": {"other": "$"}}`, ""},
		{"npm", "package-lock.json", "{\"packages\": {\n\"node_modules/@s/my-lib\": {\n  \"version\": \"$.0.0\"}}}", "@s/my-lib"},
		{"an indirect dependency", "package-lock.json", `{"packages": {"node_modules/indirect": {"version": "$.0.0"}}}`, ""},
		{"pnpm", "pnpm-lock.yaml", "packages:\n\n  '@s/my-lib@$.0.0':\n\nsnapshots:\n\n  '@s/my-lib@$.0.0(peer@3.0.0)': {}\n", "@s/my-lib"},
		{"Yarn 1", "yarn.lock", "\"@s/my-lib@*\":\r\n  version \"$.0.0\"\r\n", "@s/my-lib"},
		{"later Yarn", "yarn.lock", "\"@s/my-lib@npm:*\":\n  version: $.0.0\n  resolution: \"@s/my-lib@npm:$.0.0\"\n", "@s/my-lib"},
		{"Bun", "bun.lock", `"packages": {"@s/my-lib": ["@s/my-lib@$.0.0", "", {}]}`, "@s/my-lib"},
		{"pip", "app/requirements/base.txt", "# pinned\r\nMy-Lib==$.0.0 \\\r\n    --hash=sha256:0\r\n", "my_lib"},
		{"PowerShell's UTF-16", "app/requirements.txt", "\xff\xfe" + strings.Join(strings.Split("my-lib==$.0.0\r\n", ""), "\x00") + "\x00", "my_lib"},
		{"the standard list", "app/pyproject.toml", "[project]\ndependencies = [\"a\", \"my_lib[x]~=$.0; os_name != 'nt'\"]\n", "my_lib"},
		{"Poetry's form of it", "app/pyproject.toml", "[project]\ndependencies = [\n  \"my-lib (>=$.0,<$.9)\",\n]\n", "my_lib"},
		{"Poetry", "app/pyproject.toml", "[tool.poetry.dependencies]\nmy-lib = \"^$.0\"\n", "my_lib"},
		{"Poetry's table", "app/pyproject.toml", "[tool.poetry.dependencies]\nmy-lib = {extras = [\"x\"], version = \"^$.0\"}\n", "my_lib"},
		{"uv", "uv.lock", "[[package]]\nname = \"my-lib\"\nversion = \"$.0.0\"\n", "my_lib"},
	} {
		for installed, pending := range map[string]bool{"1.0.0": true, "2.0.0": false} {
			t.Run(c.name+"/"+installed, func(t *testing.T) {
				files := map[string]string{
					".gitignore": "node_modules\n.venv\n", "app/package.json": node, "app/pyproject.toml": python, ".venv/bin/python": "",
					"node_modules/@s/my-lib/package.json": `{"version": "` + installed + `"}`, "node_modules/indirect/package.json": `{"version": "2.0.0"}`,
					".venv/lib/python3.12/site-packages/my_lib-" + installed + ".dist-info/METADATA": "",
				}
				files[c.file] = strings.ReplaceAll(c.text, "$", "1")
				before := treeOf(t, files)
				after := lint.Rewritten(before, map[string][]byte{c.file: []byte(strings.ReplaceAll(c.text, "$", "2"))})
				var want []Upgrade
				if c.want != "" {
					want = []Upgrade{{c.file, "app", c.want, installed, pending}}
				}
				got := append(Node.Upgrades(lint.Site{}, before, after), Python.Upgrades(lint.Site{}, before, after)...)
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
	}
}
