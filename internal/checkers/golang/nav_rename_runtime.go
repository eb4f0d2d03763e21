package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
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

// wellKnown lists the methods that widely used packages look for at run time, in
// values whose own package need not import them.
var wellKnown = []struct {
	iface, method, signature string
	beside                   string // another method that the type must have for anyone to look
}{
	{"error", "Error", "() (string)", ""},
	{"fmt.Stringer", "String", "() (string)", ""},
	{"fmt.GoStringer", "GoString", "() (string)", ""},
	{"fmt.Formatter", "Format", "(fmt.State, rune) ()", ""},
	{"fmt.Scanner", "Scan", "(fmt.ScanState, rune) (error)", ""},
	{"the interface of errors.Unwrap", "Unwrap", "() (error)", ""},
	{"the interface of errors.Is", "Unwrap", "() ([]error)", ""},
	{"the interface of errors.Is", "Is", "(error) (bool)", ""},
	{"the interface of errors.As", "As", "(any) (bool)", ""},
	{"net.Error", "Timeout", "() (bool)", "Error"},
	{"net.Error", "Temporary", "() (bool)", "Error"},
	{"json.Marshaler", "MarshalJSON", "() ([]byte, error)", ""},
	{"json.Unmarshaler", "UnmarshalJSON", "([]byte) (error)", ""},
	{"the interface of omitzero in encoding/json", "IsZero", "() (bool)", ""},
	{"encoding.TextMarshaler", "MarshalText", "() ([]byte, error)", ""},
	{"encoding.TextUnmarshaler", "UnmarshalText", "([]byte) (error)", ""},
	{"encoding.TextAppender", "AppendText", "([]byte) ([]byte, error)", ""},
	{"encoding.BinaryMarshaler", "MarshalBinary", "() ([]byte, error)", ""},
	{"encoding.BinaryUnmarshaler", "UnmarshalBinary", "([]byte) (error)", ""},
	{"encoding.BinaryAppender", "AppendBinary", "([]byte) ([]byte, error)", ""},
	{"xml.Marshaler", "MarshalXML", "(*xml.Encoder, xml.StartElement) (error)", ""},
	{"xml.Unmarshaler", "UnmarshalXML", "(*xml.Decoder, xml.StartElement) (error)", ""},
	{"xml.MarshalerAttr", "MarshalXMLAttr", "(xml.Name) (xml.Attr, error)", ""},
	{"xml.UnmarshalerAttr", "UnmarshalXMLAttr", "(xml.Attr) (error)", ""},
	{"gob.GobEncoder", "GobEncode", "() ([]byte, error)", ""},
	{"gob.GobDecoder", "GobDecode", "([]byte) (error)", ""},
	{"yaml.Marshaler", "MarshalYAML", "", ""},
	{"yaml.Unmarshaler", "UnmarshalYAML", "", ""},
	{"sql.Scanner", "Scan", "(any) (error)", ""},
	{"driver.Valuer", "Value", "() (driver.Value, error)", ""},
	{"slog.LogValuer", "LogValue", "() (slog.Value)", ""},
	{"flag.Getter", "Get", "() (any)", "Set"},
	{"the interface of boolean flags", "IsBoolFlag", "() (bool)", "Set"},
	{"io.WriterTo", "WriteTo", "(io.Writer) (int64, error)", ""},
	{"io.ReaderFrom", "ReadFrom", "(io.Reader) (int64, error)", ""},
	{"io.StringWriter", "WriteString", "(string) (int, error)", "Write"},
	{"io.ByteReader", "ReadByte", "() (byte, error)", "Read"},
	{"io.Seeker", "Seek", "(int64, int) (int64, error)", "Read"},
	{"io.ReadCloser", "Close", "() (error)", "Read"},
	{"io.WriteCloser", "Close", "() (error)", "Write"},
	{"http.Handler", "ServeHTTP", "(http.ResponseWriter, *http.Request) ()", ""},
	{"http.Flusher", "Flush", "() ()", "WriteHeader"},
	{"http.Hijacker", "Hijack", "", "WriteHeader"},
	{"the interface of http.ResponseController", "Unwrap", "() (http.ResponseWriter)", ""},
}

// wellKnownInterface names the interface, if any, that a type implements with its method of one name, were it called another.
func wellKnownInterface(set methodSet, name, called string) string {
	method := set.find(name)
	if method == nil {
		return ""
	}
	signature := tupleText(method.Signature().Params()) + " " + tupleText(method.Signature().Results())
	for _, k := range wellKnown {
		if k.method == called && slices.Contains([]string{"", signature}, k.signature) && (k.beside == "" || set.find(k.beside) != nil) {
			return k.iface
		}
	}
	return ""
}

var usualSpelling = strings.NewReplacer("interface{}", "any", "uint8", "byte", "int32", "rune")

func tupleText(tuple *types.Tuple) string {
	var list []string
	for v := range tuple.Variables() {
		list = append(list, types.TypeString(types.Unalias(v.Type()), (*types.Package).Name))
	}
	return "(" + usualSpelling.Replace(strings.Join(list, ", ")) + ")"
}
