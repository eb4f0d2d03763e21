package command

import (
	"testing"

	"squiggle/internal/testenv"
)

func TestTypeScriptOptions(t *testing.T) {
	tsc := testenv.Tool(t, "tsc")
	p := newProject(t, files{
		".gitignore":         "node_modules\n.venv\n",
		"tsconfig.base.json": "{\"compilerOptions\": {\n\"strict\": true,\n\"emitDeclarationOnly\": true}}",
		"app/tsconfig.json":  "{\"extends\": \"../tsconfig.base.json\", \"compilerOptions\": {\n\"old\": 1,\n\"declaration\": true,\n\"module\": \"nodenext\"}}",
		"app/a.ts":           "export const n: number = '';\n",
	})
	p.use("tsconfig")
	p.launching(0, func() { p.edit("app/tsconfig.json", "1", "2") })

	p.write("node_modules/.bin/tsc", "")
	p.install("tsc", `exec "`+tsc+`" "$@"`)
	p.launching(0, func() { p.edit("app/a.ts", "''", "'a'") })
	p.edit("tsconfig.base.json", "strict", "strictt", "new type tsconfig.base.json:2:1 TS5025")
	p.edit("tsconfig.base.json", "strictt", "strict", "fixed tsconfig.base.json TS5025")
	p.edit("app/tsconfig.json", `"nodenext"`, "\"nodenext\",\n\"moduleResolution\": \"bundler\"",
		"new type app/tsconfig.json:5:21 TS5095", "new type app/tsconfig.json:5:21 TS5109")
	p.edit("app/tsconfig.json", `"nodenext"`, `"preserve"`, "fixed app/tsconfig.json TS5095", "fixed app/tsconfig.json TS5109")
	p.write("app/a.ts", "const = ;")
	wantReason(t, p.edit("app/tsconfig.json", `"preserve"`, `"nodenext"`, "skipped app/tsconfig.json"), "app/a.ts")
}
