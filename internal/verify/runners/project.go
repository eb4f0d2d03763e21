package runners

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// maxNamed is the most files or packages that a command names. Past it, all tests run.
const maxNamed = 200

// A Project is where a runner chooses tests.
type Project struct {
	Site lint.Site
	Tree lint.Tree
}

// A Selection is a command that runs some tests, and the folder of the workspace to run it in.
type Selection struct {
	Dir  string
	Argv []string
}

// ask runs a toolchain's query, which writes nothing, and gives a decoder of its answer.
func (p Project) ask(ctx context.Context, dir string, argv ...string) (*json.Decoder, error) {
	program, ok := p.Site.Find(dir, argv[0])
	if !ok {
		return nil, os.ErrNotExist
	}
	cmd, release, err := p.Site.Launch(ctx, lint.Program{
		Argv: append([]string{program}, argv[1:]...), Dir: filepath.Join(p.Tree.Root(), dir),
	})
	if err != nil {
		return nil, err
	}
	defer release()
	out, err := cmd.Output()
	return json.NewDecoder(bytes.NewReader(out)), err
}

// under gives a path from a folder that holds it, in a form that is never taken for a flag.
func under(dir, name string) string {
	if name == dir {
		return "."
	}
	return "./" + strings.TrimPrefix(name, dir+"/")
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// closeOver adds to a set the users of its members, and theirs.
func closeOver(set map[string]bool, users map[string][]string) {
	maps.DeleteFunc(set, func(_ string, in bool) bool { return !in })
	for queue := slices.Collect(maps.Keys(set)); len(queue) > 0; queue = queue[1:] {
		for _, user := range users[queue[0]] {
			if !set[user] {
				set[user], queue = true, append(queue, user)
			}
		}
	}
}
