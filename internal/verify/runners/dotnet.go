package runners

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// Dotnet is dotnet test. Its tests have no suite, since their names are whole.
var Dotnet = &Runner{
	Name: "dotnet test", Affected: affectedDotnet,
	newReader: func(r *recorder) lineReader { return &dotnetReader{recorder: r} },
	passed:    lazy.Regexp(`^  Passed (\S.*) \[[^\[]*\]$`),
	tally:     lazy.Regexp(`^(?:Passed|Failed|Skipped)! +- Failed: |^No test is available in `),
	SplitName: func(test string) (string, []string) {
		name, arguments, _ := strings.Cut(strings.TrimSuffix(test, ")"), "(")
		return afterLast(strings.TrimSpace(name), "."), strings.Fields(arguments)
	},
}

var (
	testProject = lazy.Regexp(`(?i)(?:Include|Sdk)="(?:Microsoft\.NET\.Test\.Sdk|MSTest|xunit|NUnit|TUnit)[\w.]*["/]|` +
		`<IsTestProject>true`)
	projectReference = lazy.Regexp(`<ProjectReference\s[^>]*?Include="([^"]*)"`)
)

// affectedDotnet runs the test projects that hold a change, or refer to one that does.
func affectedDotnet(_ context.Context, p Project, changed []string) (runs []Selection) {
	projects := lint.Matching(p.Tree, p.Tree.Folders(), func(name string) bool { return path.Ext(name) == ".csproj" })
	hit, users := map[string]bool{}, map[string][]string{}
	for _, project := range projects {
		dir := path.Dir(project)
		hit[project] = slices.ContainsFunc(changed, func(name string) bool {
			shared := lang.List(".props .targets").Has(path.Ext(name)) && within(dir, path.Dir(name))
			return shared || within(name, dir) && lang.Of(name).Kind != lang.Prose
		})
		for _, m := range projectReference().FindAllSubmatch(p.source(project), -1) {
			used := path.Join(dir, strings.ReplaceAll(string(m[1]), `\`, "/"))
			users[used] = append(users[used], project)
		}
	}
	closeOver(hit, users)
	for _, project := range slices.Sorted(maps.Keys(hit)) {
		// A folder of test projects often names their packages once for all.
		shared, _ := lint.Nearest(p.Tree, path.Dir(project), "Directory.Build.props")
		inherits := strings.Contains(path.Base(project), "Test") && testProject().Match(p.source(shared.Path))
		if inherits || testProject().Match(p.source(project)) {
			s := p.withTool(buildtool.Dotnet, path.Dir(project))
			s.Env = append(s.Env, "VSTestVerbosity=normal") // which names the tests that pass
			runs = append(runs, s)
		}
	}
	return runs
}

var (
	dotnetFailure = lazy.Regexp(`^  Failed (\S.*) \[[^\[]*\]$`)
	dotnetFrame   = lazy.Regexp(`^ +at .* in (.+):line (\d+)$`)
	dotnetEnd     = lazy.Regexp(`^(?:Passed|Failed)! +- |^Test Run (?:Successful|Failed)\.$`)
)

// A dotnetReader reads what VSTest prints for xUnit, NUnit and MSTest.
type dotnetReader struct{ *recorder }

func (d *dotnetReader) line(line string) {
	if m := match(line, "  Failed ", dotnetFailure); m != nil {
		d.start(ID{Test: m[1]})
		d.messageEnded = true
	} else if dotnetEnd().MatchString(line) {
		d.endRound(true)
	} else if len(d.ids) == 0 {
		return
	} else if m := match(line, ":line ", dotnetFrame); m != nil {
		d.at(m[1], m[2])
	} else if line == "  Error Message:" || line == "  Stack Trace:" || line == "" {
		d.messageEnded = line != "  Error Message:"
	} else if !d.messageEnded {
		d.addText(line)
	}
}
