package lsp

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A leftover is a use of a name that a change removed, or a call that no longer fits, where no checker can follow it: in a string,
// or on a value of unknown type. If it is sure to fail it is an error, whose code has the subject so that it can be sought again.
// Otherwise its file is not checked.
type leftover struct {
	spelling
	subject, what  string
	sure, isMisfit bool
}

func (l leftover) fault() string {
	if l.isMisfit {
		return "does not take these arguments"
	}
	return "no longer exists"
}

func (l leftover) raises() lang.List {
	if l.isMisfit {
		return "TypeError"
	}
	return "AttributeError ImportError ModuleNotFoundError hasattr"
}

// A spelling is a word or a string in a file, as a token of one of its lines.
type spelling struct {
	file     string
	lines    []lang.Tree
	row, col int
}

func (s spelling) at(step int) lang.Node { return s.lines[s.row].At(s.col + step) }

// A member is a name in a top-level class, or with no class, in a module.
type member struct{ class, name string }

var (
	migration    = lazy.Regexp(`(?:^|/)(?:migrations|alembic)/`)
	leftoverCode = lazy.Regexp(`^removed\((.*)\)$`)
)

func reportLeftovers(r *run, result *lint.Result) {
	if r.request.Earlier {
		return
	}
	changed, words := changedMembers(r)
	var found []leftover
	for _, t := range r.request.Targets {
		subject := captured(leftoverCode(), t.Code)
		if class, name, ok := strings.Cut(subject, " "); ok {
			if m := (member{class, name}); changed[m].file == "" {
				changed[m] = memberChange{isFunction: true, now: r.presentParameters(m)}
			}
		} else if subject != "" {
			words = append(words, subject)
		}
	}
	for _, m := range slices.SortedFunc(maps.Keys(changed), func(a, b member) int { return strings.Compare(a.name+" "+a.class, b.name+" "+b.class) }) {
		found = append(found, r.memberLeftovers(m, changed[m])...)
	}
	named := fileSet{}
	for _, l := range append(r.dottedLeftovers(words), found...) {
		text, _ := r.tree.Read(l.file)
		offset := l.at(0).Offset
		line, col := 1+strings.Count(string(text[:offset]), "\n"), offset-strings.LastIndex(string(text[:offset]), "\n")
		_, skipped := r.skips[l.file]
		told := slices.ContainsFunc(result.Diagnostics, func(d lint.Diagnostic) bool {
			return d.Path == l.file && d.Line == line && strings.Contains(d.Message, l.at(0).Text)
		})
		switch spec, err := r.locate(l.file); {
		case err != nil || spec.exact(l.file) || skipped || told || isExpected(l.lines, offset, l.raises()):
		case l.sure:
			result.Diagnostics = append(result.Diagnostics, lint.Diagnostic{
				Path: l.file, Line: line, Col: col, Kind: lint.Type, Checker: r.lang.name, Code: "removed(" + l.subject + ")", Message: l.what + " " + l.fault(),
			})
		case grow(named, []string{l.file + " " + l.subject}):
			reason := fmt.Sprintf("line %d may still use %s, which %s", line, l.what, l.fault())
			result.Skipped = append(result.Skipped, lint.Skip{Path: l.file, Reason: reason, Partial: true})
		}
	}
}

// A memberOrigin is a member's declaration.
type memberOrigin struct {
	file       string
	isFunction bool
	parameters *parameters
}

// A memberChange is the loss of a member, or if now is set, a change of a method's parameters. old is nil if it is unknown.
type memberChange struct {
	file       string
	isFunction bool
	old, now   *parameters
}

// breaks reports whether a method's name is called with arguments that it took, and now refuses.
func (c memberChange) breaks(s spelling) bool {
	arguments := s.lines[s.row].Inside(s.col + 1)
	return s.at(1).Text == "(" && c.now.refuse(arguments) && (c.old == nil || !c.old.refuse(arguments))
}

func (r *run) presentParameters(m member) *parameters {
	if homes, _ := r.kinOf(m.class); len(homes) == 1 {
		return membersOf(r.tree, homes[0], false)[m].parameters
	}
	return nil
}

// changedMembers gives those that a change took away or gave other parameters, and the words that can be last in a dotted name which it broke.
func changedMembers(r *run) (changed map[member]memberChange, words []string) {
	changed, kept := map[member]memberChange{}, map[member]memberOrigin{}
	for _, file := range filter(r.request.Changed, lang.Python.Has) {
		if r.verdicts[file].broken() {
			return map[member]memberChange{}, nil
		}
		if !lint.Has(r.tree, file) {
			words = append(words, path.Base(strings.TrimSuffix(outline.Stem(file), "/__init__")))
		}
		now := membersOf(r.tree, file, true)
		maps.Copy(kept, now)
		for m, at := range membersOf(r.request.Base, file, false) {
			switch after, has := now[m]; {
			case strings.HasPrefix(m.name, "__") || suppliedMembers.Has(m.name) || migration().MatchString(file):
			case has && after.parameters != nil && at.parameters != nil && !after.parameters.takeAllOf(at.parameters):
				changed[m] = memberChange{file, true, at.parameters, after.parameters}
			case !has:
				changed[m] = memberChange{file: file, isFunction: at.isFunction}
				if m.class == "" {
					words = append(words, m.name)
				}
			}
		}
	}
	maps.DeleteFunc(changed, func(m member, c memberChange) bool { return c.now == nil && kept[m].file != "" })
	return changed, words
}

// relatedName matches a field that gives another class an attribute.
var relatedName = lazy.Regexp(`^[^(]*\( (?:to = )?["']?(?:\w+ ?\. ?)*(\w+).* related_name = ["'](\w+)["']`)

// membersOf can include what is declared deeper in a class, as an instance's attributes are.
func membersOf(tree lint.Tree, file string, deep bool) map[member]memberOrigin {
	text, _ := tree.Read(file)
	members := map[member]memberOrigin{}
	for _, d := range pythonDeclarations(text) {
		var class string
		if len(d.scopes) > 0 {
			if class = d.scopes[0].At(1).Text; d.scopes[0][0].Text != "class" || len(d.scopes) > 1 && !deep {
				continue
			}
		}
		origin := memberOrigin{file: file, isFunction: d.head.Has("def")}
		if _, again := members[member{class, d.name.Text}]; origin.isFunction && len(d.scopes) == 1 && !again {
			origin.parameters = parametersOf(d)
		}
		members[member{class, d.name.Text}] = origin
		if d.value.Has("related_name") {
			if m := relatedName().FindStringSubmatch(d.value.String()); m != nil {
				members[member{strings.Replace(m[1], "self", class, 1), m[2]}] = memberOrigin{file: file}
			}
		}
	}
	return members
}

// spellings finds the tokens that hold one of some texts. Migrations rightly keep old names.
func (r *run) spellings(texts ...string) (list []spelling) {
	if len(texts) == 0 {
		return nil
	}
	holds := func(s string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s, text) })
	}
	for _, file := range slices.Sorted(maps.Keys(r.index.outlines)) {
		raw, _ := r.tree.Read(file)
		if text := string(raw); holds(text) && !migration().MatchString(file) {
			tokens, _ := lang.PythonSyntax.Tree(text)
			lines := outline.PythonLines(tokens)
			for row, line := range lines {
				for col := range line {
					if holds(line[col].Text) {
						list = append(list, spelling{file, lines, row, col})
					}
				}
			}
		}
	}
	return list
}

// bracket gives the innermost opening bracket around a token, or that it closes. If there is none, its text is empty.
func (s spelling) bracket() spelling {
	end := s.col
	for s.col--; s.col >= 0 && s.col+s.at(0).Span < end; {
		s.col--
	}
	return s
}

var dottedName = lazy.Regexp(`^["'](\w+(?:[.:]\w+)+)["']$`)

// dottedLeftovers finds the strings that named a module of the project, or something in one, and no longer do.
func (r *run) dottedLeftovers(words []string) (list []leftover) {
	aliases := fileSet{}
	for _, s := range r.spellings(words...) {
		name := captured(dottedName(), s.at(0).Text)
		if name == "" || r.index.moduleDepth(r.tree, name, true) > 0 {
			continue
		}
		aliases[name] = aliases[name] || s.at(-1).Text == "=" && s.at(-2).Text == "name" // as a task that keeps its old one
		sure := slices.ContainsFunc(r.request.Targets, func(t lint.Target) bool { return t.Path == s.file && t.Code == "removed("+name+")" })
		if !sure {
			if len(r.request.Changed) == 0 || r.index.moduleDepth(r.request.Base, name, false) == 0 {
				continue
			}
			// A package that is gone as a whole may be installed instead, and a string that is new was written knowingly.
			top, _, _ := strings.Cut(name, ".")
			old, _ := r.request.Base.Read(s.file)
			sure = r.index.moduleDepth(r.request.Base, name, false) > 1 && r.index.moduleDepth(r.tree, top, true) > 0 && strings.Contains(string(old), s.at(0).Text)
		}
		list = append(list, leftover{spelling: s, subject: name, what: "`" + name + "`", sure: sure && s.isImported()})
	}
	return slices.DeleteFunc(list, func(l leftover) bool { return aliases[l.subject] })
}

// isImported tells a string that is given to be imported from one that may name a logger, a route or a key.
func (s spelling) isImported() bool {
	first := s.lines[s.row][0].Text
	isSetting := strings.Contains(s.file, "settings") && first == strings.ToUpper(first) && s.lines[s.row].At(1).In("= + :") && !strings.Contains(first, "LOGGER")
	isLoaded := s.at(-1).Text == "(" && s.at(-2).In("include import_module import_string patch") && !s.lines[s.row].Has("create")
	return isLoaded || isSetting && s.at(1).Text != ":" && s.at(-2).Text != "getLogger"
}

// moduleDepth counts the parts of a dotted name that are a module's, or gives 0 if the name leads nowhere.
// If lenient is set, a module that makes or takes names unseen has them all.
func (x *index) moduleDepth(tree lint.Tree, name string, lenient bool) (depth int) {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ':' })
	for root := range x.modules[parts[0]] {
		for n, found := len(parts), false; n > depth && !found; n-- {
			module := path.Join(root, path.Join(parts[:n]...))
			for _, f := range slices.Concat(tree.List(path.Dir(module)), tree.List(module)) {
				isModule := outline.Stem(f.Path) == module || f.Path == module+"/__init__.py" || n == len(parts) && path.Dir(f.Path) == module
				if !isModule || !lang.List(".py .pyi .pyx .so .pyd").Has(path.Ext(f.Path)) {
					continue
				}
				found = true
				text, _ := tree.Read(f.Path)
				code, _, _ := lang.PythonSyntax.Strip(string(text))
				if n == len(parts) || len(outline.WordOffsets([]byte(code), parts[n])) > 0 ||
					lenient && (!lang.Python.Has(f.Path) || starImport().MatchString(code) || makesNames(code)) {
					depth = n
				}
			}
		}
	}
	return depth
}

func makesNames(code string) bool {
	return dynamicNames().MatchString(code) || strings.Contains(code, "__getattr")
}
