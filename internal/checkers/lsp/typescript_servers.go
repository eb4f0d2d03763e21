package lsp

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

// firstNative is the first major version of TypeScript that has a language server, and no library for Node.js.
const firstNative = 7

// A framework has components that only its own checker can read.
type framework struct {
	// name is also the extension of its components.
	name, checker string
	// oldest is the first major version of the checker that our server can load.
	oldest int
}

var frameworks = []framework{{"vue", "vue-tsc", 2}, {"svelte", "svelte-check", 3}, {"astro", "@astrojs/check", 0}}

// pickTypeScript picks the server for a folder. Either kind serves the whole workspace, and finds each file's project itself.
// The native one is quicker, but the frameworks' checkers need the library.
func pickTypeScript(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	library, native, err := findCompilers(site, tree.Root(), folder)
	if err != nil {
		return nil, err
	}
	packages, lacking := findFrameworks(site, tree.Root(), folder, library != "")
	var r *spec
	if native != "" && len(packages) == 0 {
		r = nativeSpec(native)
	} else {
		packages["typescript"] = library
		if r, err = nodeSpec(site, folder, "typescript", packages); err != nil {
			return nil, err
		}
		r.pull, r.signature = pullLibrary, askSignature
		r.unsteady, r.settle = restsOnTypes, settleLibrary
		r.loadsProject = len(packages) > 1 // a framework has plugins and configuration in JavaScript
	}
	// svelte-check can hold only one project, and reads its configuration once.
	config, ok := lint.Nearest(tree, folder, "svelte.config.js", "svelte.config.ts", "svelte.config.mjs")
	if ok && packages["svelte"] != "" {
		r.variant, r.restarts = config.Path, func(file string) bool { return file == config.Path }
	}
	r.pull = withNextValidators(r.pull)
	r.classify, r.lacks = classifyTypeScript, func(file string) error { return lacking[path.Ext(file)] }
	return r, nil
}

// findCompilers gives the folder of TypeScript's library and the native compiler, of which one may be empty.
// What an import would find comes before the tsc on PATH.
func findCompilers(site lint.Site, root, folder string) (library, native string, err error) {
	for _, name := range []string{"@typescript/native-preview", "@typescript/native", "typescript"} {
		var p nodePackage
		if p, err = findPackage(site, root, folder, name); err == nil && p.major < firstNative {
			library = p.dir
		} else if err == nil {
			native = nativeProgram(p)
		}
	}
	if library+native != "" {
		return library, native, nil
	} else if errors.Is(err, errNoPackage) {
		err = lint.Missing{Text: "TypeScript is not installed", Help: "run `npm install --save-dev typescript`"}
	}
	tsc, err := site.Require(folder, "tsc", err)
	if p, ok := packageOf(site, tsc, "typescript"); err == nil && ok && p.major < firstNative {
		return p.dir, "", nil
	}
	return "", tsc, err
}

func nativeProgram(p nodePackage) string {
	names, _ := filepath.Glob(filepath.Join(p.dir, "bin", "tsgo*"))
	program := append(names, filepath.Join(p.dir, "bin", "tsc"))[0]
	if runtime.GOOS == "windows" {
		return filepath.Join(p.modules, ".bin", outline.Stem(filepath.Base(program))+".cmd")
	}
	return program
}

// findFrameworks gives the folders of the checkers that can be used, by framework, and why the others cannot, by extension.
func findFrameworks(site lint.Site, root, folder string, hasLibrary bool) (packages map[string]string, lacking map[string]error) {
	packages, lacking = map[string]string{}, map[string]error{}
	for _, f := range frameworks {
		p, err := findPackage(site, root, folder, f.checker)
		switch {
		case errors.Is(err, errNoPackage), err == nil && p.major < f.oldest:
			lacking["."+f.name] = lint.Missing{
				Text: fmt.Sprintf("checking .%s files needs %s", f.name, f.checker),
				Help: fmt.Sprintf("run `npm install --save-dev %s@latest`", f.checker),
			}
		case err != nil:
			lacking["."+f.name] = err
		case !hasLibrary:
			lacking["."+f.name] = lint.Missing{
				Text: fmt.Sprintf("checking .%s files needs TypeScript 5 or 6", f.name),
				Help: "run `npm install --save-dev typescript@6 @typescript/native@npm:typescript@7`",
			}
		default:
			packages[f.name] = p.dir
		}
	}
	return packages, lacking
}

func nativeSpec(program string) *spec {
	const preferences = `{"reportStyleChecksAsWarnings": false, "disableAutomaticTypeAcquisition": true, ` +
		`"tsserver": {"automaticTypeAcquisition": {"enabled": false}}}`
	return &spec{
		tool: outline.Stem(filepath.Base(program)), root: ".", argv: []string{program, "--lsp", "--stdio"},
		options:  `{"userPreferences": ` + preferences + `}`,
		settings: map[string]string{"js/ts": preferences, "typescript": preferences},
		pull:     pullNative,
		// It sorts the members of a union, so that its types do not depend on the order.
		unsteady: func(d lint.Diagnostic) bool { return reportedOnce().MatchString(d.Message) },
		settle:   settleNative,
	}
}

// pullNative asks TypeScript 7, which needs no file opened.
func pullNative(ctx context.Context, s *server, file string) (answer, error) {
	a, err := pullFile(ctx, s, file)
	if err != nil {
		return a, err
	}
	var project struct {
		ConfigFilePath string `json:"configFilePath"`
	}
	if err := s.call(ctx, "custom/projectInfo", s.about(file), &project); err != nil {
		return a, err
	}
	if project.ConfigFilePath == "" && len(a.items) > 0 {
		return looseAnswer(s, file, a.items), nil
	}
	absent, err := absentGlobals(ctx, s, project.ConfigFilePath, file)
	return answer{items: append(absent, withoutUnread(a.items, "")...)}, err
}

// pullLibrary asks our own server, which needs no file opened either.
func pullLibrary(ctx context.Context, s *server, file string) (answer, error) {
	var report struct {
		Items     []diagnostic
		Loose     bool
		Framework string
	}
	if err := s.call(ctx, "textDocument/diagnostic", s.about(file), &report); err != nil {
		return answer{}, err
	}
	if report.Loose {
		return looseAnswer(s, file, report.Items), nil
	}
	return answer{items: withoutUnread(report.Items, report.Framework)}, nil
}

type settleParams struct {
	TextDocument textDocument `json:"textDocument"`
	Messages     []string     `json:"messages"`
}

// settleLibrary has our own server check a whole project as tsc does, if the errors in doubt may rest on the order of a union.
func settleLibrary(r *run, s *server, files []string) error {
	for _, file := range files {
		if err := s.call(r.ctx, "squiggle/settle", settleParams{s.about(file).TextDocument, r.again.messages}, nil); err != nil {
			return err
		}
	}
	return nil
}

var componentImport = lazy.Regexp(`^(?:Cannot find module|Cannot find module or type declarations for side-effect import of|` +
	`Module|File) '"?[^']*\.(vue|svelte|astro|mdx)"?'`)

// withoutUnread drops the errors about imports of components, but for those of the framework whose checker found them.
func withoutUnread(items []diagnostic, framework string) []diagnostic {
	return filter(items, func(d diagnostic) bool {
		m := componentImport().FindStringSubmatch(d.Message)
		return m == nil || strings.EqualFold(m[1], framework)
	})
}
