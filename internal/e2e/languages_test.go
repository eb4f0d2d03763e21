package e2e

import (
	"testing"

	"squiggle/internal/testenv"
)

var (
	typeScriptShop = map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true, "lib": ["es5"], "types": []}}`,
		"src/price.ts":  "/** Doubles. */\nexport function price(n: number): number {\n  return n * 2;\n}\n",
		"src/index.ts":  "export { price } from \"./price\";\n",
		"src/cart.ts":   "import { price } from \"./index\";\n\nexport const total = price(3);\n",
		"src/old.ts":    "export const old: number = \"old\";\n",
	}
	pythonShop = map[string]string{
		"pyproject.toml":   "[project]\nname = \"shop\"\n",
		"shop/__init__.py": "from shop.tax import tax as tax\n",
		"shop/tax.py":      "def tax(n: int) -> int:\n    return n * 2\n",
		"shop/cart.py":     "from shop import tax\n\ntotal = tax(3)\n",
		"shop/old.py":      "old: int = \"old\"\n",
	}
)

func TestTypeScriptBreakInAnUnopenedFile(t *testing.T) {
	testenv.Tool(t, "tsc")
	w := newWorld(t, typeScriptShop)
	w.edit("src/price.ts", "n * 2", "n * 3").silent()
	w.edit("src/price.ts", "(n: number)", "(n: number, tax: number)").says("src/cart.ts:3:22", "!old.ts")
	w.edit("src/cart.ts", "price(3)", "price(3, 1)").says("1 fixed")
}

func TestPythonBreakInAnUnopenedFile(t *testing.T) {
	testenv.Tool(t, "pyright-langserver")
	testenv.Tool(t, "ruff")
	w := newWorld(t, pythonShop)
	w.edit("shop/tax.py", "(n: int)", "(n: int, rate: int)").says("shop/cart.py:3", "!old.py")
	w.edit("shop/cart.py", "tax(3)", "tax(3, 1)").says("1 fixed")
}

// The last that pyright checks of the importer is its earlier, clean version. It meets the error again through a user.
func TestPythonImportBeforeItsDefinition(t *testing.T) {
	testenv.Tool(t, "pyright-langserver")
	w := newWorld(t, map[string]string{
		"rates.py": "RATE = 1\n", "fees.py": "from rates import RATE\n\nFEE = RATE\n", "till.py": "from fees import FEE\n\nprint(FEE)\n",
	})
	w.shell(`printf 'from rates import TOLL\n\nFEE = TOLL\n' > fees.py`).says("fees.py:1") // An edit tool would have it checked beforehand.
	w.edit("till.py", "print(FEE)", "print(FEE, FEE)")
	w.edit("rates.py", "RATE = 1", "RATE = 1\nTOLL = 2").says("1 fixed, none still open")
}

func TestPythonFaultsAreToldOnce(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	for _, tool := range []string{"pyright-langserver", "mypy", "ruff"} {
		testenv.Tool(t, tool)
	}
	w := newWorld(t, map[string]string{"mypy.ini": "[mypy]\n", "tax.py": "rate = 1\n", "a.py": "from tax import (\n    rate,\n)\n\nprint(rate)\n"})
	w.edit("a.py", "print(rate)", "print(rte)").says("1 new error in 1 file", "a.py:5:7")
	w.edit("a.py", "print(rte)", "print(rate)").says("1 fixed")
	w.edit("tax.py", "rate", "rates").says("1 new error in 1 file", "(mypy attr-defined)")
}

func TestFilesPastTheSizeLimitAreNamed(t *testing.T) {
	testenv.Tool(t, "ruff")
	w := newWorld(t, shop)
	w.shell("yes 'x = (' | head -c 9000000 | tee big.py > store/big.go").says("not checked", "big.py", "store/big.go", "larger than 8 MiB", "!new error")
}

func TestSymbolsAcrossLanguages(t *testing.T) {
	testenv.Tool(t, "tsc")
	w := newWorld(t, with(typeScriptShop, "go.mod", "module shop\n\ngo 1.22\n", "cost/cost.go", "package cost\n\nfunc price() {}\n", "Lib.scala", "class Rare {}\n"))
	s := w.serve()
	w.tool(s, "read_file", args{"file_path": "src/price.ts", "outline": true}).says("2-4\texport function price(n: number): number", "!return")
	w.tool(s, "read_file", args{"file_path": "src/price.ts", "symbol": "price"}).says("Doubles", "return n * 2")
	w.tool(s, "read_file", args{"file_path": "Lib.scala", "outline": true}).says("error: ", "no language server", "search_code")
	w.tool(s, "find_symbol", args{"name": "Rare"}).says("error: ", "Lib.scala: no language server", "search_code")
	w.tool(s, "rename_symbol", args{"name": "price", "new_name": "cost"}).says("error: price can mean 2 symbols", `"cost.price"`, `"price.price"`)
	w.tool(s, "find_symbol", args{"name": "price.price", "references": true}).says("Doubles", "src/cart.ts:3:22")

	w.tool(s, "rename_symbol", args{"name": "price.price", "new_name": "total"}).says("error: ", "src/cart.ts:3", "nothing was changed")
	if left := w.person("git status --porcelain"); left != "" {
		t.Fatalf("a refusal changed:\n%s", left)
	}
	w.hookedTool(s, "rename_symbol", args{"name": "price", "file_path": "src/cart.ts", "new_name": "cost"}).says("renamed", "4 places in 3 files", "!error")
	w.read("src/index.ts").says(`export { cost } from "./price"`)
	w.read("src/cart.ts").says("cost(3)", "!price")
	w.read("cost/cost.go").says("func price()")
	w.squiggle(0, "check")
}

func TestARenameDoesNotGuessTheLanguage(t *testing.T) {
	w := newWorld(t, with(shop, "lookup.c", "int Lookup(void) { return 1; }\n"))
	s := w.serve()
	w.tool(s, "find_symbol", args{"name": "Lookup"}).says("store/store.go:6", "lookup.c: clangd needs a compile_commands.json")
	w.tool(s, "rename_symbol", args{"name": "Lookup", "new_name": "Find"}).says("error: ", "another language", "lookup.c")
	w.tool(s, "rename_symbol", args{"name": "store.Lookup", "new_name": "Find"}).says("renamed", "does not see", "lookup.c:1")
}

func TestInitAndARule(t *testing.T) {
	w := newWorld(t, shop)
	w.squiggle(0, "init").says(".squiggle.toml")
	w.squiggle(1, "init").says("already exists")
	w.edit("store/store.go", "\treturn", "\tprintln(id)\n\treturn").silent()

	testenv.Write(t, w.root, map[string]string{".squiggle.toml": w.read(".squiggle.toml").text +
		"\n[[rule]]\nid = \"quiet\"\npaths = [\"store/**\"]\npattern = 'println'\nmessage = \"no debug output\"\nhelp = \"call slog.Debug\"\n"})
	w.edit("store/store.go", "\treturn", "\tprintln(1)\n\treturn").says("store/store.go:8", "no debug output", "slog.Debug", "!store.go:7")
	w.edit("api/api.go", "\treturn", "\tprintln(id)\n\treturn").silent()
}

func TestACheckerWaitsForTrust(t *testing.T) {
	w := newWorld(t, map[string]string{
		".squiggle.toml": "[[checker]]\nname = \"sql\"\npaths = [\"**/*.sql\"]\ncommand = [\"sh\", \"lint.sh\", \"{files}\"]\n",
		"lint.sh":        "grep -Hn 'SELECT \\*' \"$@\" | sed 's/SELECT.*/ name the columns/'\n",
		"db/my q.sql":    "SELECT * FROM old;\nSELECT a FROM t;\nSELECT b FROM t;\nSELECT c FROM t;\n",
	})
	w.edit("db/my q.sql", "SELECT a", "SELECT *").says("squiggle trust", "!name the columns")
	w.edit("db/my q.sql", "SELECT b", "SELECT *").silent()
	w.squiggle(0, "trust", "--yes").says("lint.sh")
	w.edit("db/my q.sql", "SELECT c", "SELECT *").says("db/my q.sql:4", "name the columns", "!q.sql:1")
}

func TestAWrongKeyIsSaidOnce(t *testing.T) {
	w := newWorld(t, with(shop, ".squiggle.toml", "\uFEFF[[rule]]\r\nid = \"quiet\"\r\npattern = 'println'\r\nmessage = \"no debug output\"\r\nhlep = \"remove it\"\r\n"))
	w.edit("store/store.go", "\treturn", "\tprintln(id)\n\treturn").says(".squiggle.toml:5", "hlep", `"help"`, "no debug output")
	w.widen().says("api/api.go:6", "!hlep")
}

func TestAMendedSyntaxErrorIsNoLongerInTheWay(t *testing.T) {
	testenv.Unix(t, "a sandbox")
	testenv.Tool(t, "luacheck")
	w := newWorld(t, map[string]string{"fee.lua": "return {days = 1}\n"})
	w.edit("fee.lua", "1}", "1, days = 2").says("1 new error", "!not checked")
	w.edit("fee.lua", "= 2", "= 2}").says("overwritten", "!not checked")
	w.edit("fee.lua", ", days = 2", "").says("none still open")
}

func TestCThatUsesTheStandardLibrary(t *testing.T) {
	testenv.Tool(t, "clangd")
	w := newWorld(t, map[string]string{
		"compile_flags.txt": "-std=c11\n",
		"say.c":             "#include <stddef.h>\n#include <stdio.h>\n\nsize_t say(void) { return fwrite(\"a\", 1, 1, stdout); }\n",
	})
	w.edit("say.c", `"a"`, `"b"`).silent()
	w.edit("say.c", "1, 1,", "1,").says("1 new error", "say.c:4", "oo few arguments")
}
