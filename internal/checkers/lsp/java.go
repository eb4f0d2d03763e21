package lsp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

var java = classLanguage(lang.Of(".java").Syntax, language{
	locate: locateJava,
	naming: naming{
		reserved: `abstract assert boolean break byte case catch char class const continue default do double else enum extends false
			final finally float for goto if implements import instanceof int interface long native new null package private
			protected public return short static strictfp super switch synchronized this throw throws transient true try void
			volatile while _`,
		soft: "record var yield sealed permits when", foreign: ".kt .scala .groovy .jsp",
		lookup: lazy.Regexp(`\b(get(Declared)?(Method|Field)|MethodSource|mappedBy)\s*[(=][^()]*$`),
		fixed: func(d declaration, _, _ string) string {
			if lang.List("main readObject writeObject readResolve writeReplace serialVersionUID").Has(d.name) {
				return "Java looks for that name by itself"
			}
			return ""
		},
		renamedFile: func(d declaration, newName string) string {
			if len(d.owners) > 0 || path.Base(d.file) != d.name+".java" {
				return ""
			}
			return path.Join(path.Dir(d.file), newName+".java")
		},
	},
})

// misnamedFile is the code of the error that a renamed class has until its file is renamed too.
const misnamedFile = "class.public.should.be.in.file"

// javacInternals are the packages that the server uses, and that processors such as Lombok do.
const javacInternals lang.List = "api code comp file jvm main model parser processing tree util"

func locateJava(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	javac := "javac"
	for inHome := range lint.Programs([]string{filepath.Join(site.Getenv("JAVA_HOME"), "bin")}, javac) {
		javac = inHome
	}
	javac, err := site.Require(folder, javac, lint.Missing{Text: "javac is not installed", Help: "install a JDK, version 11 or later"})
	if err != nil {
		return nil, err
	}
	var exports []string
	for _, name := range javacInternals.Words() {
		exports = append(exports, "--add-exports=jdk.compiler/com.sun.tools.javac."+name+"=ALL-UNNAMED")
	}
	launcher := ""
	for found := range lint.Programs([]string{filepath.Dir(javac), filepath.Dir(fspath.Real(javac))}, "java") {
		launcher = cmp.Or(launcher, found)
	}
	if launcher == "" || !site.MayRun(launcher) {
		return nil, lint.Missing{Text: "there is no java beside " + javac, Help: "set JAVA_HOME to a JDK"}
	}
	server := newProgram(site, "java", javac)
	server.compile = func(ctx context.Context, dir string) error { return compileJava(ctx, site, javac, dir, exports...) }
	r := compilerSpec(&spec{tool: "javac", library: javac, programs: []program{server}})
	r.argv = slices.Concat([]string{launcher, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xss16m", "-Xms64m"}, exports,
		[]string{"-cp", server.dir, "Server"})

	var name string
	name, r.root = buildtool.JavaBuild(tree, folder)
	if name == "" {
		return r, nil
	}
	tool, err := buildtool.Find(site, tree, name, r.root)
	if err != nil {
		return r, nil //nolint:nilerr // code that needs only the JDK can still be checked
	}
	describer, arguments := describeJava(site, javac, name, tool)
	r.programs, r.env = append(r.programs, describer), tool.Env
	r.argv = slices.Concat(r.argv, []string{tool.Store}, tool.Argv, arguments)
	return r, nil
}

var mavenHome = lazy.Regexp(`(?m)^Maven home: ([^\r\n]*)`)

// describeJava gives the program that has a build tool describe its build, and the tool's arguments that call for it.
func describeJava(site lint.Site, javac, name string, tool buildtool.Tool) (program, []string) {
	if name == buildtool.Gradle {
		script := newProgram(site, "gradle")
		return script, []string{"--quiet", "--project-cache-dir", filepath.Join(tool.Home, "project"),
			"--init-script", filepath.Join(script.dir, "describe.gradle"), "squiggleDescribe"}
	}
	extension := newProgram(site, "maven", javac, tool.Argv[0])
	extension.compile = func(ctx context.Context, dir string) error {
		version, err := output(ctx, site, lint.Program{Argv: tool.Argv[:1], Env: tool.Env}, dir, "--batch-mode", "--version")
		home := mavenHome().FindSubmatch(version)
		if home == nil {
			return cmp.Or(err, errors.New("mvn --version names no home"))
		}
		return compileJava(ctx, site, javac, dir, "-proc:none", "-cp", filepath.Join(string(home[1]), "lib", "*"))
	}
	return extension, []string{"-Dmaven.ext.class.path=" + extension.dir, "validate"}
}

func compileJava(ctx context.Context, site lint.Site, javac, dir string, options ...string) error {
	sources, _ := fs.Glob(os.DirFS(dir), "*.java")
	compiler := lint.Program{Argv: append([]string{javac, "-J-XX:TieredStopAtLevel=1", "-d", "."}, options...)}
	_, err := output(ctx, site, compiler, dir, sources...)
	if err != nil && strings.Contains(err.Error(), "--add-exports") {
		return errors.New("it needs a JDK of version 11 or later")
	}
	return err
}
