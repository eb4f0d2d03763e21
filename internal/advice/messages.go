package advice

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// missingForms are how compilers say that a name has no declaration. NAME is its last part, and Q a quotation mark.
var missingForms = []string{
	// Go
	`^undefined: (?:\w+\.)?NAME`, `has no field or method NAME`, `^unknown field NAME in struct`, `^name NAME not exported by`,
	// TypeScript
	`^Cannot find (?:name|namespace) QNAMEQ`, `^Property QNAMEQ does not exist on type`, `has no exported member (?:named )?QNAMEQ`,
	// Python, and JavaScript's linters
	`^(?:Name )?QNAMEQ (?:is not defined|used when not defined|is unknown import symbol|is not a known attribute)`,
	`^Undefined name QNAMEQ`, `^Cannot access attribute QNAMEQ`, `has no (?:attribute|member) QNAMEQ`,
	// Rust
	`^cannot find [\w ,]+ QNAMEQ in`, `^no (?:method|field|variant|function|associated)[\w ]* QNAMEQ`, `use of undeclared type QNAMEQ`,
	// Java, C#, C and C++
	`symbol: +(?:class|method|variable) NAME`, `^The (?:type or namespace )?name QNAMEQ (?:does not exist|could not be found)`,
	`does not contain a definition for QNAMEQ`, `(?:undeclared (?:identifier|function)|[Nn]o member named|[Uu]nknown type name) QNAMEQ`,
}

var missing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.NewReplacer("NAME", `([\pL_$][\pL\pN_$]*)`, "Q", "['\"`]").Replace(strings.Join(missingForms, "|")))
})

// missingName gives the name that a checker's message says has no declaration, or "".
func missingName(message string) string { return firstGroup(missing(), message) }

var suggests = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[Dd]id you mean|maybe) ['"]([\w$]+)['"]\?|but does have (?:field |method )?(\w+)\)`)
})

// suggestion gives the name that a message proposes instead, or "".
func suggestion(message string) string { return firstGroup(suggests(), message) }

func firstGroup(pattern *regexp.Regexp, text string) string {
	if m := pattern.FindStringSubmatch(text); m != nil {
		return cmp.Or(m[1:]...)
	}
	return ""
}
