package golang

import (
	"go/types"
	"slices"
	"strings"
)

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
