package command

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"squiggle/internal/buildtool"
	"squiggle/internal/testenv"
)

func TestMypyAfterAnUpgrade(t *testing.T) {
	for name, want := range map[string][]string{
		"seen":   {"new type a.py:2:9 arg-type"},
		"unseen": {"doubtful type a.py:2:9 arg-type", "doubtful type a.py:3:12 assignment"},
	} {
		t.Run(name, func(t *testing.T) {
			p := withTool(t, "mypy", files{
				".gitignore": ".venv\n", "mypy.ini": "[mypy]\n", "requirements.txt": "pad==1\n", "a.py": "import pad\npad.pad(1)\nold: int = ''\n",
			})
			if out, err := exec.Command(testenv.Tool(t, "python3"), "-m", "venv", "--without-pip", filepath.Join(p.root, ".venv")).CombinedOutput(); err != nil {
				t.Fatal(err, string(out))
			}
			packages := buildtool.SitePackages(filepath.Join(p.root, ".venv"))
			site := packages[len(packages)-1]
			testenv.Write(t, site, files{"pad-1.dist-info/METADATA": "", "pad/py.typed": "", "pad/__init__.py": "def pad(n: int) -> None: ...\n"})
			p.accept()
			p.replace("requirements.txt", "==1", "==2")
			if name == "seen" {
				change := p.change()
				earlier := maps.Clone(p.pending)
				wantReason(t, p.compare(change), "another version of pad is installed")
				p.pending = earlier // After an install, the ledger has the earlier changes checked again.
			}
			if err := os.Rename(filepath.Join(site, "pad-1.dist-info"), filepath.Join(site, "pad-2.dist-info")); err != nil {
				t.Fatal(err)
			}
			testenv.Write(t, site, files{"pad/__init__.py": "def pad(text: str) -> None: ...\n"})
			p.step(want...)
		})
	}
}
