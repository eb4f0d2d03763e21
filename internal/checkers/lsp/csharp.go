package lsp

import (
	"context"
	"path"
	"path/filepath"

	"squiggle/internal/buildtool"
	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

var csharp = classLanguage(lang.Of(".cs").Syntax, language{
	locate: locateCSharp,
	// The server follows the files that code is generated from by itself.
	settings: func(file string, text []byte) (string, error) {
		if generatorInputs.Has(path.Ext(file)) {
			return "", nil
		}
		return "=" + string(text), nil
	},
	installed: func(_ lint.Site, dir string) []string {
		return []string{filepath.Join(dir, "obj", "project.assets.json")}
	},
	naming: naming{
		home: func(file, line string) string {
			if partialDeclaration().MatchString(line) {
				return ""
			}
			return file
		},
		reserved: `abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else
			enum event explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock
			long namespace new null object operator out override params private protected public readonly ref return sbyte sealed
			short sizeof stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe ushort
			using virtual void volatile while`,
		soft:    "record var get set init add remove from where select partial async await required file",
		foreign: generatorInputs + " .vb .fs",
		lookup:  lazy.Regexp(`\b(Get(Method|Property|Field|Member)|MemberData|TestCaseSource)\([^()]*$`),
	},
})

const generatorInputs lang.List = ".razor .cshtml .xaml .axaml .proto"

var partialDeclaration = lazy.Regexp(`\b(partial|namespace)\s`)

// locateCSharp gives one server for the whole workspace, since it loads only the projects that it is asked about.
func locateCSharp(site lint.Site, tree lint.Tree, _ string) (*spec, error) {
	tool, err := buildtool.Find(site, tree, buildtool.Dotnet, ".")
	if err != nil {
		return nil, err
	}
	dotnet := tool.Argv[0]
	server := newProgram(site, "csharp", dotnet, filepath.Join(filepath.Dir(fspath.Real(dotnet)), "sdk"))
	server.compile = func(ctx context.Context, dir string) error {
		_, err := output(ctx, site, tool.Program, dir, "msbuild", "-restore", "-nologo", "-v:q", "-noAutoResponse",
			"-p:OutDir=out/;ImportDirectoryBuildProps=false;ImportDirectoryBuildTargets=false;ImportDirectoryPackagesProps=false")
		return err
	}
	return compilerSpec(&spec{
		tool: "dotnet", root: ".", argv: []string{dotnet, filepath.Join(server.dir, "out", "Server.dll"), dotnet},
		stamp: tool.Store, env: tool.Env, programs: []program{server},
	}), nil
}
