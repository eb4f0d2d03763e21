package main

import (
	"strconv"
	"strings"
)

// A formula is the data of the template for Homebrew.
type formula struct {
	owner
	Archives []brewArchive
}

type brewArchive struct{ System, Arch, Name, Sum string }

var brewNames = map[string]string{"darwin": "mac", "linux": "linux", "amd64": "intel", "arm64": "arm"}

func (f *formula) add(t target, name, sum string) {
	if system, ok := brewNames[t.system]; ok {
		f.Archives = append(f.Archives, brewArchive{system, brewNames[t.arch], name, sum})
	}
}

// BrewLicense gives the licence in Homebrew's form, or "" if that is more than a choice among plain ones.
func (f formula) BrewLicense() string {
	choices := strings.Split(f.License, " OR ")
	switch {
	case f.License == "" || strings.ContainsAny(strings.Join(choices, ""), " ("):
		return ""
	case len(choices) == 1:
		return strconv.Quote(f.License)
	}
	return `any_of: ["` + strings.Join(choices, `", "`) + `"]`
}
