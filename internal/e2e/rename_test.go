package e2e

import (
	"testing"

	"squiggle/internal/testenv"
)

func TestARenameNamesWhatNoCompilerSees(t *testing.T) {
	w := newWorld(t, map[string]string{
		"go.mod": "module m\n\ngo 1.22\n",
		"user.go": "package m\n\ntype User struct {\n\tFull string\n\tMail string `json:\"mail\"`\n\tNick string `json:\",omitempty\"`\n}\n\n" +
			"type Plain struct{ Size int }\n",
		"inline.go":             "package m\n\nconst page = `{{ .Full }}`\n",
		"web/page.tmpl":         "{{.Full}}\r\n{{.Fullness}}\r\n{{.Full}} {{.Mail}}\r\n",
		"Makefile":              "all:\n\techo Full\n",
		"README.md":             "Full\n",
		"other.tmpl":            "{{.NotFull}}\n",
		".env":                  "Full=1\n",
		"private/a.tmpl":        "{{.Full}}\n",
		".claude/settings.json": `{"permissions": {"deny": ["Read(private/**)"]}}`,
	})
	s := w.serve()
	rename := func(name, to string) heard { return w.tool(s, "rename_symbol", args{"name": name, "new_name": to}) }
	rename("User.Full", "Whole").says("  Makefile:2\n  web/page.tmpl:1, 3\n  README.md:1\n", "inline.go:3:19", "no json tag names the field",
		"!other.tmpl", "!.env", "!private")
	rename("User.Mail", "Address").says("web/page.tmpl:3", "!serialised")
	rename("User.Nick", "Alias").says("serialised", "!does not see")
	rename("Plain.Size", "Bytes").says("if Plain is marshalled")
}

func TestARenameByAServerNamesWhatItDoesNotSee(t *testing.T) {
	testenv.Tool(t, "ty")
	w := newWorld(t, map[string]string{
		"pyproject.toml": "[project]\nname = \"m\"\n",
		"user.py":        "from dataclasses import dataclass\n\n\n@dataclass\nclass User:\n    full_name: str\n",
		"page.html":      "{{ user.full_name }}\n",
		"users.json":     "[\n{\"full_name\": \"Ann\"}]\n",
	})
	w.tool(w.serve(), "rename_symbol", args{"name": "User.full_name", "new_name": "name"}).
		says("page.html:1", "users.json:2", "where it is serialised", "user.py:6:5: its key becomes name")
}
