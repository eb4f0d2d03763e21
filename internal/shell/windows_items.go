package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// providerToken starts a path to what is no file, such as Env:PATH or HKCU:\Software.
var providerToken = token(`(env|variable|function|alias|cert|wsman|hk\w+|registry|iis):`)

// slashed gives a cmdlet's paths the form that Bash takes.
func (s *shell) slashed(words []string) []string {
	paths := make([]string, len(words))
	for i, word := range words {
		paths[i] = strings.ReplaceAll(word, `\`, "/")
		if strings.HasPrefix(paths[i]+"/", "~/") {
			paths[i] = s.Get("HOME").String() + paths[i][1:]
		}
	}
	return paths
}

func (s *shell) globbed(words []string) (paths []string) {
	for _, word := range words {
		if strings.ContainsAny(word, "*?[") {
			paths = append(paths, s.translator(nil).fields(wordOf(&syntax.Lit{Value: word}))...)
		} else {
			paths = append(paths, word)
		}
	}
	return paths
}

// paths gives the files that a cmdlet acts on.
func (s *shell) paths(b binding) []string {
	if b.has("recurse") && (b.has("include") || b.has("filter")) {
		return Lines(s.capture(func() { s.childItems(b) }).Text)
	}
	return slices.DeleteFunc(append(s.globbed(b["path"]), b["literalpath"]...), func(name string) bool {
		if providerToken().MatchString(name) {
			s.external([]string{"provider", name}, nil) // which is not known to write nothing
			return true
		}
		like := func(pattern string) bool { return isLike(path.Base(name), pattern) }
		wanted := slices.Concat(b["include"], b["filter"])
		return Known(name) && (slices.ContainsFunc(b["exclude"], like) || len(wanted) > 0 && !slices.ContainsFunc(wanted, like))
	})
}

func (s *shell) items(b binding) {
	for _, name := range s.paths(b) {
		s.printValues(s.within(name))
	}
}

// Files describes a listing, so that it can be searched without being made.
type Files struct {
	operands []string // with which grep searches them
	// Keeps reports whether a file may pass the filters that the listing went through.
	Keeps func(path string) bool
}

// childItems follows Get-ChildItem as find, to which only .git is hidden.
func (s *shell) childItems(b binding) {
	recursive := b.has("recurse") || b.has("depth")
	var found strings.Builder
	searched := []string{"-r"}
	if !recursive {
		searched = append(searched, "--exclude-dir=*")
	}
	for i, name := range slices.Concat(b["path"], b["literalpath"]) {
		if providerToken().MatchString(name) {
			found.WriteString(name + Unknown + "\n")
			continue
		}
		dir, wanted := name, slices.Concat(b["include"], b["filter"])
		if base := path.Base(name); i < len(b["path"]) && strings.ContainsAny(base, "*?") || s.fileTest("-f", name) == succeeds {
			dir = path.Dir(name)
			if len(wanted) == 0 || base != "*" {
				wanted = []string{base}
			}
		}
		dirs := []string{dir}
		if i < len(b["path"]) {
			dirs = s.globbed(dirs)
		}
		for _, dir := range dirs {
			query := slices.Concat([]string{"find", s.within(dir), "-mindepth", "1"}, findTests(b, wanted, recursive))
			found.WriteString(s.capture(func() { s.external(query, nil) }).Text)
			searched = append(searched, s.within(dir))
		}
		searched = append(searched, grepOptions(wanted, b["exclude"])...)
	}
	switch {
	case b.has("name") && !recursive:
		s.printProperty(Lines(found.String()), ".name")
	case b.has("name") || b.has("directory"):
		s.print(Stream{Text: found.String()})
	default:
		s.print(Stream{Text: found.String(), Files: &Files{searched, func(string) bool { return true }}})
	}
}

func findTests(b binding, wanted []string, recursive bool) (tests []string) {
	if !recursive {
		tests = []string{"-maxdepth", "1"}
	}
	if !b.has("force") && !b.has("hidden") {
		tests = append(tests, "-path", "*/.git", "-prune", "-o")
	}
	for i, pattern := range wanted {
		tests = append(tests, map[bool]string{true: "(", false: "-o"}[i == 0], "-iname", strings.Replace(pattern, "*.*", "*", 1))
	}
	if len(wanted) > 0 {
		tests = append(tests, ")")
	}
	for _, pattern := range b["exclude"] {
		tests = append(tests, "!", "-iname", pattern)
	}
	if b.has("file") || b.has("directory") {
		tests = append(tests, "-type", map[bool]string{true: "f", false: "d"}[b.has("file")])
	}
	return append(tests, "-print")
}

func grepOptions(included, excluded []string) (options []string) {
	for _, pattern := range included {
		options = append(options, "--include="+pattern)
	}
	for _, pattern := range excluded {
		options = append(options, "--exclude="+pattern)
	}
	return options
}

func (s *shell) testPath(b binding) {
	op := "-e"
	if kind := strings.ToLower(b.text("pathtype")); kind != "" {
		op = map[string]string{"leaf": "-f", "container": "-d"}[kind]
	}
	st := either
	if names := slices.Concat(s.globbed(b["path"]), b["literalpath"]); len(names) > 0 && !providerToken().MatchString(names[0]) {
		st = s.fileTest(op, names[0])
	}
	s.printTruth(st)
}

// printProperty prints a property of each item, which is known only for the parts of a file's name.
func (s *shell) printProperty(items []string, name string) {
	if len(items) == 0 {
		items = []string{Unknown}
	}
	for _, item := range items {
		item = strings.ReplaceAll(item, `\`, "/")
		switch name := strings.ToLower(name); {
		case Among(name, ".fullname .path .pspath .providerpath .guid"):
			s.printValues(item)
		case !Known(path.Base(item)):
			s.printValues(Unknown)
		case name == ".name":
			s.printValues(path.Base(item))
		case name == ".basename":
			s.printValues(strings.TrimSuffix(path.Base(item), path.Ext(item)))
		case name == ".extension":
			s.printValues(path.Ext(item))
		case Among(name, ".parent .directory .directoryname"):
			s.printValues(path.Dir(item))
		case name == ".psiscontainer":
			s.printTruth(s.fileTest("-d", item))
		default:
			s.printValues(Unknown)
		}
	}
}
