package lsp

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// A memberSearch is for the uses of a removed member, or for the calls that a method's new parameters refuse. A use counts if
// the code around it points to the member's class, or if nothing else is known to have such a name. Only a call for which both hold is sure.
type memberSearch struct {
	*run
	member
	change memberChange
	// homes are the files that declare the class, and kin is what kinOf gives, less the classes that have the name for themselves.
	homes []string
	kin   map[string]bool
	// isShared is set if something else in the project has the name.
	isShared bool
}

func (r *run) memberLeftovers(m member, change memberChange) []leftover {
	q := &memberSearch{run: r, member: m, change: change}
	if q.homes, q.kin = r.kinOf(m.class); m.class == "" {
		q.homes = []string{change.file}
	}
	// Of a module's names only constants are read through an object. The rest are imported, which a checker follows.
	if r.ctx.Err() != nil || len(q.homes) == 0 || m.class == "" && m.name != strings.ToUpper(m.name) {
		return nil
	}
	lookup := regexp.MustCompile(`^["']?-?` + regexp.QuoteMeta(m.name) + `(?:__\w+)?["']?$`)
	all := filter(r.spellings(m.name), func(s spelling) bool { return lookup.MatchString(s.at(0).Text) })
	for file := range setOf(mapped(all, func(s spelling) string { return s.file })) {
		for other := range membersOf(r.tree, file, true) {
			if other.name == m.name && (other != m || change.now == nil) {
				q.isShared, q.kin[other.class] = true, false
			}
		}
	}
	uses := filter(all, q.mayBeUse)
	if len(uses) == 0 || m.class != "" && !q.kin[m.class] {
		return nil
	}
	return q.unresolved(uses)
}

// isDistinctive reports whether the name has several words, and is nothing else's in the project.
func (q *memberSearch) isDistinctive() bool {
	return !q.isShared && strings.Contains(strings.Trim(q.name, "_"), "_")
}

func (q *memberSearch) mayBeUse(s spelling) bool {
	switch {
	case q.change.now != nil && (s.at(-1).Text != "." || !q.change.breaks(s)):
		return false
	case s.at(-1).Text != ".":
		return q.pointsToOwner(s)
	}
	return s.at(0).Text == q.name && s.at(1).Text != "=" && (q.pointsToOwner(s) || q.isDistinctive() && q.class != "")
}

// pointsToOwner reports whether the code around a spelling names the member's class or module.
func (q *memberSearch) pointsToOwner(s spelling) bool {
	switch receiver, open := s.at(-2).Text, s.bracket(); {
	case s.at(-1).Text == "." && q.class == "":
		return !q.isShared && strings.Contains("/"+outline.Stem(q.change.file)+"/", "/"+receiver+"/")
	case s.at(-1).Text == ".":
		// Down a chain, as in Book.objects.search(), another class of the project may be meant. A call that fitted the old parameters is likelier this one's.
		isOthers := q.isShared && q.change.now == nil && (s.at(-3).Text == "." || !s.at(-2).IsWord() || s.at(1).Text == "(" && !q.change.isFunction)
		return strings.EqualFold(strings.ReplaceAll(receiver, "_", ""), q.class) || !isOthers && s.comesFrom(q.kin)
	case q.change.isFunction || !s.at(-1).In("( [ ,") || s.at(0).IsWord() != (s.at(1).Text == "="):
		return false
	case open.at(-1).IsWord(): // a keyword or a string among arguments
		return open.at(0).Text == "(" && (open.comesFrom(q.kin) || q.kin[open.at(1).Text] && open.at(2).Text == ",")
	}
	return s.at(0).IsString() && s.at(1).Text != ":" && q.kin[s.class()]
}

// unresolved keeps the uses that the server cannot follow. It is shown one more line, to learn whether the class inherits a removed name.
func (q *memberSearch) unresolved(uses []spelling) (list []leftover) {
	home := q.homes[max(slices.Index(q.homes, q.change.file), 0)]
	spec, err := q.locate(home)
	if err != nil {
		return nil
	}
	text, _ := q.tree.Read(home)
	probed, tree := string(text)+"\n"+q.class+"."+q.name, q.tree
	if q.class != "" {
		tree = lint.Rewritten(tree, map[string][]byte{home: []byte(probed)})
	}
	found := leftover{subject: q.class + " " + q.name, what: "`" + q.name + "` of " + cmp.Or(q.class, home), isMisfit: q.change.now != nil}
	err = q.use(q.ctx, spec, q.viewOf(tree), func(s *server) error {
		if list = nil; q.class != "" && !found.isMisfit && q.resolves(s, home, len(probed)-1, q.name) {
			return nil
		}
		isUnique := sync.OnceValue(func() bool {
			return !q.librariesDeclare(s, q.name, append(mapped(uses, func(u spelling) string { return u.file }), home))
		})
		isSoleMethod := sync.OnceValue(func() bool {
			own := 0
			if found.isMisfit {
				own = 1
			}
			// Django makes get_x_display and the like.
			return q.change.isFunction && q.isDistinctive() && !strings.HasSuffix(q.name, "_display") && len(q.homes) == 1 &&
				!makesNames(string(text)) && isUnique() && q.countDeclarations(q.name) <= own && q.resolves(s, home, len(text)+1, q.class)
		})
		for _, u := range uses {
			if u.at(0).IsWord() && q.resolves(s, u.file, u.at(0).Offset, q.name) || (q.class == "" || !q.pointsToOwner(u)) && !isUnique() {
				continue
			}
			found.spelling, found.sure = u, u.at(1).Text == "(" && u.comesFrom(q.kin) && isSoleMethod()
			list = append(list, found)
		}
		return nil
	})
	if err != nil {
		return mapped(uses, func(u spelling) leftover { found.spelling, found.sure = u, false; return found })
	}
	return list
}

// resolves reports whether a server finds the declaration of a name at an offset.
func (r *run) resolves(s *server, file string, offset int, name string) bool {
	text, _ := s.tree.Read(file)
	_ = s.open(r.ctx, file) // If it has died, nothing is found.
	found := sifter{server: s, file: file, mapper: newMapper(text)}.define(r.ctx, offset)
	return slices.ContainsFunc(found, func(d definition) bool { return d.atStart || strings.HasPrefix(string(d.text[d.offset:]), name) })
}

// kinOf gives the files that declare a class, and its name with those of the classes that mention it, as subclasses and forms do.
func (r *run) kinOf(class string) (homes []string, kin map[string]bool) {
	kin = map[string]bool{}
	for file, o := range r.index.outlines {
		for _, d := range o.Decls {
			if len(d.Names) == 1 && slices.Contains(d.Uses, class) && slices.Contains(d.Uses, "class") {
				if kin[d.Names[0]] = true; d.Names[0] == class {
					homes = append(homes, file)
				}
			}
		}
	}
	slices.Sort(homes)
	return homes, kin
}

// comesFrom reports whether the chain of attributes and calls that leads to a token starts at one of some classes,
// or at a variable that was last bound in a statement which names one.
func (s spelling) comesFrom(classes map[string]bool) bool {
	for s.col > 0 && (!s.at(0).IsWord() || s.at(-1).Text == ".") {
		if s.col--; s.at(0).In(") ]") {
			s = s.bracket()
		}
	}
	root := s.at(0).Text
	if root == "self" || root == "cls" {
		return false
	}
	for row := s.row; row >= 0 && !classes[root]; row-- {
		line := s.lines[row]
		for i, t := range line {
			if t.Text == root && (i == 0 && line.At(1).In("= :") && row < s.row || line.At(i-1).Text == "for") {
				return slices.ContainsFunc(line[i:], func(t lang.Node) bool { return classes[t.Text] })
			}
		}
		if line.Has("def") && line.Has(lang.List(root)) {
			break
		}
	}
	return classes[root]
}

// class names the top-level class that a token is in, unless it is in a function.
func (s spelling) class() string {
	indent := s.lines[s.row][0].Indent
	for _, line := range slices.Backward(s.lines[:s.row]) {
		if line[0].Indent < indent {
			if indent = line[0].Indent; line[0].Text != "class" {
				break
			} else if indent == 0 {
				return line.At(1).Text
			}
		}
	}
	return ""
}

// librariesDeclare reports whether a package that some files import may declare a name. One that is not installed may.
func (r *run) librariesDeclare(s *server, name string, files []string) bool {
	name = regexp.QuoteMeta(name)
	declares, seen := regexp.MustCompile(`def `+name+`\b|\b`+name+` *[:=]`), fileSet{}
	for _, file := range setOf(files).sorted() {
		for _, in := range s.importCache().imports.Libraries(file) {
			if !grow(seen, []string{in.Module}) {
				continue
			}
			places := s.resolveImport(r.ctx, in)
			found := len(places) == 0
			for _, d := range filter(places, func(d definition) bool { return !d.own }) {
				_ = filepath.WalkDir(strings.TrimSuffix(strings.TrimSuffix(d.file, "__init__.py"), "__init__.pyi"), func(file string, _ fs.DirEntry, _ error) error {
					if !found && lang.Python.Has(file) {
						text, _ := os.ReadFile(file)
						found = len(outline.WordOffsets(text, name)) > 0 && declares.Match(text)
					}
					return r.ctx.Err()
				})
			}
			if found {
				return true
			}
		}
	}
	return false
}
