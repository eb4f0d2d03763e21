// Package buildtool says how to run Maven, Gradle and dotnet in the sandbox: offline, on the
// dependencies that the user has downloaded, and without the user's settings, which hold credentials.
// It also finds a project's Python, and the upgrades of its packages. Checks and tests thus use the same toolchains.
package buildtool

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// The build tools, by the names of their programs.
const Maven, Gradle, Dotnet = "mvn", "gradle", "dotnet"

// A Tool is a build tool that is ready to run. The caller sets Dir, and adds to Argv.
type Tool struct {
	lint.Program
	// Store is the folder of the downloaded dependencies, and Home the one that stands in for the user's.
	Store, Home string
}

var (
	gradleSettings = []string{"settings.gradle", "settings.gradle.kts"}
	javaBuilds     = append([]string{"pom.xml", "build.gradle", "build.gradle.kts"}, gradleSettings...)
	mavenModule    = lazy.Regexp(`<(?:module|subproject)>\s*([^<]*?)\s*</`)
)

// JavaBuild gives the tool that builds the Java in a folder, and the top folder of that build. With none, they are "" and ".".
func JavaBuild(tree lint.Tree, folder string) (tool, root string) {
	file, ok := lint.Nearest(tree, folder, javaBuilds...)
	root = path.Dir(file.Path)
	if !ok {
		return "", root
	}
	if path.Base(file.Path) != "pom.xml" {
		if settings, ok := lint.Nearest(tree, root, gradleSettings...); ok {
			root = path.Dir(settings.Path)
		}
		return Gradle, root
	}
	for _, above := range lint.Parents(root) {
		text, _ := tree.Read(path.Join(above, "pom.xml"))
		for _, m := range mavenModule().FindAllSubmatch(text, -1) {
			if path.Join(above, strings.TrimSuffix(string(m[1]), "pom.xml")) == root {
				root = above
			}
		}
	}
	return Maven, root
}

// Find prepares a tool for the build in a folder. If it is not installed, the error is a lint.Missing.
func Find(site lint.Site, tree lint.Tree, name, root string) (t Tool, err error) {
	home, private := cmp.Or(site.Getenv("HOME"), site.Getenv("USERPROFILE")), filepath.Join(site.Cache, lint.ToolCache, name)
	t.Home = private
	program := name
	switch name {
	case Maven:
		t.Store = orElse(mavenRepository(home), private)
		t.Argv, t.Env = []string{"--offline", "--batch-mode", "--quiet"}, []string{javaOptions(private, t.Store)}
		// Maven takes a download for absent unless its mirror is configured. Each version has its own name for the record of that.
		t.Argv = append(t.Argv, "-Daether.enhancedLocalRepository.trackingFilename=none", "-Daether.lrm.enhanced.trackingFilename=none",
			"-Daether.syncContext.named.factory=noop")
		if toolchains := filepath.Join(home, ".m2", "toolchains.xml"); fspath.Exists(toolchains) {
			t.Argv = append(t.Argv, "--toolchains", toolchains)
		}
		program = wrapped(tree, path.Join(root, ".mvn/wrapper/maven-wrapper.properties"), filepath.Join(home, ".m2"), name)
	case Gradle:
		users := cmp.Or(site.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle"))
		t.Store = filepath.Join(users, "caches", "modules-2", "files-2.1")
		t.Argv = []string{"--offline", "--no-daemon", "--console=plain", "-Dorg.gradle.configuration-cache=false"}
		t.Env = []string{javaOptions(private, mavenRepository(home)), "GRADLE_USER_HOME=" + private}
		if fspath.Exists(t.Store) {
			t.Env = append(t.Env, "GRADLE_RO_DEP_CACHE="+filepath.Join(users, "caches"))
		}
		program = wrapped(tree, path.Join(root, "gradle/wrapper/gradle-wrapper.properties"), users, name)
	case Dotnet:
		t.Store = orElse(cmp.Or(site.Getenv("NUGET_PACKAGES"), filepath.Join(home, ".nuget", "packages")), private)
		t.Env = append(strings.Fields(quietDotnet), "NUGET_PACKAGES="+t.Store, "RestoreSources="+t.Store,
			"DOTNET_CLI_HOME="+private, "XDG_DATA_HOME="+private, "XDG_RUNTIME_DIR="+private)
	}
	program, err = site.Require(root, program, lint.Missing{Text: name + " is not installed", Help: "install it, or put it on PATH"})
	t.Argv = slices.Insert(t.Argv, 0, program)
	if err == nil && name == Dotnet {
		err = skipMigration(site.Cache)
	}
	return t, err
}

// orElse gives a store if it exists. A tool would try to make it otherwise, so it gets a folder that it can write.
func orElse(store, writable string) string {
	if fspath.Exists(store) {
		return store
	}
	return writable
}

// skipMigration marks a new home as migrated, since NuGet would otherwise take a lock in /tmp, which the sandbox refuses.
func skipMigration(cache string) error {
	const mark = lint.ToolCache + "/" + Dotnet + "/NuGet/Migrations/1"
	if fspath.Exists(filepath.Join(cache, mark)) {
		return nil
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(cache) // Builds write in it, and may leave links.
	if err != nil {
		return err
	}
	defer root.Close()
	return cmp.Or(root.MkdirAll(path.Dir(mark), 0o700), root.WriteFile(mark, nil, 0o600))
}

// quietDotnet keeps dotnet from greeting, reporting, translating and leaving servers behind.
const quietDotnet = `DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_UI_LANGUAGE=en DOTNET_GENERATE_ASPNET_CERTIFICATE=false
	DOTNET_ADD_GLOBAL_TOOLS_TO_PATH=false DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1
	DOTNET_EnableDiagnostics=0 DOTNET_TieredPGO=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false`

// javaOptions gives Java a home with no settings in it. A build that runs once gains nothing from the optimizing compiler.
func javaOptions(home, repository string) string {
	quote := strings.NewReplacer(`\`, `/`).Replace
	return `JDK_JAVA_OPTIONS=-XX:TieredStopAtLevel=1 "-Duser.home=` + quote(home) + `" "-Dmaven.repo.local=` + quote(repository) + `"`
}

var localRepository = lazy.Regexp(`(?s)<!--.*?-->|<localRepository>\s*([^<]*?)\s*<`)

// mavenRepository reads the one setting of the user's that a build cannot do without.
func mavenRepository(home string) string {
	settings, _ := os.ReadFile(filepath.Join(home, ".m2", "settings.xml"))
	for _, m := range localRepository().FindAllStringSubmatch(string(settings), -1) {
		if m[1] != "" {
			return strings.ReplaceAll(m[1], "${user.home}", home)
		}
	}
	return filepath.Join(home, ".m2", "repository")
}

var distribution = lazy.Regexp(`(?m)^distributionUrl\b.*/([\w.-]+?)(?:-bin|-all)?\.(?:zip|tar\.gz)`)

// wrapped gives the copy of a tool that a project's wrapper has downloaded, or else its bare name.
// The wrapper itself came with the repository, and would need the network and the user's trust.
func wrapped(tree lint.Tree, properties, users, name string) string {
	text, _ := tree.Read(properties)
	m := distribution().FindStringSubmatch(string(text))
	if m == nil {
		return name
	}
	store := filepath.Join(users, "wrapper", "dists")
	for _, layout := range []string{"/*/bin", "-*/*/" + m[1] + "/bin"} {
		folders, _ := fs.Glob(os.DirFS(store), m[1]+layout)
		for i := range folders {
			folders[i] = filepath.Join(store, folders[i])
		}
		for program := range lint.Programs(folders, name) {
			return program
		}
	}
	return name
}
