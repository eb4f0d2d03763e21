package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// Under the name of Node.js, this program prints its arguments.
func init() {
	if filepath.Base(os.Args[0]) == "node.exe" {
		fmt.Printf("%q", os.Args[1:])
		os.Exit(0)
	}
}

func TestArgumentsReachAToolAsTheyAre(t *testing.T) {
	root := filepath.Join(testenv.Project(t, nil), "Ann Lee")
	self, _ := os.ReadFile(os.Args[0])
	testenv.Write(t, root, shims)
	testenv.Write(t, root, map[string]string{"node.exe": string(self), "other.bat": "@node.exe %*\r\n"})
	run := func(trusted bool, p lint.Program) string {
		p.Argv[0], p.Dir = filepath.Join(root, p.Argv[0]), root
		cmd, release, err := Launcher{Env: append(os.Environ(), "PATH="+root), Unconfined: trusted, Root: root}.Launch(t.Context(), p)
		if err != nil {
			return err.Error()
		}
		defer release()
		out, _ := cmd.CombinedOutput()
		return string(out)
	}
	for want, argv := range map[string][]string{
		`cli.js" "a&echo X" "%PATH%" "\"q"]`: {".bin/by-npm", "a&echo X", "%PATH%", `"q`},
		`cli.js" "a|b"]`:                     {".bin/installed", "a|b"},
		`["a b" "(c)" "d=e"]`:                {"other.bat", "a b", "(c)", "d=e"},
		`cannot safely be given the '&'`:     {"other.bat", "a&echo X"},
	} {
		if got := run(true, lint.Program{Argv: argv}); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", argv, got, want)
		}
	}
	if got := run(false, lint.Program{Argv: []string{"node.exe"}}); !strings.Contains(got, "squiggle trust") {
		t.Errorf("without trust, a program gave %s", got)
	}
	if got := run(false, lint.Program{Argv: []string{"node.exe"}, Passive: true}); got != "[]" {
		t.Errorf("without trust, a passive program gave %s", got)
	}
}
