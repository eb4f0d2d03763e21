package guard

import "testing"

func TestStash(t *testing.T) {
	for line, want := range map[string]struct{ pushes, pops bool }{
		"git stash":                                   {pushes: true},
		"git -C api stash -u >/dev/null":              {pushes: true},
		"git stash && go test ./...; git stash pop":   {pushes: true},
		"git stash list; git stash apply stash@{1}":   {pops: true},
		"git stash show -p":                           {},
		"cat > notes <<EOF\ngit stash pop\nEOF\nls .": {},
	} {
		if pushes, pops := Stash(line); pushes != want.pushes || pops != want.pops {
			t.Errorf("%q: pushes %v, pops %v", line, pushes, pops)
		}
	}
}
