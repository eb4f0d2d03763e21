package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A function that states no result type can change its type by any edit of its body, or of what that uses. So by the text alone a change
// reaches its users, and theirs in turn. A server that infers types knows better, and gives a file's signature: its declarations, with
// every type written out. Dependents are checked nearest first, and a change is followed no further than signatures carry it.

// A signature is all that other files can see of one.
type signature struct {
	*outline.File
	// private has the members whose types are left out. Only an index, as in x["name"], or an ignored error can reach them.
	private []string
}

var (
	privateMember = lazy.Regexp(`(?m)^\s*private (?:[a-z]+ )*([\w$]+)`)
	quotedWord    = lazy.Regexp("[\"'`]([\\w$]+)[\"'`]")
	dottedWord    = lazy.Regexp(`\.([\w$]+)`)
	typeQuery     = lazy.Regexp(`\btypeof [\w$.]+`)
)

// askSignature is a spec's signature for our own server.
func askSignature(ctx context.Context, s *server, file string) *signature {
	if source, _ := s.tree.Read(file); outline.IsRetyped(file, string(source)) {
		return nil
	}
	var text string
	if err := s.call(ctx, "squiggle/signature", s.about(file), &text); err != nil || text == "" {
		return nil // The file's dependents are then checked.
	}
	private := allCaptured(privateMember, text)
	queries := strings.Join(typeQuery().FindAllString(text, -1), " ")
	if slices.ContainsFunc(append(allCaptured(quotedWord, text), allCaptured(dottedWord, queries)...), setOf(private).has) {
		return nil // A type is given as that of a private member.
	}
	return &signature{outline.Script(file, []byte(text)), private}
}

func allCaptured(pattern lazy.Pattern, text string) []string {
	return mapped(pattern().FindAllStringSubmatch(text, -1), func(m []string) string { return m[1] })
}

// sign records the signature of a file that a server has just checked, if others import it.
func (r *run) sign(s *server, file string, into *memo) {
	imported := func(key string) bool { return len(r.index.importers[key]) > 0 }
	if s.spec.signature != nil && slices.ContainsFunc(r.index.keysOf(file), imported) {
		into.signatures[file] = s.spec.signature(r.ctx, s, file)
	}
}

type dialectsParams struct {
	TextDocument textDocument `json:"textDocument"`
	URIs         []string     `json:"uris"`
	// Ambient has the files that declare something for a whole project.
	Ambient []string `json:"ambient"`
}

// dialects gives a text for each of some files, which is the same for those whose projects infer types alike.
// Where no server can tell, each configuration is taken to differ.
func (r *run) dialects(files []string) map[string]string {
	var answers []string
	signed := filter(append(r.named.sorted(), files...), func(file string) bool { _, ok := r.memo.signatures[file]; return ok })
	if len(signed) > 0 && len(r.needsCopy) == 0 {
		spec, _ := r.locate(signed[0]) // Its server can read any project's options.
		_ = r.use(r.ctx, spec, r.viewOf(r.tree), func(s *server) error {
			params := dialectsParams{s.about(signed[0]).TextDocument, mapped(files, s.uri), mapped(r.index.ambient(), s.uri)}
			_ = s.call(r.ctx, "squiggle/dialects", params, &answers)
			return nil
		})
	}
	dialects := map[string]string{}
	for i, file := range files {
		if len(answers) == len(files) {
			dialects[file] = answers[i]
		} else {
			dialects[file], _ = configuredEntry(r.tree, file, "tsconfig.json", "jsconfig.json")
		}
	}
	return dialects
}

// ambient lists the files that declare or bring in what needs no import.
func (x *index) ambient() (files []string) {
	global := func(d outline.Decl) bool {
		return slices.Contains(d.Names, outline.Everywhere) || slices.Contains(d.Edited, outline.Everywhere)
	}
	for file, o := range x.outlines {
		if slices.ContainsFunc(o.Decls, global) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// crossings lists the files that a change reaches from another dialect. A signature is that of a file in its own project,
// and tells nothing of the types that they infer for it. If a name that needs no import can cross, ok is false.
func (r *run) crossings(reach *impact, wanted fileSet) (files []string, ok bool) {
	dialects := r.dialects(setOf(slices.AppendSeq(wanted.sorted(), maps.Keys(reach.names))).sorted())
	mixed := len(setOf(slices.Collect(maps.Values(dialects)))) > 1
	for file, names := range reach.names {
		if mixed && (names[outline.Everywhere] || len(reach.spread) > 0) {
			return nil, false
		}
		for _, key := range r.index.keysOf(file) {
			for importer := range r.index.importers[key] {
				if reach.names[importer] != nil && dialects[importer] != dialects[file] {
					files = append(files, importer)
				}
			}
		}
	}
	return files, true
}

// A narrowing follows a request's change through signatures.
type narrowing struct {
	*run
	// wanted has the files that may be checked, and reach is how the change gets to them by the text alone.
	wanted fileSet
	reach  *impact
	base   *memo
	// keys are those by which the files of reach are imported.
	keys fileSet
	// prying has the wanted files that could reach a private member of each name, once that is needed.
	prying map[string][]string
}

// examineReached checks those of the wanted files that the change does reach, and takes the others out.
func (r *run) examineReached(reach *impact, wanted fileSet) {
	n := &narrowing{run: r, wanted: wanted, reach: reach, base: newMemo(r.request.Base, r.disk), keys: fileSet{}}
	if i := r.memoOf(r.request.Base); i >= 0 {
		n.base = r.memos[i]
	}
	for len(reach.queue) > 0 {
		reach.finish() // Signatures may stop the change short of the globals that it seems to reach.
	}
	crossings, ok := r.crossings(reach, wanted)
	if !ok {
		return
	}
	for file := range reach.names {
		maps.Copy(n.keys, setOf(r.index.keysOf(file)))
	}
	s := r.index.impactOf(r.request.Base, r.request.Changed)
	s.narrowing = n
	for _, file := range crossings {
		s.mark(file, slices.Collect(maps.Keys(reach.imported[file])))
	}
	reached := s.finish()
	r.memo.inheritAll(n.base, func(file string) bool { return !reached[file] && wanted[file] })
	maps.DeleteFunc(wanted, func(file string, _ bool) bool { return !reached[file] && !r.asked[file] })
}

// prepare gets the signatures of the files that a change has just reached.
func (n *narrowing) prepare(files []string) {
	// Showing a server the earlier version, and then the present again, takes about as long as checking this many files.
	worthLookingBack := 10
	if n.lang.linter {
		worthLookingBack = 2
	}
	files = filter(files, n.wanted.has)
	n.examine(setOf(files))
	unknown := filter(files, func(file string) bool { return n.memo.signatures[file] != nil && n.base.signatures[file] == nil })
	unchecked := filter(n.wanted.sorted(), func(file string) bool { _, done := n.verdicts[file]; return !done })
	if len(unchecked) < worthLookingBack || len(n.deferred) > 0 || len(n.needsCopy) > 0 || !n.onlyEdited() {
		return
	}
	n.byServer(unknown, func(spec *spec, files []string) {
		_ = n.use(n.ctx, spec, n.viewOf(n.request.Base), func(s *server) error { // A failure shows again with the next file.
			for _, file := range files {
				n.sign(s, file, n.base)
			}
			return nil
		})
	})
}

// onlyEdited reports whether the change is to the texts of sources alone, so that documents can show the version before it.
func (n *narrowing) onlyEdited() bool {
	return !slices.ContainsFunc(n.request.Changed, func(file string) bool {
		return !n.lang.isSource(file) || !lint.Has(n.request.Base, file) || !lint.Has(n.tree, file)
	})
}

// changed gives the names that differ in a file's signature, or whose declarations there use one of some imported names.
// It gives nil if the signatures cannot tell.
func (n *narrowing) changed(file string, imported map[string]bool) map[string]bool {
	old, now := n.base.signatures[file], n.memo.signatures[file]
	if old == nil || now == nil || slices.ContainsFunc(now.private, func(name string) bool { return n.priedInto(file, name) }) {
		return nil
	}
	// An inferred type can name what its file never does: as a global, by an import of its own, or in a module that is imported whole.
	names := maps.Clone(n.reach.spread)
	maps.DeleteFunc(names, func(name string, _ bool) bool { return now.Exports[name] })
	for _, b := range now.Imports {
		if b.Remote == "" && b.Local != "" && n.keys[b.Key] {
			names[b.Local] = true
		}
	}
	maps.Copy(names, imported)
	grow(names, outline.ChangedNames(old.File, now.File))
	return visibleIn(now.Union(old.File), names)
}

// priedInto reports whether a wanted file, other than the one given, has a name as a string, or as a member if it ignores errors.
func (n *narrowing) priedInto(file, name string) bool {
	if n.prying == nil {
		n.prying = map[string][]string{}
		for other := range n.wanted {
			data, _ := n.tree.Read(other)
			text := string(data)
			words := allCaptured(quotedWord, text)
			if strings.Contains(text, "@ts-") {
				words = append(words, allCaptured(dottedWord, text)...)
			}
			for _, word := range words {
				n.prying[word] = append(n.prying[word], other)
			}
		}
	}
	return slices.ContainsFunc(n.prying[name], func(other string) bool { return other != file })
}
