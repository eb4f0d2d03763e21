package repomap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A recipe is a way to build and a way to test. Either may be empty.
type recipe struct{ build, test string }

// commands gives the ways to build and to test a folder, the project's own first.
// They come from the nearest manifests in it or above it, or else from those just below.
func commands(s Scope, top *folder) (build, test []string) {
	add := func(list []string, command, dir string) []string {
		if command != "" && s.Show(dir) != "." {
			command += " (in " + s.show(dir) + ")"
		}
		if command == "" || slices.Contains(list, command) {
			return list
		}
		return append(list, command)
	}
	take := func(dir string) bool {
		for _, r := range recipesIn(s, dir, top.path) {
			build, test = add(build, r.build, dir), add(test, r.test, dir)
		}
		return len(build)+len(test) > 0
	}
	if slices.ContainsFunc(upward(top.path), take) {
		return build, test
	}
	subs := slices.SortedFunc(slices.Values(top.subs), heavierFirst)
	for _, sub := range subs[:min(len(subs), 20)] {
		if !sub.aside {
			take(sub.end().path)
		}
	}
	return build, test
}

// upward lists a folder and those above it.
func upward(dir string) []string { return lint.Parents(path.Join(dir, "_")) }

// byFile has the recipes that follow from a file being there.
var byFile = []struct {
	files string
	recipe
}{
	{"gradlew", recipe{"./gradlew assemble", "./gradlew test"}},
	{"build.gradle build.gradle.kts !gradlew", recipe{"gradle assemble", "gradle test"}},
	{"mvnw", recipe{"./mvnw package", "./mvnw test"}},
	{"pom.xml !mvnw", recipe{"mvn package", "mvn test"}},
	{"CMakeLists.txt", recipe{"cmake -B build && cmake --build build", "ctest --test-dir build"}},
	{"meson.build", recipe{"meson setup build && meson compile -C build", "meson test -C build"}},
	{"MODULE.bazel WORKSPACE WORKSPACE.bazel", recipe{"bazel build //...", "bazel test //..."}},
	{"build.sbt", recipe{"sbt compile", "sbt test"}},
	{"mix.exs", recipe{"mix compile", "mix test"}},
	{"Package.swift", recipe{"swift build", "swift test"}},
	{"build.zig", recipe{"zig build", "zig build test"}},
	{"stack.yaml", recipe{"stack build", "stack test"}},
	{"dune-project", recipe{"dune build", "dune test"}},
	{"deno.json deno.jsonc", recipe{test: "deno test"}},
	{".rspec", recipe{test: "bundle exec rspec"}},
	{"phpunit.xml phpunit.xml.dist", recipe{test: "vendor/bin/phpunit"}},
	{"tox.ini", recipe{test: "tox"}},
	{"noxfile.py", recipe{test: "nox"}},
	{"manage.py", recipe{test: "python manage.py test"}},
}

// runners are the programs that run a project's own named tasks, with the look of a task in their files.
var runners = []struct {
	files, program string
	task           lazy.Pattern
}{
	{"Makefile GNUmakefile makefile", "make", lazy.Regexp(`(?m)^(\w+) *:(?:[^=]|$)`)},
	{"justfile Justfile", "just", lazy.Regexp(`(?m)^@?(\w+)(?: [^:\n]*)?:(?:[^=]|$)`)},
	{"Taskfile.yml Taskfile.yaml", "task", lazy.Regexp(`(?m)^  (\w+):`)},
	{"Rakefile", "rake", lazy.Regexp(`(?:task|Task\.new)[ (]:?(\w+)`)},
}

// recipesIn gives the recipes of one folder, for the code in the folder top.
func recipesIn(s Scope, dir, top string) (list []recipe) {
	has := func(name string) bool { return s.has(path.Join(dir, name)) }
	for _, r := range runners {
		for name := range strings.FieldsSeq(r.files) {
			tasks := map[string]string{}
			for _, groups := range r.task().FindAllStringSubmatch(s.text(path.Join(dir, name)), -1) {
				tasks[groups[1]] = r.program + " " + groups[1]
			}
			list = append(list, recipe{cmp.Or(tasks["build"], tasks["all"]), cmp.Or(tasks["test"], tasks["tests"], tasks["check"])})
		}
	}
	list = append(list, recipe{ownScript(s, dir, "build"), ownScript(s, dir, "test")}, nodeRecipe(s, dir), pythonRecipe(s, dir))
	if has("go.mod") {
		packages := "./..."
		if top != dir && within(top, dir) && !strings.ContainsAny(top, " \t\n'\"$`;&|<>()\\") {
			packages = "./" + strings.TrimPrefix(top, dir+"/") + "/..."
		}
		list = append(list, recipe{"go build " + packages, "go test " + packages})
	} else if has("go.work") {
		list = append(list, recipe{"go build work", "go test work"})
	}
	if has("Cargo.toml") && readManifests(s, dir).cargo.Workspace != nil {
		list = append(list, recipe{"cargo build --workspace", "cargo test --workspace"})
	} else if has("Cargo.toml") {
		list = append(list, recipe{"cargo build", "cargo test"})
	}
	for _, f := range s.Snapshot.List(dir) {
		if slices.Contains([]string{".sln", ".slnx", ".csproj", ".fsproj"}, path.Ext(f.Path)) && s.has(f.Path) {
			list = append(list, recipe{"dotnet build", "dotnet test"})
		}
	}
	for _, r := range byFile {
		files, unless, _ := strings.Cut(r.files, "!")
		if slices.ContainsFunc(strings.Fields(files), has) && (unless == "" || !has(unless)) {
			list = append(list, r.recipe)
		}
	}
	return list
}

func ownScript(s Scope, dir, task string) string {
	for _, name := range []string{task + ".sh", "script/" + task, "scripts/" + task, "scripts/" + task + ".sh"} {
		if s.has(path.Join(dir, name)) {
			return "./" + name
		}
	}
	return ""
}

// lockedBy names the tool whose lock file is nearest, in a folder or above it. locks are pairs of a file and its tool.
func lockedBy(s Scope, dir string, locks ...string) string {
	for _, dir := range upward(dir) {
		for i := 0; i < len(locks); i += 2 {
			if s.has(path.Join(dir, locks[i])) {
				return locks[i+1]
			}
		}
	}
	return ""
}

func nodeRecipe(s Scope, dir string) (r recipe) {
	m := readManifests(s, dir).node
	tool, _, _ := strings.Cut(m.PackageManager, "@")
	if !slices.Contains([]string{"pnpm", "yarn", "bun"}, tool) {
		tool = cmp.Or(lockedBy(s, dir, "pnpm-lock.yaml", "pnpm", "yarn.lock", "yarn", "bun.lock", "bun", "bun.lockb", "bun"), "npm")
	}
	if m.Scripts["build"] != "" {
		r.build = tool + " run build"
	}
	if test := m.Scripts["test"]; test != "" && !strings.Contains(test, "no test specified") {
		r.test = tool + " run test"
	}
	return r
}

func pythonRecipe(s Scope, dir string) recipe {
	for name := range strings.FieldsSeq("pyproject.toml setup.cfg pytest.ini requirements-dev.txt requirements.txt") {
		if strings.Contains(s.text(path.Join(dir, name)), "pytest") {
			return recipe{test: lockedBy(s, dir, "uv.lock", "uv run ", "poetry.lock", "poetry run ", "pdm.lock", "pdm run ") + "pytest"}
		}
	}
	return recipe{}
}
