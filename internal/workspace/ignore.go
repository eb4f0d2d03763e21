package workspace

import (
	"bytes"
	"path"
	"strings"

	"squiggle/internal/lang"

	"github.com/git-pkgs/gitignore"
)

// usualBulk stands in, outside git, for the .gitignore that a project may lack.
func usualBulk() []byte {
	return []byte(strings.Join(append(lang.Generated(), ".cache", ".hg", ".svn", ".jj"), "/\n") + "/\n")
}

// rules are the ignore patterns in force in a folder: one file's, on top of
// those above. They are immutable.
type rules struct {
	above    *rules
	dir      string // "" for the top
	text     []byte
	foldCase bool // core.ignoreCase
	matcher  *gitignore.Matcher
}

// baseRules returns the rules that lie under every .gitignore.
func baseRules(text []byte, foldCase bool) *rules {
	return (&rules{text: text, foldCase: foldCase}).compile()
}

// within returns the rules inside dir, whose .gitignore has this text. It reuses old if that is the answer.
func (r *rules) within(dir string, text []byte, old *rules) *rules {
	if len(text) == 0 {
		return r
	}
	if dir == "." {
		dir = ""
	}
	if old != nil && old.above == r && old.dir == dir && bytes.Equal(old.text, text) {
		return old
	}
	return (&rules{above: r, dir: dir, text: text, foldCase: r.foldCase}).compile()
}

// compile puts all layers in one matcher, since a lower one can take back what an upper one said.
func (r *rules) compile() *rules {
	r.matcher = gitignore.New("")
	r.addTo(r.matcher)
	return r
}

func (r *rules) addTo(m *gitignore.Matcher) {
	if r.above != nil {
		r.above.addTo(m)
	}
	m.AddPatterns([]byte(r.fold(string(r.text))), r.fold(r.dir))
}

func (r *rules) fold(s string) string {
	if r.foldCase {
		return strings.ToLower(s)
	}
	return s
}

// ignores reports whether the patterns exclude a path or a folder above it.
func (r *rules) ignores(name string, isDir bool) bool {
	return r.matcher.MatchPath(r.fold(name), isDir)
}

// rulesAbove returns the rules of a folder's parent, which must be walked.
func (w *Workspace) rulesAbove(dir string) *rules {
	if parent := w.folders[path.Dir(dir)]; dir != "." && parent.rules != nil {
		return parent.rules
	}
	return w.git.rules
}

// excluded reports whether a folder that the walk has reached is ignored. One that holds a tracked file is not.
func (w *Workspace) excluded(dir string) bool {
	return dir != "." && !w.git.index.folders[dir] && w.rulesAbove(dir).ignores(dir, true)
}
