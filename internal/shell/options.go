package shell

import (
	"slices"
	"strings"

	"squiggle/internal/lang"
)

// Options are a program's arguments, split as getopt splits them.
// Its methods take several names of an option in one string, as "-r -R --recursive".
type Options struct {
	Operands []string
	Dashes   int      // how many operands stood before "--", or -1
	Given    []Option // in order
}

// An Option has its name with its dashes.
type Option struct{ Name, Value string }

// Parse takes options from anywhere before "--". valued names those that take the next word.
func Parse(args []string, valued string) Options { return parseOptions(args, valued, false) }

// ParseLeading takes options only up to the first operand, as a wrapper does.
func ParseLeading(args []string, valued string) Options { return parseOptions(args, valued, true) }

func parseOptions(args []string, valued string, leading bool) Options {
	o := Options{Dashes: -1}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			o.Dashes, o.Operands = len(o.Operands), append(o.Operands, args[i+1:]...)
			return o
		case len(arg) > 1 && arg[0] == '-':
			if o.take(arg, valued) && i+1 < len(args) {
				i++
				o.Given[len(o.Given)-1].Value = args[i]
			}
		case leading:
			o.Operands = args[i:]
			return o
		default:
			o.Operands = append(o.Operands, arg)
		}
	}
	return o
}

// take adds the options of one word, and reports whether the next word is the last one's value.
func (o *Options) take(arg, valued string) bool {
	if name, value, has := strings.Cut(arg, "="); strings.HasPrefix(arg, "--") || Among(name, valued) && len(name) > 2 {
		o.Given = append(o.Given, Option{name, value})
		return !has && Among(name, valued)
	}
	for i := 1; i < len(arg); i++ {
		name, rest := "-"+arg[i:i+1], arg[i+1:]
		o.Given = append(o.Given, Option{name, rest})
		if Among(name, valued) {
			return rest == ""
		}
	}
	return false
}

// Has reports whether an option was given.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.Given, func(g Option) bool { return Among(g.Name, names) })
}

// Values returns each value that an option was given.
func (o Options) Values(names string) (values []string) {
	for _, g := range o.Given {
		if Among(g.Name, names) {
			values = append(values, g.Value)
		}
	}
	return values
}

// Value returns an option's last value, or "".
func (o Options) Value(names string) string {
	if values := o.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns an operand, or "" if there are too few.
func (o Options) Operand(i int) string {
	if i < len(o.Operands) {
		return o.Operands[i]
	}
	return ""
}

// From returns the operands after the first few.
func (o Options) From(i int) []string { return o.Operands[min(i, len(o.Operands)):] }

// Among reports whether a word is in a list with spaces between.
func Among(word, list string) bool { return lang.List(list).Has(word) }
