package rules

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// xmlTemplate matches the tags of template languages that can stand where XML allows no text.
var xmlTemplate = lazy.Regexp(`\{\{|\{%|<%|<\?php|<\?=|<#|\$\{|@\w+@|(?m)^\s*#(?:if|foreach|set)\b`)

var entityName = lazy.Regexp(`&([\w.:-]+);`)

func parseXML(src *source) *syntaxError {
	decoder := xml.NewDecoder(strings.NewReader(src.text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if strings.Contains(src.text, "<!DOCTYPE") { // which may define any entity
		decoder.Entity = map[string]string{}
		for _, m := range entityName().FindAllStringSubmatch(src.text, -1) {
			decoder.Entity[m[1]] = ""
		}
	}
	f := firstXMLError(decoder)
	if f == nil || f.passedOver {
		return f
	}
	if _, line := src.line(src.at(f.offset).Line); xmlTemplate().MatchString(line) || strings.Contains(src.text, "{%") {
		return template
	}
	return f
}

// firstXMLError adds the rules of well-formedness that the decoder leaves to its caller. Several top elements pass, as in a fragment.
func firstXMLError(decoder *xml.Decoder) *syntaxError {
	for depth := 0; ; {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if failure, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return &syntaxError{offset: int(decoder.InputOffset()) - 1, message: failure.Msg}
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return &syntaxError{message: "only XML 1.0 is read", passedOver: true}
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			for i, attr := range token.Attr {
				if slices.ContainsFunc(token.Attr[:i], func(other xml.Attr) bool { return other.Name == attr.Name }) {
					return &syntaxError{offset: start, message: "<" + token.Name.Local + "> has the attribute " + attr.Name.Local + " twice"}
				}
			}
		case xml.EndElement:
			depth--
		case xml.CharData:
			if text := bytes.TrimLeft(token, " \t\r\n"); depth == 0 && len(text) > 0 {
				return &syntaxError{offset: start + len(token) - len(text), message: "text outside the root element"}
			}
		}
	}
}
