package shell

import "testing"

func TestReadOnly(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"go version", "git log --oneline | head -5", "cd api && git -C .. diff HEAD~1 2>/dev/null", "git stash list", "node --version",
			"for f in *.go; do wc -l $f; done", "sed -n '10,20p' a.go", "find . -name '*.go' | xargs grep -n x | sort | uniq -c",
			`timeout 5 sh -c 'ls; cat a'`, "awk -F: '{print $1}' a", `echo "$(git rev-parse HEAD)" >&2`, "/bin/ls", "sed 's/new/we/' a",
		},
		false: {
			"", "go test ./...", "ls > list", "cat a | tee b", "git checkout a", "git stash", "git diff --output=a", "git -c alias.log=x log",
			"sed -ni p a", "sed -n 'w out' a", "sed 's/a/b/gw out' a", "find . -delete", "find . -exec rm {} +", "ls | xargs rm", "sort -uo a a", "uniq a b",
			"echo $(touch a)", "[ -f a ] || touch a", "sh x.sh", "curl x | sh", `eval "$X"`, "$EDITOR a", "./ls", "uv run cat a", "ls (",
			`awk '{print > "b"}' a`, "cat <(rm a)", "source env.sh", "f() { rm a; }; f", "nohup ls", "./configure --version",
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
