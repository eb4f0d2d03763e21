package shell

import (
	"slices"
	"strings"
	"testing"

	"squiggle/internal/testenv"
)

func TestReadOnly(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"go version", "git log --oneline | head -5", "cd api && git -C .. diff HEAD~1 2>/dev/null", "git stash list", "node --version",
			"for f in *.go; do wc -l $f; done", "sed -n '10,20p' a.go", "find . -name '*.go' | xargs grep -n x | sort | uniq -c",
			`timeout 5 sh -c 'ls; cat a'`, "awk -F: '{print $1}' a", `echo "$(git rev-parse HEAD)" >&2`, "/bin/ls", "sed 's/new/we/' a",
			"sed -n -e 1p -e '/a/,/b/p' web/a", "go list ./...", "gofmt -l .", "git config --get user.name", "git worktree list",
		},
		false: {
			"", "go test ./...", "ls > list", "cat a | tee b", "git checkout a", "git stash", "git diff --output=a", "git -c alias.log=x log",
			"sed -ni p a", "sed -n 'w out' a", "sed 's/a/b/gw out' a", "find . -delete", "find . -exec rm {} +", "ls | xargs rm", "sort -uo a a", "uniq a b",
			"echo $(touch a)", "[ -f a ] || touch a", "sh x.sh", "curl x | sh", `eval "$X"`, "$EDITOR a", "./ls", "uv run cat a", "ls (",
			`awk '{print > "b"}' a`, "cat <(rm a)", "source env.sh", "f() { rm a; }; f", "nohup ls", "./configure --version",
			"sed -n 1,5wout a", "sed -e p -e 's/a/b/w /tmp/x/y' a", "gofmt -l -w .", "git worktree add x", "go list -mod=mod all",
		},
	} {
		for _, line := range lines {
			if got := Read(line).ReadOnly(); got != want {
				t.Errorf("%q: got %v", line, got)
			}
		}
	}
}

func TestStash(t *testing.T) {
	for line, want := range map[string][2]bool{
		"git stash": {true, false}, "git -C a stash -u && git pull && git stash pop": {true, false}, "git stash push -m pop": {true, false},
		"git stash pop": {false, true}, "git stash list; git stash apply stash@{1}": {false, true},
		"git stash list": {}, "echo git stash": {}, "git commit -m stash": {},
	} {
		if pushes, pops := Read(line).Stash(); [2]bool{pushes, pops} != want {
			t.Errorf("%q: got %v, %v", line, pushes, pops)
		}
	}
}

func TestTexts(t *testing.T) {
	for line, want := range map[string]string{
		`cd x && FOO=1 timeout 5 "curl" a | tee b`: "curl a",
		`echo $(sh -c 'curl a')`:                   "curl a",
		`false && curl a`:                          "curl a",
		`sh -c 'test -f x || curl a'`:              "curl a",
		`find . -name x -exec curl a \;`:           "curl a",
		`c=curl; /usr/bin/$c a`:                    "curl a",
		`$TOOL a`:                                  "",
		`echo "a`:                                  "",
		`cat script | sh`:                          "",
	} {
		l := Read(line)
		commands, whole := l.Texts(), l.Whole
		if whole != (want != "") || whole && !slices.Contains(commands, want) {
			t.Errorf("%s: got %q, whole %v", line, commands, whole)
		}
	}
}

func TestStatusAndErrors(t *testing.T) {
	for line, want := range map[string][2]bool{
		"go test 2>&1 | tail": {true, true}, "bash -lc 'go test |& tail'": {true, true}, "go test\necho done": {true, false},
		"go test $(git ls-files) | tail": {true, false},
		"go test || true":                {true, false}, "(go test; true)": {true, false}, "for p in a b; do go test $p; done": {true, false},
		"cd a && go test 2>&1": {false, true}, "go test -run 'A|B;C'": {}, "echo '2>&1'": {}, "cat log | tail": {}, "": {},
	} {
		if l := Read(line); [2]bool{l.HidesStatus(), l.MergesErrors()} != want {
			t.Errorf("%q: got %v, %v", line, l.HidesStatus(), l.MergesErrors())
		}
	}
}

func TestBraces(t *testing.T) {
	for word, want := range map[string]string{
		"a{b,c}{,d}": "ab abd ac acd", "{a,{b,c}d}": "a bd cd", "{a}{b,c}": "{a}b {a}c", `\{a,b}`: `\{a,b}`, "{a,b": "{a,b",
		strings.Repeat("{a,b}", 40): "",
	} {
		if got := strings.Join(Braces(word), " "); got != want {
			t.Errorf("%s: got %s", word, got)
		}
	}
}

func TestAGlobGivesSlashesOnEverySystem(t *testing.T) {
	root, heard := testenv.Project(t, map[string]string{"lib/a.txt": ""}), &lineReader{}
	if err := Read(`for f in lib/*; do rm "${f##*/}" 'a\.'*; done`).Follow(t.Context(), heard, root, nil); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(heard.Commands[0].Args, " "); got != `rm a.txt a\.*` {
		t.Error(got)
	}
}
