package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/message"
)

// A param is one argument of a tool. Its schema and its checks both come from this.
type param struct {
	name, kind, about string // kind is a JSON Schema type
	required          bool
	choices           []string
	fields            params // of the objects in an array; with none, the array holds strings
	aliases           string // what other tools call it, with spaces between. They are recognised in errors, and never accepted.
}

type params []param

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitempty"`
}

func (ps params) object() *schema {
	s := &schema{Type: "object", Properties: map[string]schema{}}
	for _, p := range ps {
		property := schema{Type: p.kind, Description: p.about, Enum: p.choices}
		if p.fields != nil {
			property.Items = p.fields.object()
		} else if p.kind == "array" {
			property.Items = &schema{Type: "string"}
		}
		s.Properties[p.name] = property
		if p.required {
			s.Required = append(s.Required, p.name)
		}
	}
	return s
}

// arguments have been checked against params, so each has its param's type. A null is left out.
type arguments map[string]json.RawMessage

func decode[T any](args arguments, into *T) error {
	data, _ := json.Marshal(args) // each has been parsed
	return json.Unmarshal(data, into)
}

// check decodes the arguments of a call, or of an object in one. Hosts do not validate them.
func (ps params) check(where string, raw json.RawMessage) (arguments, error) {
	args := arguments{}
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, fmt.Errorf("%s must be given an object, with %s", where, ps.names())
	}
	added := host.Gather(func(h *host.Host) string { return h.MCP.Argument })
	maps.DeleteFunc(args, func(name string, value json.RawMessage) bool {
		return string(value) == "null" || slices.Contains(added, name)
	})
	for _, name := range slices.Sorted(maps.Keys(args)) {
		i := slices.IndexFunc(ps, func(p param) bool { return p.name == name })
		if i < 0 {
			return nil, ps.unknown(where, name)
		}
		value, err := ps[i].check(args[name])
		if err != nil {
			return nil, err
		}
		args[name] = value
	}
	return args, ps.complete(where, args)
}

func (ps params) complete(where string, args arguments) error {
	for _, p := range ps {
		if p.required && args[p.name] == nil {
			return message.New("%s needs %s", where, p.name).WithHelp("it takes %s", ps.names())
		}
	}
	return nil
}

func (ps params) names() string {
	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

func (ps params) unknown(where, name string) error {
	plain := strings.NewReplacer("_", "", "-", "")
	sent := strings.ToLower(plain.Replace(name))
	for _, p := range ps {
		if sent == plain.Replace(p.name) || slices.Contains(strings.Fields(p.aliases), sent) {
			return message.New("%s has no argument %.60q", where, name).WithHelp("send that as %s", p.name)
		}
	}
	return message.New("%s has no argument %.60q", where, name).WithHelp("it takes %s", ps.names())
}

var kindWords = map[string]string{"string": "a string", "boolean": "true or false", "integer": "a whole number", "array": "a list"}

// check gives a value of the param's type. It unwraps one that was sent as JSON in a string, as models often do.
func (p param) check(value json.RawMessage) (json.RawMessage, error) {
	sent := value
	var text string
	if json.Unmarshal(value, &text) == nil && p.kind != "string" {
		value = bytes.TrimSpace([]byte(text))
	}
	var err error
	switch {
	case p.fields != nil:
		return p.checkObjects(value)
	case p.kind == "array":
		err = json.Unmarshal(value, new([]string))
	case p.kind == "boolean":
		err = json.Unmarshal(value, new(bool))
	case p.kind == "integer":
		value = bytes.TrimSuffix(value, []byte(".0"))
		err = json.Unmarshal(value, new(int32))
	default:
		err = json.Unmarshal(value, new(string))
	}
	if err != nil {
		return nil, message.New("%s must be %s, and you sent %.60s", p.name, kindWords[p.kind], sent).
			WithHelp("send it again with %s as %s", p.name, kindWords[p.kind])
	}
	if p.choices != nil && !slices.Contains(p.choices, text) {
		return nil, message.New("%s cannot be %.60s", p.name, sent).WithHelp("send one of %s", strings.Join(p.choices, ", "))
	}
	return value, nil
}

func (p param) checkObjects(value json.RawMessage) (json.RawMessage, error) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return nil, message.New("%s must be a list", p.name).WithHelp("send a list of objects, each with %s", p.fields.names())
	}
	checked := make([]arguments, len(items))
	for i, item := range items {
		var err error
		if checked[i], err = p.fields.check(fmt.Sprintf("item %d of %s", i+1, p.name), item); err != nil {
			return nil, err
		}
	}
	return json.Marshal(checked)
}
