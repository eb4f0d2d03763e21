package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/lint"
)

// encoders are the keys of struct tags whose libraries fall back on the field's own name.
var encoders = []string{"json", "yaml", "toml", "xml", "bson", "msgpack", "cbor", "mapstructure", "db", "csv", "form"}

// noteSerialized says which keys follow a field's name. The tags of its struct show how that is encoded.
// With none it may still be, by any code that is handed a value.
func (r *renamer) noteSerialized() {
	if !token.IsExported(r.from) && !token.IsExported(r.to) {
		return
	}
	for _, e := range filter(r.group, func(e *entity) bool { return e.kind == "field" }) {
		form := r.formOf(e)
		field, ok := form.node.(*ast.Field)
		if !ok {
			continue
		}
		used := filter(encoders, func(key string) bool {
			return slices.ContainsFunc(form.siblings, func(f *ast.Field) bool { return tagOf(f, key) != "" })
		})
		unnamed := filter(used, func(key string) bool { return tagOf(field, key) == "" || tagOf(field, key)[0] == ',' })
		var text string
		switch {
		case !token.IsExported(r.from):
			text = fmt.Sprintf("%s is exported now, so encoders such as encoding/json start to write it", r.to)
		case len(used) == 0:
			text = fmt.Sprintf("if %s is marshalled, the key %s changes with the field; a tag such as `json:%q` keeps it",
				e.owner(), r.from, r.from)
		case len(unnamed) > 0:
			text = fmt.Sprintf("no %s tag names the field, so its key changes with it; a tag with the old key keeps it",
				strings.Join(unnamed, " or "))
		default:
			continue
		}
		r.result.Serialized = append(r.result.Serialized, lint.Remark{At: r.symbol(e).At, Text: text})
	}
}

func tagOf(field *ast.Field, key string) string {
	if field.Tag == nil {
		return ""
	}
	tag, _ := strconv.Unquote(field.Tag.Value) // the parser has accepted it
	return reflect.StructTag(tag).Get(key)
}

// noteTemplates adds the actions, such as {{.Name}}, that select a member in Go files that do not change.
// Those that change have all their mentions listed.
func (r *renamer) noteTemplates() {
	if r.target.owner() == "" || !token.IsExported(r.from) {
		return
	}
	action := regexp.MustCompile(`\{\{[^{}\n]*\.(` + r.from + `)\b`)
	for _, s := range r.filesWith(r.ownFiles(), r.from) {
		text, err := r.read(s)
		if err != nil || r.result.Files[s.path] != nil {
			continue
		}
		for _, m := range action.FindAllSubmatchIndex(text, -1) {
			if !slices.Contains(r.identOffsets(s, r.from), m[2]) {
				r.result.Left = append(r.result.Left, r.placeAt(s, m[2]))
			}
		}
	}
}
