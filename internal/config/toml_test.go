package config

import (
	"slices"
	"strings"
	"testing"
)

func TestASyntaxErrorInASectionCostsOneKey(t *testing.T) {
	s := merge(inputs{user: input{name: "f", raw: `version = one
disable = ["ruff"]

[guard]
protect = [“migrations/**”]
secret = [
  "prod.yml",
]

[trace]
enabled = false
keep for a week

[guard
secret = ["whose.yml"]
`}})
	if !slices.Equal(s.Disable, []string{"ruff"}) || !slices.Equal(s.Guard.Secret, []string{"prod.yml"}) || s.Guard.Protect != nil || !s.NoTrace {
		t.Errorf("%+v", s)
	}
	want := []string{"f:1: ", "curly quote", "f:12: ", "f:14: "}
	if !slices.EqualFunc(s.Problems, want, strings.Contains) {
		t.Errorf("%q", s.Problems)
	}
}
