package rules_test

import (
	"os/exec"
	"strings"
	"testing"

	"squiggle/internal/checkers/rules"
	"squiggle/internal/testenv"
	"squiggle/lint"
)

var bashSamples = []sample{
	{"run.sh", "#!/bin/sh\n»if [ \"$1\" ]; then\n"},
	{"run.sh", "a=(1 2)\n»for x in a; do\n  echo\n"},
	{"run.sh", "»if [[ $a =~ b ]]; then\n  echo\n"},
	{"bin/run", "#!/usr/bin/env -S bash -e\n»echo \"a\n"},
	{"a.bash", "echo\n»fi\n"},
	{"a.sh", "echo $((time ls) 2>&1)\n((cd a; b) | c)\n"},
	{"a.sh", "declare -A a=([x y]=1 [*]=3)\n"},
	{"a.sh", "[[ a =~ ^(a|b)\\ [)]$ ]]\n"},
	{"a.sh", "x=$(cat <<E\na\nE)\n"},
}

func TestShell(t *testing.T) {
	expect(t, rules.Syntax(), bashSamples...)
	expect(t, rules.Syntax(),
		sample{"a.zsh", "for x (a b) print ${(U)x} *(.)\n{ a } always { b }\n"},
		sample{"a.sh", "#!/bin/zsh\n»if [[ a ]]; then\n  echo\n"},
		sample{"a.bats", "#!/usr/bin/env bats\n@test \"a\" {\n  b\n}\n"},
		sample{"tool", "#!/usr/bin/env python3\nprint(1)\n"},
		sample{"tool", "#!/bin/sh\n'''exec' python \"$0\"\n' '''\nprint(1)\n"},
		sample{"install.sh", "tail +3 \"$0\"\nexit\n((( \"\n"},
		sample{"LICENSE", "it's (c)\n"},
		sample{"a.sh", "{% if a %}\nif b; then\n{% endif %}\n"})
}

func TestBashAgrees(t *testing.T) {
	for _, s := range bashSamples {
		cmd := exec.Command(testenv.Tool(t, "bash"), "-n")
		cmd.Stdin = strings.NewReader(strings.ReplaceAll(s.text, "»", ""))
		if err := cmd.Run(); (err != nil) != strings.Contains(s.text, "»") {
			t.Errorf("bash gives %v for\n%s", err, s.text)
		}
	}
}

func TestJSON(t *testing.T) {
	const commented = "{\n  // why\n  \"a\": [\"//\", 1,],\n}\n"
	expect(t, rules.Syntax(),
		sample{"a.json", "{\n  \"a\": 1,\n»  \"b\" 2\n}\n"},
		sample{"a.json", "{\n»  \"a\": 1,\n}\n"},
		sample{"a.json", "{\n»  \"a\": 1\n"},
		sample{"a.json", "{\n»  // why\n  \"a\": 1\n}\n"},
		sample{"a.json", "{\n  // one\n  // two\n  \"a\": 1\n}\n"},
		sample{"package.json", "{\n»  // one\n  // two\n  \"a\": 1\n}\n"},
		sample{"a.json", "{\n  \"a\": 1\n»  \"b\": \"${{ c }}\"\n}\n"},
		sample{"tsconfig.json", "{\n  /* a\n  */ \"a\": 1\n»  \"b\": 2\n}"},
		sample{"web/tsconfig.app.json", commented}, sample{".vscode/mcp.json", commented}, sample{"a.jsonc", commented},
		sample{"typescript-config/base.json", "{\n// shared\n\"compilerOptions\": {},\n}"},
		sample{".eslintrc", commented}, sample{".eslintrc", "rules:\n  a: 1\n"}, sample{"a.jsonc", "// nothing yet"},
		sample{"a.json", " \n"}, sample{"a.json", `{"a": NaN}`},
		sample{"a.json", `{"a": {{ .A }}}`}, sample{"a.json", `{"a": ${A}}`}, sample{"a.json", `{"a": "{{ x["k"] }}"}`},
		sample{"a.json", "{\"a\": 1}\n{\"a\": 2}\n"},
		sample{"a.jsonl", "{\"a\": 1}\n\n»{\"a\"}\n"},
		sample{"test/__fixtures__/a.json", "{"}, sample{"x/test-data/a.json", "{"})
}

func TestYAML(t *testing.T) {
	expect(t, rules.Syntax(),
		sample{"a.yml", "a: 1\n»b: [2\n"},
		sample{"a.yml", "a: 1\n»a: 2\n"},
		sample{"a.yml", "a: &defaults {b: 1}\nc:\n»  <<: *default\n"},
		sample{"a.yml", "»a: *b\nc: &b 1\n"}, sample{"a.yml", "paths:\n»  - *.go\n"},
		sample{"a.yml", "a: &a 1\n&b b: !t &c [*a,*b]\nd: {*a : *c}\ne: &1 x\nf: *1 # *g\n*b : 2\n"},
		sample{"a.yml", "a: 2 *b\nc: '*d'\ne: |\n  *f\ng: one\n  *two* three\nh:\n  - one\n    *two\ni:\n  one\n  *two\n"},
		sample{"play.yml", "- a: \"{{ b }}\"\n»  c: \"d\n"},
		sample{"ci.yml", "a: ${{ b }}\n»c: d: ${{ e }}\n"},
		sample{"a.yaml", "a: 1\n---\na: !Ref b\nc: &x {d: 1}\ne:\n  <<: *x\n  <<: *x\n...\n"},
		sample{"templates/a.yaml", "{{- if .Values.a }}\na: 1\n{{- else }}\na: 2\n{{- end }}\n"},
		sample{"a.yaml", "a: {{ .A }}-b\n"}, sample{"a.yaml", "a: \"{{ .A | default \"b\" }}\"\n"},
		sample{"a.yaml", "{% for a in b %}\n- a\n{% endfor %}\n"},
		sample{"a.yaml", "s:\n  - name: a\n    run: |\n\n  - name: b\n    run: |\n      c\n"},
		sample{"a.yaml", "a: !!map &b {c: 1}\nd: *b\n"}, sample{"a.yaml", "a: !!seq &b\n  - 1\nc: *b\n"},
		sample{"a.yaml", "[a, b]: 1\n"}, sample{"a.yaml", "a: !!null\nb: !!float 1\n"}, sample{"a.yaml", "# nothing\n"})
}

func TestTabInYAMLIsNamed(t *testing.T) {
	if got := check(t, rules.Syntax(), "a.yml", "a:\n\tb: 1\n"); len(got) != 1 || !strings.Contains(got[0].Message, "a tab") {
		t.Errorf("got %+v, want the tab named", got)
	}
}

func TestTOML(t *testing.T) {
	expect(t, rules.Syntax(),
		sample{"a.toml", "a = 1\n»a = 2\n"},
		sample{"a.toml", "[a]\nb = 1\n»[a]\n"},
		sample{"a.toml", "a = 1\n»b = \"c\nd = 2\n"},
		sample{"a.toml", "a = {{ b }}\n"}, sample{"a.toml", "{% if a %}\nb = 1\n{% endif %}\n"})
}

func TestXML(t *testing.T) {
	expect(t, rules.Syntax(),
		sample{"a.xml", "<a>\n»  <b>c</d>\n</a>\n"},
		sample{"a.csproj", "<a>\n»  <b c=\"1\" c=\"2\"/>\n</a>\n"},
		sample{"a.xml", "<a>\n»  b & c\n</a>\n"}, sample{"a.xml", "<a/>\n»b\n"}, sample{"a.svg", "<a>\n»<b/>\n"},
		sample{"a.xml", "<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n<!-- a -->\n<a x:b=\"1\" b=\"${c}\"><![CDATA[<]]></a>\n"},
		sample{"a.xml", "<!DOCTYPE a [<!ENTITY b \"c\">]>\n<a>&b;&nbsp;</a>\n"},
		sample{"a.xml", "{% if a %}\n<a>\n{% else %}\n<b>\n{% endif %}\n"}, sample{"a.xml", "<?xml version=\"1.1\"?>\n<a/>\n"})
}

func TestHCL(t *testing.T) {
	expect(t, rules.Syntax(),
		sample{"main.tf", "variable \"a\" {\n»  default \"x\" =\n}\n"},
		sample{"main.tf", "»resource \"a\" \"b\" {\n  c = 1\n"},
		sample{"a.tfvars", "a = 1\n»a = 2\n"},
		sample{"main.tf", "locals {\n  a = [for b in c : \"${b}\" if provider::d::e(b)]\n  f = <<-E\n  %{ if a }g%{ endif }\n  E\n}\n"},
		sample{"policy.hcl", "path \"a\" {\n  \"b\" = 1\n}\n"})
}

func TestDockerfile(t *testing.T) {
	expect(t, rules.Syntax(),
		sample{"Dockerfile", "FROM scratch\n»CPY a b\n"},
		sample{"Dockerfile.dev", "FROM scratch\nRUN a \\\n  b\n»COPY a\n"},
		sample{"Containerfile", "FROM scratch\n»COPY --form=a b c\n"},
		sample{"a.Dockerfile", "ARG A\nFROM ${A} AS b\nRUN --mount=type=cache,target=/c <<E\nnot an instruction\nE\nCMD [\"d\"]\n"},
		sample{"Dockerfile", "# escape=`\nFROM a\nRUN b `\n  c\n"}, sample{"Dockerfile", "# nothing yet\n"},
		sample{"Dockerfile", "# syntax=example/own\nINCLUDE a\n"}, sample{"Dockerfile.j2", "{% extends a %}\nb\n"})
}

func TestWhatIsPassedOverIsNamed(t *testing.T) {
	for name, text := range map[string]string{
		"a.yaml": "{{- if .A }}\na: [\n", "a.json": `{"a": {{ .A }}}`, "a.sh": "{% if a %}\nif b; then\n", "b.json": "\x00\x01\x02\x00\x00\x00",
	} {
		result, err := rules.Syntax().Check(t.Context(), lint.Request{Tree: tree{name: text}, Changed: []string{name}})
		if err != nil || len(result.Diagnostics) > 0 || len(result.Skipped) != 1 {
			t.Errorf("%s: got %+v, %v; want one skip", name, result, err)
		}
	}
}
