package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"squiggle/internal/checkers/lsp/outline"

	"golang.org/x/tools/txtar"

	"squiggle/internal/testenv"
	"squiggle/lint"
)

// A row is one server, with what it takes to have it chosen.
type row struct {
	name, language string
	// tools are all that is on PATH.
	tools []string
	// builds, if set, is a build tool of Java. It gets the whole PATH, and Debian's libraries.
	builds string
	// compiler is installed as the project's own TypeScript.
	compiler string
	// packages are installed from the tools for the web.
	packages []string
	// only, if set, names the archives to run.
	only []string
}

var rows = []row{
	{name: "tsc", language: "typescript", tools: []string{"node", "tsc"}},
	{name: "typescript5", language: "typescript", tools: []string{"node", "tsc"}, compiler: "typescript5/node_modules/typescript", only: []string{"dependents", "workspaces", "solution", "builds", "settings", "incremental", "signatures", "unwritten", "dialects", "ambient", "order", "tuples", "moving", "globals", "next"}},
	{name: "typescript6", language: "typescript", tools: []string{"node"}, compiler: "typescript6/node_modules/typescript", only: []string{"files", "arrivals", "solution", "generated", "regenerated", "shadowed", "upgrades", "incremental", "signatures", "unwritten", "order", "tuples"}},
	{name: "pyright", language: "python", tools: []string{"node", "pyright-langserver", "ty", "mypy"}},
	{name: "basedpyright", language: "python", tools: []string{"node", "basedpyright-langserver"}, only: []string{"based", "runtime"}},
	{name: "ty", language: "python", tools: []string{"ty"}, only: []string{"dependents", "files", "environment", "runtime", "untyped", "branches", "uninstalled", "outdated", "upgrades", "leftovers", "members"}},
	{name: "clangd", language: "c", tools: []string{"clangd"}},
	{name: "javac", language: "java", tools: []string{"javac"}, only: []string{"plain"}},
	{name: "maven", language: "java", builds: "mvn", only: []string{"maven"}},
	{name: "gradle", language: "java", builds: "gradle", only: []string{"gradle"}},
	{name: "dotnet", language: "csharp", tools: []string{"dotnet"}},
}

// TestScenarios runs the archives in testdata with the real servers. An archive is a project, and then steps:
//
//	-- step --         starts a step, and says what it is about; the files after it are written
//	-- edit PATH --    replaces texts in a file, given as lines "old => new"
//	-- remove PATH --  removes a file or folder
//	-- link PATH --    makes a symbolic link to its text
//	-- want --         all that the step must give, a line each
//	-- says --         a text that the step's messages, helps or reasons must hold
//
// $ROOT in a file stands for the project's folder, $BOM for a byte order mark, $CR for a carriage return and $LARGE for 5 MiB of text.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, r := range rows {
		names, _ := filepath.Glob(filepath.Join("testdata", r.language, "*.txtar"))
		if len(names) == 0 {
			t.Fatalf("no scenarios for %s", r.language)
		}
		for _, name := range names {
			base := outline.Stem(filepath.Base(name))
			// These two need a project with no node_modules, which is where a row's compiler is.
			long := os.Getenv("SQUIGGLE_LONG") != "" && r.compiler != "" && base != "borrowed" && base != "phantoms"
			// "based" is for basedpyright, and "branches" for ty, which cannot name the branches that it passes over.
			// "tuples" and "moving" are not for TypeScript 7, which sorts the members of a union.
			if r.only == nil && !slices.Contains([]string{"based", "branches", "tuples", "moving"}, base) || slices.Contains(r.only, base) || long {
				t.Run(r.name+"/"+base, func(t *testing.T) {
					t.Parallel()
					runScenario(t, r, name)
				})
			}
		}
	}
}

func runScenario(t *testing.T, r row, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	first := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "step" })
	s := r.open(t, archive.Files[:first])
	var about string
	var last lint.Outcome
	for _, f := range archive.Files[first:] {
		switch f.Name {
		case "step":
			about = strings.TrimSpace(string(f.Data))
		case "want":
			last = s.want(about, string(f.Data))
		case "says":
			if text := strings.TrimSpace(string(f.Data)); !strings.Contains(fmt.Sprint(last), text) {
				t.Fatalf("%s: %q is not in %+v", about, text, last)
			}
		default:
			s.apply(f)
		}
	}
}

// open makes a project of some files, and a session in it with the row's server.
func (r row) open(t *testing.T, files []txtar.File) *session {
	// Hosts keep worktrees under hidden folders, which some servers treat apart.
	s := &session{t: t, root: filepath.Join(testenv.Project(t, nil), ".host", "project")}
	s.write(".gitignore", "node_modules\n.venv\nbuild\ngenerated\ndist\n.nuxt\n.kit\n")
	for _, f := range files {
		s.apply(f)
	}
	if r.compiler != "" {
		s.link("node_modules/typescript", testenv.Installed(t, r.compiler))
	}
	for _, name := range r.packages {
		s.link("node_modules/"+name, testenv.Installed(t, "web/node_modules/"+name))
	}
	if r.builds == "gradle" {
		testenv.Long(t) // Its first run takes most of a minute.
	}
	if r.builds != "" {
		testenv.Tool(t, r.builds)
		s = newSession(t, s.root, "HOME="+testenv.MavenHome(t))
		s.pool.timeout = 10 * time.Minute
		return s.speak(r.language)
	}
	return newSession(t, s.root, onlyTools(t, r.tools...)).speak(r.language)
}

var large = sync.OnceValue(func() string { return strings.Repeat("A", 5<<20) })

func (s *session) apply(f txtar.File) {
	data := strings.NewReplacer("$ROOT", filepath.ToSlash(s.root), "$BOM", "\uFEFF", "$CR", "\r", "$LARGE", large()).Replace(string(f.Data))
	switch verb, file, _ := strings.Cut(f.Name, " "); verb {
	case "remove":
		if err := os.RemoveAll(absolute(s.root, file)); err != nil {
			s.t.Fatal(err)
		}
	case "link":
		s.link(file, strings.TrimSpace(data))
	case "edit":
		for line := range strings.Lines(data) {
			old, now, _ := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), `\n`, "\n"), " => ")
			s.edit(file, old, now)
		}
	default:
		s.write(f.Name, data)
	}
}

func (s *session) edit(file, old, now string) {
	text, _ := os.ReadFile(absolute(s.root, file))
	if !strings.Contains(string(text), old) {
		s.t.Fatalf("%q is not in %s", old, file)
	}
	s.write(file, strings.Replace(string(text), old, now, 1))
}
