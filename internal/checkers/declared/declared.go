// Package declared has the form in which a checker or a language server is described, be it built in or a team's own.
//
// The package config reads that form, and docs/settings.md explains each key.
package declared

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Builtin is the settings file that declares the built-in checkers and servers.
//
//go:embed builtin.toml
var Builtin string

// A Tool is what checkers and servers have in common.
type Tool struct {
	Name string
	// Languages are names from the registry, and Paths are globs from the root, of which those after "!" exclude.
	Languages, Paths []string
	// It applies to a file with one of Requires above it, if there are any, and none of Unless.
	// It runs beside the nearest of Roots, or with no Roots of Requires, or else at the workspace's root.
	Roots, Requires, Unless Markers
	// Inputs are the other files that alter its findings.
	Inputs Markers

	// In Command and the values of Env, which are NAME=value, "{cache}" stands for a folder that it can write.
	Command, Env []string
	// PrivateHome gives it a home folder that it can write. Writable are folders of its project that it can write.
	PrivateHome bool
	Writable    []string
	// Adapter names the Go code for what is peculiar to the tool. What that sets takes the place of the declaration.
	Adapter string

	// Passive is set if it runs none of a project's code, not even as configuration or plugins.
	Passive bool
	// Optional is set if it applies only where it is installed.
	Optional bool
	// SymbolsOnly is set on a server that only finds and renames symbols, while another tool checks its files.
	SymbolsOnly bool
	// Install completes "NAME is not installed; ". Packages are the alternatives for `squiggle tools install`, as "npm:name@version".
	Install  string
	Packages []string
	// Programs are what it seeks on PATH besides its command, and Toolchains the languages whose variables it reads besides its own.
	// Callers for whom those are alike share a built-in tool.
	Programs, Toolchains []string

	// Trusted is set if it may run.
	Trusted bool
}

// A Checker is a program that runs once and exits.
type Checker struct {
	Tool
	// Format is "gnu" or "sarif", or empty if there is a Pattern. That is a regular expression with the groups
	// path, line and message, and optionally col, code and severity.
	Format, Pattern string
	// Kind is that of its errors, by default lint. Warnings are always lint.
	Kind lint.Kind
	// Syntax, Skip and Ignore are regular expressions for "code: message", tried in this order. They tell
	// the syntax errors, the findings which say that a file was not checked, and those to drop.
	Syntax, Skip, Ignore string
	// Stops is set if a syntax error keeps it from checking the other files.
	Stops bool
	// Minimum says where a project names the oldest version of the tool that it accepts: each is a file's name, a colon, and
	// a regular expression with one group. Version is the argument that prints the tool's own, by default "--version".
	Minimum []string
	Version string
	// Reads is what a file's findings depend on besides Inputs: "file", "sources", or by default "all".
	Reads string
	// Copy has it run in a lasting scratch copy, which it can write.
	Copy bool
}

// A Server is a language server.
type Server struct {
	Tool
	// Language is the protocol's identifier for its documents. If it is empty, the registry gives that.
	Language string
	// Options are its initialization options, and Settings its configuration. Each is a JSON object, or empty.
	Options, Settings string
}

// Checks reports, by name alone, whether a file is one of the tool's sources.
func (t *Tool) Checks(file string) bool {
	matches := func(excluding bool) bool {
		return slices.ContainsFunc(t.Paths, func(glob string) bool {
			glob, excludes := strings.CutPrefix(glob, "!")
			return excludes == excluding && doublestar.MatchUnvalidated(glob, file)
		})
	}
	return (len(t.Languages) > 0 && slices.Contains(t.Languages, lang.Of(file).Name) || matches(false)) && !matches(true)
}

// Configures reports, by name alone, whether a file that is no source can alter the tool's findings.
func (t *Tool) Configures(file string) bool {
	return t.Inputs.Match(file) || t.Roots.Match(file) || t.Requires.Match(file) || t.Unless.Match(file)
}

// Missing is the error for a program that was not found.
func (t *Tool) Missing() lint.Missing {
	missing := lint.Missing{Text: t.Command[0] + " is not installed", Help: t.Install}
	if t.Install == "" {
		missing.Help = "install it, or correct the command of " + t.Name
	}
	return t.Offer(missing)
}

// Offer adds `squiggle tools install` to the ways to get the tool, if that can install it.
func (t *Tool) Offer(missing lint.Missing) lint.Missing {
	if len(t.Packages) > 0 {
		missing.Help += ", or the user can run `squiggle tools install`"
	}
	return missing
}
