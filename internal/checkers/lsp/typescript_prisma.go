package lsp

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

func isSchema(file string) bool { return path.Ext(file) == ".prisma" }

// reviewSchemas waits for Prisma's client to be generated from a changed schema.
func (r *run) reviewSchemas(changed []string) {
	for _, schema := range filter(changed, isSchema) {
		if clientTime(r.tree, schema) == 0 || replacesClient(r.disk.tree, schema) {
			continue
		}
		r.skips[schema] = lint.Skip{Reason: "Prisma's client is older than the schema; run `npx prisma generate`", Retry: true}
		for _, v := range r.verdicts {
			for i := 0; i < len(v.errors) && !v.broken(); i++ {
				v.errors[i].Help = runFirst("npx prisma generate")
			}
		}
	}
}

// replacesClient reports whether a file is a schema, and the client on disk is that of its text on disk.
func replacesClient(present lint.Tree, file string) bool {
	return isSchema(file) && clientTime(present, file) >= max(modified(absolute(present.Root(), file)), 1)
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
