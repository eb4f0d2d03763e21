package lsp

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

var cutType = lazy.Regexp(`\bUn(?:known|bound)\b`)

// settlePyright checks the files that a whole run would come to first, if they can decide the type of an attribute that the given ones use.
func settlePyright(r *run, s *server, files []string) error {
	names := r.index.tangledAttributes()
	usesOne := func(file string) bool {
		text, _ := r.tree.Read(file)
		return slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(text, []byte("."+name)) })
	}
	if len(names) > 0 && !slices.ContainsFunc(files, usesOne) {
		names = nil
	}
	// A cycle that goes through functions shows only in the gap that it leaves in a type.
	suspects := fileSet{}
	if slices.ContainsFunc(r.again.messages, cutType().MatchString) {
		suspects = r.index.mutualImports(files)
	}
	if len(names)+len(suspects) == 0 {
		return nil
	}
	last := slices.MaxFunc(files, inPyrightsOrder)
	first := filter(slices.SortedFunc(maps.Keys(r.index.outlines), inPyrightsOrder), func(file string) bool {
		spec, err := r.locate(file)
		return err == nil && spec.key() == s.spec.key() && !spec.excludes(file) && inPyrightsOrder(file, last) <= 0 &&
			(suspects[file] || len(names) > 0 && usesOne(file))
	})
	grow(s.failing, first) // or it answers from memory
	if err := s.resendFailing(r.ctx, first); err != nil {
		return err
	}
	for _, file := range first {
		if _, err := pullDocument(r.ctx, s, file); err != nil {
			return err
		}
	}
	return nil
}

// inPyrightsOrder puts a folder's files before its folders.
func inPyrightsOrder(a, b string) int {
	key := func(file string) string {
		folder, name := path.Split(file)
		return strings.ReplaceAll(folder, "/", "\x01") + "\x00" + name
	}
	return strings.Compare(key(a), key(b))
}

// mutualImports gives the pairs of modules that import each other, and of which some files import one.
func (x *index) mutualImports(files []string) fileSet {
	imports := func(importer, file string) bool {
		return importer != file && slices.ContainsFunc(x.keysOf(file), func(key string) bool { return x.importers[key][importer] })
	}
	found := fileSet{}
	for module := range x.outlines {
		if slices.ContainsFunc(files, func(file string) bool { return imports(file, module) }) {
			for _, key := range x.keysOf(module) {
				for other := range x.importers[key] {
					if imports(module, other) {
						found[module], found[other] = true, true
					}
				}
			}
		}
	}
	return found
}

// tangledAttributes lists the attributes that modules may infer from each other, and those that are inferred from one of these.
func (x *index) tangledAttributes() []string {
	type attribute struct{ file, name string }
	sources := map[attribute][]attribute{}
	for file, o := range x.outlines {
		if len(o.Inferred) == 0 {
			continue
		}
		for _, key := range x.keysOf(file) {
			for importer := range x.importers[key] {
				for name, members := range x.outlines[importer].Inferred {
					for _, member := range members {
						if user := (attribute{importer, name}); o.Inferred[member] != nil && importer != file {
							sources[user] = append(sources[user], attribute{file, member})
						}
					}
				}
			}
		}
	}
	for count := 0; count != len(sources); {
		count = len(sources)
		maps.DeleteFunc(sources, func(_ attribute, from []attribute) bool {
			return !slices.ContainsFunc(from, func(a attribute) bool { return sources[a] != nil })
		})
	}
	return mapped(slices.Collect(maps.Keys(sources)), func(a attribute) string { return a.name })
}
