// Package lang is the registry of languages and file formats, and the lexer that their syntax drives.
//
// To add a language, add an entry to All. The hook links this package, so it does no work at program
// start and does not import regexp: patterns are strings, which their users compile.
package lang

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// A Language is all that is known of a language or file format as data. Only Name, Kind and a way to match files are required.
type Language struct {
	Name   string
	Kind   Kind
	Family Family
	// Extensions and FileNames match its files. Headers are further extensions, of files that declare what others define.
	Extensions, Headers, FileNames List
	// ServerID is its identifier in the Language Server Protocol.
	ServerID string
	// Syntax is nil if its comments and strings are not known.
	Syntax       *Syntax
	Outline      *Outline
	Suppressions []Suppression

	// TestFiles are globs of base names, by default the usual ones. All files below TestFolders are tests too.
	TestFiles, TestFolders List
	// InlineTests is set if any file can hold tests beside its code.
	InlineTests bool

	// Manifests are the base names of the files that mark a project.
	Manifests List
	// Variables are the environment variables that its toolchain needs. They reach the daemon, so none may hold a secret.
	Variables List
	// Dependencies are the folders of installed packages, and Caches the folders and files that only tools write,
	// which the guard lets an agent delete.
	// Outputs are folders that tools usually write, but whose names a project may also use for source.
	Dependencies, Caches, Outputs List
}

// A Kind says what the files of a language are for.
type Kind int

// The kinds.
const (
	Unknown Kind = iota
	Code
	Config // settings, build files, schemas and styles
	Prose
	Data  // often generated, and large
	Inert // known to be no code, and to have no syntax that could break
)

// A Family is a group of languages that can use each other's declarations. Code that is peculiar to a language is keyed by it.
type Family string

// The families that other packages have code for.
const (
	Go         Family = "go"
	Script     Family = "script"
	Python     Family = "python"
	Rust       Family = "rust"
	C          Family = "c"
	CSharp     Family = "csharp"
	JVM        Family = "jvm"
	JSON       Family = "json"
	JSONLines  Family = "jsonl"
	YAML       Family = "yaml"
	TOML       Family = "toml"
	Markdown   Family = "markdown"
	XML        Family = "xml"
	HCL        Family = "hcl"
	Dockerfile Family = "dockerfile"
)

// Has reports whether a file is in one of the family's languages.
func (f Family) Has(file string) bool { return Of(file).Family == f }

// An Outline says how to find top-level declarations line by line, in text without comments and strings.
type Outline struct {
	// Declaration is a regular expression with the groups kind and name. Where a language has headers, it is for those.
	Declaration string
	// Indent is the most columns by which a declaration is indented.
	Indent int
	// Main are texts that show a program's entry point.
	Main []string
}

// A Suppression is a comment or an attribute that tells a checker to report nothing.
type Suppression struct {
	Name  string
	Scope Scope
	// Pattern is a regular expression for one line. Until is the text that ends a Region.
	Pattern, Until string
	// Attribute is set if it is code, and not a comment.
	Attribute bool
}

// A Scope is the lines that a suppression covers.
type Scope int

// The scopes.
const (
	SameLine    Scope = iota
	NextLine          // the next that has code
	Block             // the statement or declaration below it, or else its own line
	BlockOrFile       // like Block, but the whole file if no code comes before it
	Region
	File
)

// A List is words that are separated by white space.
type List string

// Has reports whether a word is in the list.
func (l List) Has(word string) bool {
	if !strings.Contains(string(l), word) {
		return false
	}
	for own := range strings.FieldsSeq(string(l)) {
		if own == word {
			return true
		}
	}
	return false
}

// Words splits the list.
func (l List) Words() []string { return strings.Fields(string(l)) }

var unknown Language

// index is the registry arranged for lookups. It is built on first use.
var index struct {
	once                 sync.Once
	byName, byExtension  map[string]*Language
	dependencies, caches []string
}

func buildIndex() {
	index.byName, index.byExtension = map[string]*Language{}, map[string]*Language{}
	for _, l := range All {
		for _, name := range l.FileNames.Words() {
			index.byName[name] = l
		}
		for _, extension := range (l.Extensions + " " + l.Headers).Words() {
			index.byExtension[extension] = l
		}
		index.dependencies = append(index.dependencies, l.Dependencies.Words()...)
		index.caches = append(index.caches, l.Caches.Words()...)
	}
}

// Of gives the language of a file, by its name alone. It is never nil: a file of no known language has the Kind Unknown.
// The case of an extension matters only in code, as it does to compilers.
func Of(file string) *Language {
	index.once.Do(buildIndex)
	if l := cmp.Or(index.byName[path.Base(file)], index.byExtension[path.Ext(file)]); l != nil {
		return l
	}
	if l := index.byExtension[strings.ToLower(path.Ext(file))]; l != nil && l.Kind != Code {
		return l
	}
	// A variant, such as Dockerfile.dev or .env.local, is known by its start.
	base := path.Base(file)
	if dot := strings.IndexByte(base[1:], '.'); dot >= 0 {
		return cmp.Or(index.byName[base[:dot+1]], &unknown)
	}
	return &unknown
}

// IsTest reports whether the path of one of the language's files marks it as a test.
func (l *Language) IsTest(file string) bool {
	for glob := range strings.FieldsSeq(string(cmp.Or(l.TestFiles, usualTests))) {
		if ok, _ := path.Match(glob, path.Base(file)); ok {
			return true
		}
	}
	return l.TestFolders != "" && hasPart(path.Dir(file), l.TestFolders.Has)
}

// IsHeader reports whether one of the language's files is a header.
func (l *Language) IsHeader(file string) bool { return l.Headers.Has(path.Ext(file)) }

// IsManifest reports whether a file marks a project of any language.
func IsManifest(file string) bool {
	return slices.ContainsFunc(All, func(l *Language) bool { return l.Manifests.Has(path.Base(file)) })
}

// IsCache reports whether only tools write a file or folder with this base name.
func IsCache(base string) bool {
	index.once.Do(buildIndex)
	return slices.Contains(index.caches, base)
}

// IsInstalled reports whether a path is, or lies in, a folder of installed packages.
func IsInstalled(file string) bool {
	index.once.Do(buildIndex)
	return hasPart(file, func(part string) bool { return slices.Contains(index.dependencies, part) })
}

// IsForeign reports whether a path is, or lies in, a folder of other people's code or of test input.
func IsForeign(file string) bool { return IsInstalled(file) || hasPart(file, foreignFolders.Has) }

// Generated lists the base names of all that toolchains install, cache or build in a project.
func Generated() (names []string) {
	for _, l := range All {
		names = slices.Concat(names, l.Dependencies.Words(), l.Caches.Words(), l.Outputs.Words())
	}
	return names
}

func hasPart(file string, matches func(string) bool) bool {
	for part := range strings.SplitSeq(file, "/") {
		if matches(part) {
			return true
		}
	}
	return false
}
