package lsp

import (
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

// memberLeftovers finds where a removed member may still be used. A use counts if the code around it points to the member's class,
// or if nothing else is known to have such a name. Only a call for which both hold is sure.
func (r *run) memberLeftovers(m member, was memberOrigin) (list []leftover) {
	homes, kin := r.kinOf(m.class)
	if m.class == "" {
		homes = []string{was.file}
	}
	// Of a module's names only constants are read through an object. The rest are imported, which a checker follows.
	if r.ctx.Err() != nil || len(homes) == 0 || m.class == "" && m.name != strings.ToUpper(m.name) {
		return nil
	}
	lookup := regexp.MustCompile(`^["']?-?` + regexp.QuoteMeta(m.name) + `(?:__\w+)?["']?$`)
	all, declared := filter(r.spellings(m.name), func(s spelling) bool { return lookup.MatchString(s.at(0).Text) }), false
	for file := range setOf(mapped(all, func(s spelling) string { return s.file })) {
		for other := range membersOf(r.tree, file, true) {
			if other.name == m.name {
				declared, kin[other.class] = true, false
			}
		}
	}
	isDistinctive := !declared && strings.Contains(strings.Trim(m.name, "_"), "_")
	pointsToOwner := func(s spelling) bool {
		switch receiver, open := s.at(-2).Text, s.bracket(); {
		case s.at(-1).Text == "." && m.class == "":
			return !declared && strings.Contains("/"+outline.Stem(was.file)+"/", "/"+receiver+"/")
		case s.at(-1).Text == ".":
			// Down a chain, as in Book.objects.search(), another class of the project may be meant.
			isOthers := declared && (s.at(-3).Text == "." || !s.at(-2).IsWord() || s.at(1).Text == "(" && !was.isFunction)
			return strings.EqualFold(strings.ReplaceAll(receiver, "_", ""), m.class) || !isOthers && s.comesFrom(kin)
		case was.isFunction || !s.at(-1).In("( [ ,") || s.at(0).IsWord() != (s.at(1).Text == "="):
			return false
		case open.at(-1).IsWord(): // a keyword or a string among arguments
			return open.at(0).Text == "(" && (open.comesFrom(kin) || kin[open.at(1).Text] && open.at(2).Text == ",")
		}
		return s.at(0).IsString() && s.at(1).Text != ":" && kin[s.class()]
	}
	isAttribute := func(s spelling) bool { return s.at(-1).Text == "." && s.at(0).Text == m.name && s.at(1).Text != "=" }
	uses := filter(all, func(s spelling) bool {
		return isAttribute(s) && (pointsToOwner(s) || isDistinctive && m.class != "") || s.at(-1).Text != "." && pointsToOwner(s)
	})
	home := homes[max(slices.Index(homes, was.file), 0)]
	spec, err := r.locate(home)
	if len(uses) == 0 || err != nil || m.class != "" && !kin[m.class] {
		return nil
	}
	// The server is asked about one more line, to learn whether the class still inherits the name.
	text, _ := r.tree.Read(home)
	probed, tree := string(text)+"\n"+m.class+"."+m.name, r.tree
	if m.class != "" {
		tree = lint.Rewritten(tree, map[string][]byte{home: []byte(probed)})
	}
	what := "`" + m.name + "` of " + m.class
	if m.class == "" {
		what += home
	}
	err = r.use(r.ctx, spec, r.viewOf(tree), func(s *server) error {
		resolves := func(file string, offset int, name string) bool {
			text, _ := s.tree.Read(file)
			_ = s.open(r.ctx, file)
			found := sifter{server: s, file: file, mapper: newMapper(text)}.define(r.ctx, offset)
			return slices.ContainsFunc(found, func(d definition) bool { return d.atStart || strings.HasPrefix(string(d.text[d.offset:]), name) })
		}
		if list = nil; m.class != "" && resolves(home, len(probed)-1, m.name) {
			return nil
		}
		isUnique := sync.OnceValue(func() bool {
			return !r.librariesDeclare(s, m.name, append(mapped(uses, func(u spelling) string { return u.file }), home))
		})
		for _, u := range uses {
			if u.at(0).IsWord() && resolves(u.file, u.at(0).Offset, m.name) || (m.class == "" || !pointsToOwner(u)) && !isUnique() {
				continue
			}
			// Django makes get_x_display and the like.
			sure := was.isFunction && isDistinctive && u.at(1).Text == "(" && u.comesFrom(kin) && len(homes) == 1 && !makesNames(string(text)) &&
				!strings.HasSuffix(m.name, "_display") && isUnique() && !r.mayDeclare(m.name) && resolves(home, len(text)+1, m.class)
			list = append(list, leftover{u, m.class + " " + m.name, what, sure})
		}
		return nil
	})
	if err != nil {
		return mapped(uses, func(u spelling) leftover { return leftover{u, m.name, what, false} })
	}
	return list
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
