package lsp

import (
	"slices"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
)

// rust finds and renames symbols. Cargo checks the code, so no file's dependents are needed.
var rust = &language{
	outline: func(_ string, text []byte) *outline.File { return outline.Opaque(text, outline.Everything, nil) },
	adjust:  func(r *spec) { r.reportsStatus = true },
	naming: naming{
		syntax:   lang.Of("_.rs").Syntax,
		declares: func(before, _ string) bool { return !rustUse().MatchString(before) },
		topLevel: lazy.Regexp(`(?m)^(?:pub(?:\(\w+\))? |async |unsafe )*` +
			`(?:(struct|enum|trait|type|static|const)|(?:const )?fn) (\w+)`),
		// An impl block owns its members, but does not declare its type. Comments and attributes come before a declaration's start.
		amend: func(n *navigation, file string, listed []declaration) []declaration {
			for i, d := range listed {
				listed[i].start = max(d.start, d.at-len(lineBefore(n.text(file).text, d.at)))
			}
			return slices.DeleteFunc(listed, func(d declaration) bool { return d.kind == "object" })
		},
		reserved: `as async await break const continue crate dyn else enum extern false fn for gen if impl in let loop match mod move mut
			pub ref return self Self static struct super trait true try type unsafe use where while yield`,
		strict: true, linked: true,
		lookup: lazy.Regexp(`\b(with|default|skip_serializing_if|serialize_with|deserialize_with)\s*=\s*"$`),
		fixed: func(d declaration, header, newName string) string {
			switch {
			case !d.member && (d.name == "main" || newName == "main"):
				return "a program starts at main"
			case rustExport().MatchString(header):
				return "other programs link to it by its name"
			}
			return ""
		},
	},
}

var (
	rustUse    = lazy.Regexp(`(\.|::|->|[=!&]|\breturn)\s*$`)
	rustExport = lazy.Regexp(`\bextern\b|no_mangle`)
)
