package shell

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"squiggle/internal/fspath"
)

// maxReplaced bounds the values in a word with ${a/b/c}, whose result is as long as their product.
const maxReplaced = 1024

// An expansion is the shell's variables as one word sees them.
type expansion struct {
	*shell
	defaulted map[string]bool // in ${name:-default}, the default is the best guess
	replaces  int
	followed  map[syntax.Node]string
}

func (e *expansion) Get(name string) expand.Variable {
	v := e.shell.Get(name)
	size := len(v.Str)
	for _, item := range v.List {
		size += len(item) + 1
	}
	e.spend(size)
	switch {
	case v.Str == Unknown && e.defaulted[name]:
		return expand.Variable{}
	case e.replaces > 0 && size > maxReplaced:
		return scalar(Unknown)
	}
	return v
}

func (e *expansion) Set(name string, v expand.Variable) error {
	e.set(name, v.String())
	return nil
}

func (e *expansion) Each(func(string, expand.Variable) bool) {}

// prepare follows a word's substitutions, and returns how to expand it, or nil if it cannot be.
func (s *shell) prepare(word *syntax.Word) *expand.Config {
	e := &expansion{shell: s, defaulted: map[string]bool{}, followed: s.substitutions(word)}
	plain := true
	syntax.Walk(word, func(node syntax.Node) bool {
		if glob, ok := node.(*syntax.ExtGlob); ok && glob.Op == syntax.GlobExcept {
			plain = false
		}
		p, ok := node.(*syntax.ParamExp)
		if !ok {
			_, substituted := e.followed[node]
			return !substituted
		}
		if p.Param == nil || p.Flags != nil || len(p.Modifiers) > 0 || p.Excl {
			plain = false
			return false
		}
		unknown := !Known(s.Get(p.Param.Value).String())
		switch {
		case p.Repl != nil:
			e.replaces++
		case p.Exp != nil && p.Exp.Word != nil && Among(p.Exp.Op.String(), "- :- = :="):
			e.defaulted[p.Param.Value] = true
		case unknown && (p.Slice != nil || p.Length || p.Index != nil):
			plain = false
		}
		return true
	})
	if !plain || e.replaces > 2 || e.replaces > 0 && word.End().Offset()-word.Pos().Offset() > maxReplaced {
		return nil
	}
	config := &expand.Config{
		Env: e, ExtGlob: true,
		GlobStar: s.options["globstar"] || s.deleting, DotGlob: s.options["dotglob"], NullGlob: s.options["nullglob"],
		NoCaseGlob: s.options["nocaseglob"],
		ProcSubst:  func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			text := e.followed[node]
			s.spend(len(text))
			if e.replaces > 0 && len(text) > maxReplaced {
				text = Unknown
			}
			_, err := io.WriteString(w, text)
			return err
		},
	}
	if Known(s.dir) {
		config.ReadDir2 = s.readDir
	}
	return config
}

func (s *shell) readDir(dir string) ([]fs.DirEntry, error) {
	s.step()
	switch info, err := os.Stat(dir); {
	case err != nil && dir == s.dir: // the line makes it
	case err != nil:
		return nil, fs.ErrNotExist
	case !info.IsDir(): // opening a pipe would block
		return nil, syscall.ENOTDIR
	}
	entries, _ := os.ReadDir(dir) // a glob matches nothing in what cannot be read
	return entries, nil
}

// substitutions follows the commands that stand in a node, and returns what each prints.
func (s *shell) substitutions(node syntax.Node) map[syntax.Node]string {
	printed := map[syntax.Node]string{}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			out := s.substitute(node.Stmts)
			s.recall(out.Sources)
			printed[node] = out.Text
		case *syntax.ProcSubst:
			printed[node] = s.substitute(node.Stmts).Text
		default:
			return true
		}
		return false
	})
	return printed
}

func (r *run) recall(sources []string) {
	r.substituted = append(r.substituted, sources...)
	r.substituted = r.substituted[max(len(r.substituted)-maxSources, 0):]
}

func (s *shell) substitute(stmts []*syntax.Stmt) Stream {
	child := s.fork()
	child.toFile, child.inner = false, true
	out := child.capture(func() { child.block(stmts) })
	if len(stmts) == 1 && stmts[0].Cmd == nil {
		return Opaque // $(< file)
	}
	return out
}

// fields expands words as the arguments of a command.
func (s *shell) fields(words ...*syntax.Word) (fields []string) {
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
			fields = append(fields, text)
			continue
		}
		config := s.prepare(word)
		if config == nil {
			fields = append(fields, Unknown)
			continue
		}
		before := s.steps
		for field, err := range expand.FieldsSeq(config, word) {
			if err != nil {
				field = Unknown
			} else if s.steps > before { // a glob has read a folder, and on Windows joins its matches with backslashes
				field = s.slashedMatch(field)
			}
			s.spend(len(field) + 64)
			fields = append(fields, globNative(config, field)...)
		}
	}
	return fields
}

// slashedMatch leaves a pattern that has matched nothing as it is.
func (s *shell) slashedMatch(field string) string {
	if slashed := filepath.ToSlash(field); slashed != field && fspath.Exists(join(s.dir, field)) {
		return slashed
	}
	return field
}

// globNative expands a pattern that names a drive as Git Bash does, in which the expander has found nothing.
func globNative(config *expand.Config, field string) []string {
	if native := fspath.Native(field); native != field && field[0] == '/' && strings.ContainsAny(field, "*?") {
		word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: filepath.ToSlash(native)}}}
		if matches, err := expand.Fields(config, word); err == nil {
			for i := range matches {
				matches[i] = filepath.ToSlash(matches[i])
			}
			return matches
		}
	}
	return []string{field}
}

// literal expands a word as the value of an assignment.
func (s *shell) literal(word *syntax.Word) string { return s.whole(expand.Literal, word) }

func (s *shell) whole(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if config := s.prepare(word); config != nil {
		if text, err := how(config, word); err == nil {
			return text
		}
	}
	return Unknown
}

// document gives the text of a here-document.
func (s *shell) document(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return r.Hdoc.Lit()
	}
	return s.whole(expand.Document, r.Hdoc)
}
