package gate

import (
	"testing"

	"squiggle/internal/agent/ledger"
	"squiggle/lint"
)

func TestDecide(t *testing.T) {
	at := func(line int, message string) findings {
		return findings{squiggles: []lint.Finding{{Diagnostic: lint.Diagnostic{Path: "a.go", Line: line, Message: message}}}}
	}
	red, green := findings{failures: []string{"TestA"}, tested: true}, findings{tested: true}
	for name, c := range map[string]struct {
		stops []findings
		want  string // H for each that is held
	}{
		"nothing found":                      {[]findings{{}, green}, "--"},
		"a squiggle, however it moves":       {[]findings{at(1, "x"), at(9, "x"), at(9, "y")}, "H-H"},
		"at most three a prompt":             {[]findings{at(1, "a"), at(1, "b"), at(1, "c"), at(1, "d")}, "HHH-"},
		"a failure that passed in between":   {[]findings{red, red, green, red}, "H--H"},
		"a failure that was not run between": {[]findings{red, {}, red}, "H--"},
		"files with no result":               {[]findings{{unchecked: true}, {unchecked: true}}, "H-"},
		"questions":                          {[]findings{{questions: true}}, "H"},
	} {
		state, got := ledger.Gate{Changed: true}, ""
		for _, f := range c.stops {
			if _, held := decide(ledger.Gate{Due: true}, f, 3); held {
				t.Errorf("%s: a turn that changed nothing is held", name)
			}
			var held bool
			state.Holding, held = decide(state, f, 3)
			got += map[bool]string{true: "H", false: "-"}[held]
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
