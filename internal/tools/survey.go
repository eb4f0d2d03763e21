package tools

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/agent/guide"
	"squiggle/internal/agent/request"
	"squiggle/internal/config"
	"squiggle/internal/fspath"
	"squiggle/internal/generated"
	"squiggle/internal/lang"
	"squiggle/internal/message"
	"squiggle/internal/tools/repomap"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

// A Survey is one look at a workspace, for a command that runs in its own process and keeps nothing.
type Survey struct {
	Now     *workspace.Snapshot
	ws      *workspace.Workspace
	request *request.Request
}

// OpenSurvey lists the files of a request's workspace, to be read under its caller's rules.
func OpenSurvey(in wire.Request) (*Survey, error) {
	ws, err := workspace.Open(in.Root, workspace.Options{Sweep: true})
	if err != nil {
		return nil, err
	}
	now, _ := ws.Sync()
	return &Survey{now, ws, request.Parse(in)}, nil
}

// Close ends the survey.
func (s *Survey) Close() error { return s.ws.Close() }

// Guides reads all guides.
func (s *Survey) Guides(ctx context.Context) (*guide.Library, error) {
	l := guide.Open(s.Now)
	l.Load(ctx, s.request.Hides)
	return l, ctx.Err()
}

// Map draws the map of the folder at a real path, for the user.
func (s *Survey) Map(ctx context.Context, real string, budget int, show func(string) string) (string, error) {
	rel, inside := s.request.Rel(real)
	switch {
	case !fspath.IsDir(real) || !inside:
		return "", fmt.Errorf("%s is not a folder of the workspace %s", real, s.Now.Root())
	case s.ws.Limited() != "":
		return "", message.New("there is no map here, since %s", s.ws.Limited()).WithHelp("run it in a project")
	}
	return repomap.Draw(ctx, repomap.Scope{
		Snapshot: s.Now, Hidden: s.request.Policy.Hidden, Show: show,
		More:    "`squiggle map FOLDER` goes deeper, and --budget gives a longer map",
		Ignored: "a map leaves out what git ignores, and other repositories",
	}, rel, budget)
}

// Suggestions finds what agents had better not write: generated files, and the migrations that exist.
func (s *Survey) Suggestions() (list []config.Suggestion) {
	var made, migrations []string
	for _, f := range s.Now.Files() {
		kind, base := lang.Of(f.Path).Kind, path.Base(f.Path)
		if lang.IsForeign(f.Path) || kind != lang.Code && kind != lang.Config || f.Size > 4<<20 || strings.Contains(base, "lock") {
			continue
		}
		numbered := strings.IndexAny(base, "0123456789") == 0 || strings.IndexAny(base, "0123456789") == 1 || base == "migration.sql"
		if dir := strings.ToLower(path.Dir(f.Path)); numbered && (strings.Contains(dir, "migrat") || strings.HasSuffix(dir, "alembic/versions")) {
			migrations = append(migrations, f.Path)
		} else if _, ok := generated.Of(s.Now, f.Path); ok {
			made = append(made, f.Path)
		}
	}
	if len(made) > 0 {
		list = append(list, config.Suggestion{Why: "Generated files. A generator can still write them.", Globs: globsFor(made, s.Now.Files())})
	}
	if len(migrations) > 0 {
		const why = "Migrations, which must not change once they have run. An agent then adds one only with the project's generator."
		list = append(list, config.Suggestion{Why: why, Globs: globsFor(migrations, s.Now.Files())})
	}
	return list
}

// globsFor covers some files with the widest of a few globs that match no other code, and gives at most 20.
func globsFor(wanted []string, all []*workspace.File) []string {
	var others []string
	for _, f := range all {
		_, isWanted := slices.BinarySearch(wanted, f.Path)
		if !isWanted && f.Size > 0 && lang.Of(f.Path).Kind != lang.Prose {
			others = append(others, f.Path)
		}
	}
	globs, tooWide := map[string]bool{}, map[string]bool{}
	for _, name := range wanted {
		dir, base := guide.Escape(path.Dir(name)), guide.Escape(path.Base(name))
		ending := "*" + base[max(strings.IndexAny(base, "._"), 0):]
		for _, glob := range []string{path.Dir(dir) + "/**", dir + "/**", "**/" + ending, path.Join(dir, ending), guide.Escape(name)} {
			if !globs[glob] && !tooWide[glob] {
				tooWide[glob] = strings.HasPrefix(glob, "./") || ending == "*"+path.Ext(name) && strings.HasPrefix(glob, "**") ||
					slices.ContainsFunc(others, func(other string) bool { return doublestar.MatchUnvalidated(glob, other) })
			}
			if !tooWide[glob] {
				globs[glob] = true
				break
			}
		}
	}
	return slices.Sorted(maps.Keys(globs))[:min(len(globs), 20)]
}
