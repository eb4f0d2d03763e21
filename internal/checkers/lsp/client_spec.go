package lsp

import (
	"context"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// A spec says how to run one server and how to read its answers.
type spec struct {
	// tool names the server in messages.
	tool string
	// root is the folder of the workspace that it serves.
	root string
	argv []string
	env  []string
	// library, if set, is the folder of the tool that the server loads.
	library string
	// programs, for a server of our own, are built before it starts.
	programs []program
	// loadsProject is set if it runs code of the project, though its declaration is passive.
	loadsProject bool
	// options are its initialization options, and settings its configuration by section, all as JSON.
	options  string
	settings map[string]string
	// variant tells apart the servers of one root and command.
	variant string
	// stamp is whatever else the server reads only as it starts.
	stamp string
	// database is the file that has clangd's compile commands.
	database string
	// missingDeps, if not empty, says that the project's dependencies were not found.
	// For Python, needsDeps then reports whether that alone may be the cause of a diagnostic. For scripts, uninstalled has them.
	missingDeps lint.Missing
	needsDeps   func(*index, lint.Diagnostic) bool
	uninstalled dependencies
	// suppresses, if set, reports whether the project has no reason to take a diagnostic for an error.
	suppresses func(*run, lint.Diagnostic) bool

	// pull gets a file's diagnostics in the tree that the server is showing.
	pull func(ctx context.Context, s *server, file string) (answer, error)
	// pushOnly says beforehand that the server takes no pulls, and answers each opening with a push that has its version.
	pushOnly bool
	// progress is set if its tasks are waited for. With reportsStatus it is taken for busy until it says otherwise.
	progress, reportsStatus bool
	// listed, if set, matches the line of its log that is awaited at its start. It must then be told of each new file by an opening.
	listed lazy.Pattern
	// classify, if set, completes a diagnostic's Kind, Code and Unused, and reports whether to keep it.
	classify func(d *lint.Diagnostic) bool
	// covers, if set, reports whether a file can be checked by itself, and not only through those that include it.
	covers func(file string) bool
	// exact, if set, reports whether all that the server says of a file counts, and not only what is sure to fail.
	exact func(file string) bool
	// excludes, if set, reports whether the project's settings keep a file from being checked.
	excludes func(file string) bool
	// watches, if set, reports whether the server acts at once on notifications of a file on disk.
	watches func(file string) bool
	// restarts, if set, reports whether the server reads a file only as it starts.
	restarts func(file string) bool
	// lacks, if set, says why the server cannot check a kind of file, if it cannot.
	lacks func(file string) error
	// independent, if set, reports whether a file's diagnostics depend on no other file.
	independent func(ctx context.Context, s *server, file string) (bool, error)
	// signature, if set, gives that of a file, or nil.
	signature func(ctx context.Context, s *server, file string) *signature
	// unsteady, if set, reports whether the order of checking could cause a diagnostic. settle then prepares for the recheck of some files.
	unsteady func(lint.Diagnostic) bool
	settle   func(r *run, s *server, files []string) error
	// define, if set, replaces the request for a name's definitions.
	define func(ctx context.Context, s *server, at positionParams) ([]location, error)
	// staleIndex is set if what the server says of other files than the one asked about may be stale.
	staleIndex bool
	// relocate, if set, adapts the spec to a copy of the workspace.
	relocate func(r *spec, from, to string)
}

// key is the same for recipes that one process can serve.
func (r *spec) key() string {
	return strings.Join(append([]string{r.root, r.variant, r.options}, r.argv...), "\x00")
}

// An answer is what a server says of one file.
type answer struct {
	items []diagnostic
	// loose is set if the file is in no project, so that only its syntax can be checked.
	loose bool
	// partial, if not empty, says why the file was checked only in part, and skip why not at all.
	partial, skip string
	// inactive has the lines that conditional compilation leaves out.
	inactive []linemap.Span
}
