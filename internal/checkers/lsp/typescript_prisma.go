package lsp

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

func isSchema(file string) bool { return path.Ext(file) == ".prisma" }

// hasClient reports whether a file is a schema that Prisma has generated code from.
func hasClient(tree lint.Tree, file string) bool {
	return isSchema(file) && clientTime(tree, file) != 0
}

// reviewSchemas waits for Prisma's client to be generated from the schemas that have changed, in this step or an earlier one.
func (r *run) reviewSchemas(changed []string) {
	grow(r.index.schemas, filter(changed, isSchema))
	for schema := range r.index.schemas {
		if !hasClient(r.tree, schema) || isGenerated(r.disk.tree, schema) {
			continue
		}
		if slices.Contains(changed, schema) {
			r.skips[schema] = lint.Skip{Reason: "Prisma's client is older than the schema; run `npx prisma generate`", Retry: true}
		}
		for _, v := range r.verdicts {
			for i := 0; i < len(v.errors) && !v.broken(); i++ {
				v.errors[i].Help = runFirst("npx prisma generate")
			}
		}
	}
}

// isGenerated reports whether the client on disk is that of a schema's text on disk.
func isGenerated(present lint.Tree, schema string) bool {
	return clientTime(present, schema) >= max(modified(absolute(present.Root(), schema)), 1)
}

// replacesClient reports whether a file is a schema whose client has been generated since an earlier tree, which holds no client of its own.
func replacesClient(earlier, present lint.Tree, file string) bool {
	if !isSchema(file) || !isGenerated(present, file) {
		return false
	}
	folders := setOf(mapped(prismaClient(present, file), filepath.Dir))
	return !slices.ContainsFunc(lint.Diff(earlier, present), func(name string) bool {
		return !lang.IsInstalled(name) && slices.ContainsFunc(lint.Parents(name), func(dir string) bool { return folders[absolute(present.Root(), dir)] })
	})
}

// clientTime gives when a schema's client was generated, or 0.
func clientTime(tree lint.Tree, schema string) int64 {
	return slices.Max(append(mapped(prismaClient(tree, schema), modified), 0))
}

var prismaOutput = lazy.Regexp(`(?m)^\s*output\s*=\s*"([^"]+)"`)

// prismaClient lists the absolute paths that may be files of a schema's client.
func prismaClient(tree lint.Tree, schema string) (names []string) {
	for _, file := range lint.Matching(tree, lint.Parents(schema), isSchema) {
		text, _ := tree.Read(file)
		for _, m := range prismaOutput().FindAllSubmatch(text, -1) {
			dir := absolute(tree.Root(), path.Join(path.Dir(file), string(m[1])))
			entries, _ := os.ReadDir(dir)
			names = append(names, mapped(entries, func(e os.DirEntry) string { return filepath.Join(dir, e.Name()) })...)
		}
	}
	return append(names, mapped(modulesAbove(absolute(tree.Root(), schema)), defaultClient)...)
}

// defaultClient gives the declarations of Prisma's client in a node_modules. They are beside the real folder of @prisma/client.
func defaultClient(modules string) string {
	if real, err := filepath.EvalSymlinks(absolute(modules, "@prisma/client")); err == nil {
		modules = filepath.Join(real, "../..")
	}
	return absolute(modules, ".prisma/client/index.d.ts")
}
