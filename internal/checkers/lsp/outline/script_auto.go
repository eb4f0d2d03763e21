package outline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

var (
	// autoImport matches a line that gives a name to an export of a module, or that exports a module's types globally.
	autoImport = lazy.Regexp(`(?m)^[ \t]*(?:(?:export )?(?:const |readonly )?['"]?([\w$]+)['"]?: (?:\w+<)*typeof ` +
		`import\(['"]([^'"]+)['"]\)(?:\[['"]([\w$]+)['"]\]|\.([\w$]+))|  export type \{([^}\n]*)\} from ['"]([^'"]+)['"]|import\(['"]).*$`)
	// exportList matches the names that a line exports from a module.
	exportList = lazy.Regexp(`(?m)^[ \t]*export (?:type )?\{([^}\n]*)\} from`)
)

// outlineAutoImports outlines the declarations that let files use names without importing them.
// A change then reaches only the files that spell the name.
func outlineAutoImports(file string, text []byte) *File {
	o := outlineModule(file, autoImport().ReplaceAll(text, nil))
	for _, m := range autoImport().FindAllStringSubmatch(string(text), -1) {
		if lang.IsInstalled(m[2] + m[6]) {
			continue
		}
		for _, key := range specifierKeys(file, m[2]+m[6]) {
			if m[1] != "" {
				o.Imports = append(o.Imports, Binding{key, m[3] + m[4], Implicit + m[1]})
			}
			for item := range strings.SplitSeq(m[5], ",") {
				if remote, local := exportItem(item); local != "" {
					o.Imports = append(o.Imports, Binding{key, remote, Implicit + local})
				}
			}
		}
	}
	return o
}

// exportItem reads `a` or `a as b`.
func exportItem(item string) (remote, local string) {
	remote, local, _ = strings.Cut(strings.TrimSpace(item), " as ")
	return remote, cmp.Or(local, remote)
}

// HasAutoImports reports whether a file has the name of the declarations that Nuxt and its kin generate.
func HasAutoImports(file string) bool {
	return strings.HasSuffix(file, "imports.d.ts") || strings.HasSuffix(file, "components.d.ts")
}

// WithoutAutoImports takes some names out of such declarations.
func WithoutAutoImports(text []byte, names map[string]bool) []byte {
	text = exportList().ReplaceAllFunc(text, func(head []byte) []byte {
		list := exportList().FindSubmatch(head)[1]
		kept := slices.DeleteFunc(bytes.Split(list, []byte(",")), func(item []byte) bool { _, local := exportItem(string(item)); return names[local] })
		return bytes.Replace(head, list, bytes.Join(kept, []byte(",")), 1)
	})
	return autoImport().ReplaceAllFunc(text, func(line []byte) []byte {
		if names[string(autoImport().FindSubmatch(line)[1])] {
			return nil
		}
		return line
	})
}
