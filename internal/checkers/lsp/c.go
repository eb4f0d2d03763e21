package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/internal/lang"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

var cFamily = &language{
	settings:     clangdSettings,
	locate:       locateClangd,
	outline:      outline.C,
	keys:         func(lint.Tree, []string) func(string) []string { return outline.PathKeys },
	conclude:     concludeC,
	naming:       cNaming,
	limit:        100,
	findsUnsaved: true,
}

// clangdSettings leaves out the compile commands. They are a build's output,
// so all versions of the sources are checked under the latest.
func clangdSettings(file string, text []byte) (string, error) {
	if path.Base(file) == "compile_commands.json" {
		return "", nil
	}
	return string(text), nil
}

func locateClangd(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	root, database, info := findCompileCommands(tree.Root(), folder)
	if info == nil {
		return nil, lint.Missing{Text: "clangd needs a compile_commands.json",
			Help: "make one with `cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON` or `bear -- make`"}
	}
	missing := lint.Missing{Text: "clangd is not installed", Help: "install the system's clangd or llvm package"}
	program, err := site.Require(root, "clangd", missing)
	if err != nil {
		return nil, err
	}
	return &spec{
		tool: "clangd", root: root, database: database, stamp: fmt.Sprint(stampOf(info)),
		argv: []string{
			program, "--compile-commands-dir=" + filepath.Dir(database), "--use-dirty-headers",
			"--background-index=false", "--clang-tidy=false", "--rename-file-limit=0", "--log=error",
		},
		pull: pullClangd, pushOnly: true, classify: classifyClangd, define: defineClangd, staleIndex: true,
		// A fragment means nothing by itself. It is checked through the files that include it.
		covers: func(file string) bool {
			return !slices.Contains([]string{".inc", ".inl", ".ipp", ".tcc"}, path.Ext(file))
		},
	}, nil
}

const compileCommands lang.List = `compile_commands.json compile_flags.txt build*/compile_commands.json
	cmake-build-*/compile_commands.json build/*/compile_commands.json out/compile_commands.json`

// findCompileCommands looks in a folder and those above it, and in their usual build folders.
func findCompileCommands(workspace, folder string) (root, database string, info os.FileInfo) {
	for _, root := range upward(folder) {
		for _, pattern := range compileCommands.Words() {
			matches, _ := fs.Glob(os.DirFS(absolute(workspace, root)), pattern)
			for _, match := range matches {
				database := absolute(workspace, path.Join(root, match))
				if info, err := os.Stat(database); err == nil {
					return root, database, info
				}
			}
		}
	}
	return "", "", nil
}

const missingHeader = "pp_file_not_found"

var compilerHeader = lazy.Regexp(`'(stddef|stdarg|stdbool)\.h' file not found`)

// pullClangd keeps a missing header alone, since all that it declares is then reported too.
// It refuses a list that was cut short, in which old errors would come and go.
func pullClangd(ctx context.Context, s *server, file string) (answer, error) {
	a, err := awaitPush(ctx, s, file)
	if err != nil {
		return a, err
	}
	a.inactive, err = inactiveC(ctx, s, file)
	err = cmp.Or(err, s.release(ctx, file))
	if i := slices.IndexFunc(a.items, func(d diagnostic) bool { return d.Code == missingHeader }); i >= 0 {
		a.items = a.items[i : i+1]
		if compilerHeader().MatchString(a.items[0].Message) {
			return a, errors.New("it lacks the compiler's own headers; install the clang of the same version")
		}
	}
	if err == nil && slices.ContainsFunc(a.items, func(d diagnostic) bool { return d.Code == "fatal_too_many_errors" }) {
		err = errors.New("it has too many errors to list; add -ferror-limit=0 to the flags in .clangd")
	}
	return a, err
}

// inactiveC gives the lines that the preprocessor skips. clangd marks each with a semantic token of the type comment.
func inactiveC(ctx context.Context, s *server, file string) (spans []linemap.Span, err error) {
	var tokens struct{ Data []int }
	if text, _ := s.text(file); strings.Contains(text, "endif") {
		err = s.call(ctx, "textDocument/semanticTokens/full", s.about(file), &tokens)
	}
	const fields, lineStep, tokenType = 5, 0, 3
	var at position
	for token := range slices.Chunk(tokens.Data, fields) {
		at.Line += token[lineStep]
		if len(token) == fields && token[tokenType] == slices.Index(s.tokenTypes, "comment") {
			spans = append(spans, withConditions(textRange{at, at}))
		}
	}
	return spans, err
}

// defineClangd goes by the file's own syntax tree, since clangd's index lags behind the files that are not open.
func defineClangd(ctx context.Context, s *server, at positionParams) (list []location, err error) {
	var symbols []struct {
		USR                               string
		DeclarationRange, DefinitionRange location
	}
	err = s.call(ctx, "textDocument/symbolInfo", at, &symbols)
	for _, sym := range symbols {
		list = append(list, sym.DeclarationRange, sym.DefinitionRange, location{URI: linkName + sym.USR})
	}
	return slices.DeleteFunc(list, func(l location) bool { return l.URI == "" || l.URI == linkName }), err
}

// repeatPrefix starts clangd's repeat of a header's error at an #include.
const repeatPrefix = "In included file: "

func classifyClangd(d *lint.Diagnostic) bool {
	d.Message = strings.TrimSuffix(strings.TrimSuffix(d.Message, " (fix available)"), " (fixes available)")
	fromParser := strings.HasPrefix(d.Code, "expected") || strings.HasPrefix(d.Code, "extraneous_closing")
	if fromParser && !strings.HasPrefix(d.Message, repeatPrefix) || d.Code == missingHeader {
		d.Kind = lint.Syntax
	}
	d.Unused = strings.HasPrefix(d.Code, "-Wunused")
	// The driver's complaints are about flags that were meant for another compiler.
	return !strings.HasPrefix(d.Code, "drv_")
}

// gist is what an error and its repeat have in common.
func gist(message string) string {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(message, repeatPrefix)), ";")
	return first
}

// withoutRepeats drops the repeats of errors that are also reported in their own header.
func withoutRepeats(list []lint.Diagnostic) []lint.Diagnostic {
	said := map[string]bool{}
	for _, d := range list {
		said[gist(d.Message)] = said[gist(d.Message)] || !strings.HasPrefix(d.Message, repeatPrefix)
	}
	return slices.DeleteFunc(list, func(d lint.Diagnostic) bool {
		return strings.HasPrefix(d.Message, repeatPrefix) && said[gist(d.Message)]
	})
}

var cNaming = naming{
	syntax: &lang.CSyntax,
	declares: func(before, _ string) bool {
		return !cUse().MatchString(before)
	},
	topLevel: lazy.Regexp(`(?m)^(?:(struct|class|enum|union) |\w[\w \t]*[ *&]+)(\w+)\s*[({]`),
	home: func(file, line string) string {
		if strings.HasPrefix(line, "static ") {
			return file
		}
		return ""
	},
	soft:  "define include final override",
	plain: true, linked: true,
	foreign: ".m .mm .cu .S .s .asm",
	lookup:  lazy.Regexp(`\b(dlsym|GetProcAddress|alias)\([^()]*$`),
	fixed: func(d declaration, _, newName string) string {
		if !d.member && (d.name == "main" || newName == "main") {
			return "a program starts at main"
		}
		return ""
	},
}

var cUse = lazy.Regexp(`(\.|->|[=!?|+\-/]|\breturn)\s*$`)
