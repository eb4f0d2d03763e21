package command

import (
	"os"
	"path/filepath"
	"testing"
)

const routes = `from web import Model, route

class Item(Model, table=True): ...

@route
def show() -> int:
    return Item().size  # type: ignore[attr-defined]

def fee(days: int) -> int:
    return Item().size
`

func TestMypyWithNothingInstalled(t *testing.T) {
	for name, settings := range map[string]string{"strict": "", "missing imports ignored": "ignore_missing_imports = true\n"} {
		t.Run(name, func(t *testing.T) {
			p := withTool(t, "mypy", files{"pyproject.toml": "[tool.mypy]\nstrict = true\n" + settings, "shop/__init__.py": ""})
			p.write("shop/routes.py", routes)
			p.write("shop/cart.py", "from .routes import Item, fee\n\ndef total() -> int:\n    return Item().size * fee(1)\n")
			wantReason(t, p.step("skipped shop/cart.py", "skipped shop/routes.py"), "no Python environment was found")
			p.edit("shop/routes.py", "days: int", "days: str", "new type shop/cart.py:4:30 arg-type", "skipped shop/routes.py")
			p.open = nil
			p.edit("shop/routes.py", "days: str", "", "new type shop/cart.py:4:26 call-arg", "skipped shop/routes.py")
			p.open = nil
			p.edit("shop/routes.py", "def fee", "def rate", "new type shop/cart.py:1:1 attr-defined", "skipped shop/routes.py")
			p.open = nil
			p.write("shop/plain.py", "import os\n\nnames: list[int] = [os.sep]\n")
			p.step("new type shop/plain.py:3:21 list-item")
		})
	}
}

func TestMypyMissesARemovedModule(t *testing.T) {
	p := withTool(t, "mypy", files{"mypy.ini": "[mypy]\n", "tax.py": "", "cart.py": "import tax\n"})
	p.edit("cart.py", "\n", "\n\n")
	if err := os.Remove(filepath.Join(p.root, "tax.py")); err != nil {
		t.Fatal(err)
	}
	p.step("new type cart.py:1:1 import-not-found")
}

func TestMypyWithoutItsPlugin(t *testing.T) {
	p := withTool(t, "mypy", files{"mypy.ini": "[mypy]\n", "a.py": ""})
	p.write("a.py", "x = 1\n")
	wantReason(t, p.edit("mypy.ini", "\n", "\nplugins = web.plugin\n", "skipped a.py", "skipped mypy.ini"), "no Python environment was found")
}

// mypy itself needs the first two of these dependencies.
func TestGlobalMypyThatHasThePackages(t *testing.T) {
	p := withTool(t, "mypy", files{
		"mypy.ini": "[mypy]\nstrict = true\n", "requirements.txt": "mypy-extensions\npathspec\nweb\n",
		"a.py": "import mypy_extensions\nimport pathspec\n",
	})
	p.edit("a.py", "pathspec\n", "pathspec\nimport trim\npathspec.PathSpec.absent\n", "new type a.py:3:1 import-not-found", "new type a.py:4:1 attr-defined")
	p.write("routes.py", routes)
	wantReason(t, p.step("skipped routes.py"), "the dependency web is not in the Python environment")
}
