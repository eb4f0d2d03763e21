package runners

import (
	"bytes"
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

// Maven and Gradle also write JUnit files, which say more than their output. A suite is a class.
var (
	Maven = &Runner{
		Name: "mvn test", Goals: "test verify package install", Affected: affectedJava(buildtool.Maven, selectMaven), SplitName: splitMethod,
		newReader: func(r *recorder) lineReader { return &mavenReader{recorder: r} },
	}
	Gradle = &Runner{
		Name: "gradle test", Goals: "test check build", Affected: affectedJava(buildtool.Gradle, selectGradle), SplitName: splitMethod,
		newReader: func(r *recorder) lineReader { return &gradleReader{recorder: r} }, KeepGoing: "--continue",
	}
)

var javaTest = lazy.Regexp(`@[\w.]*Test\b|extends (?:TestCase|Specification)\b`)

// affectedJava makes a Runner's Affected. choose completes the run for one build, given its changed files and all its tests.
func affectedJava(name string, choose func(p Project, s *Selection, changed, tests []string) bool) affectedFunc {
	return func(_ context.Context, p Project, changed []string) (runs []Selection) {
		byBuild := func(files []string) map[string][]string {
			builds := map[string][]string{}
			for _, file := range files {
				if tool, root := buildtool.JavaBuild(p.Tree, path.Dir(file)); tool == name {
					builds[root] = append(builds[root], file)
				}
			}
			return builds
		}
		builds := byBuild(slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
			l := lang.Of(file)
			return l.Family != lang.JVM && l.Name != "Gradle" && !javaInput().MatchString(file)
		}))
		if len(builds) == 0 {
			return nil
		}
		tests := byBuild(p.containing(p.files(lang.JVM), javaTest()))
		for _, root := range slices.Sorted(maps.Keys(builds)) {
			if s := p.withTool(name, root); len(tests[root]) > 0 && choose(p, &s, builds[root], tests[root]) {
				runs = append(runs, s)
			}
		}
		return runs
	}
}

var javaInput = lazy.Regexp(`(?:^|/)(?:src/[^/]+/(?:resources|groovy|proto)/|` +
	`(?:pom\.xml|gradle\.properties|[^/]*\.versions\.toml)$)`)

// withTool gives the run of a build tool's tests. If the tool is missing, that run will say so.
func (p Project) withTool(name, dir string) Selection {
	tool, err := buildtool.Find(p.Site, p.Tree, name, dir)
	if err != nil {
		return Selection{Dir: dir, Argv: []string{name, "test"}}
	}
	return Selection{Dir: dir, Argv: slices.Insert(tool.Argv, 1, "test"), Env: tool.Env}
}

// selectGradle leaves the choice to Gradle, whose cache skips the tasks that no change affects.
func selectGradle(_ Project, s *Selection, _, _ []string) bool {
	s.Argv, s.Report = append(s.Argv, "--build-cache"), "**/build/test-results/*/TEST-*.xml"
	return true
}

var (
	mavenParent   = lazy.Regexp(`(?s)<parent>.*?</parent>`)
	mavenArtifact = lazy.Regexp(`<artifactId>[^<]*</artifactId>`)
)

// selectMaven picks the modules that hold a change, and those that name one of them as a dependency or a parent.
func selectMaven(p Project, s *Selection, changed, tests []string) bool {
	module := func(file string) string {
		pom, _ := lint.Nearest(p.Tree, path.Dir(file), "pom.xml")
		return path.Dir(pom.Path)
	}
	poms := map[string][]byte{}
	for _, dir := range p.Tree.Folders() {
		if text := p.source(path.Join(dir, "pom.xml")); text != nil && within(dir, s.Dir) {
			poms[dir] = text
		}
	}
	hit, users := map[string]bool{}, map[string][]string{}
	for dir, text := range poms {
		name := mavenArtifact().Find(mavenParent().ReplaceAll(text, nil))
		for other := range poms {
			if bytes.Contains(poms[other], name) {
				users[dir] = append(users[dir], other)
			}
		}
	}
	for _, file := range changed {
		hit[module(file)] = true
	}
	closeOver(hit, users)
	var picked []string
	for _, test := range tests {
		if dir := module(test); hit[dir] && !slices.Contains(picked, under(s.Dir, dir)) {
			picked = append(picked, under(s.Dir, dir))
		}
	}
	// An old failure would otherwise keep the modules after it from being tested.
	s.Argv, s.Report = append(s.Argv, "-Dmaven.test.failure.ignore=true"), "**/target/surefire-reports/TEST-*.xml"
	if len(poms) > 1 && !hit[s.Dir] {
		s.Argv, s.Targets = append(s.Argv, "--also-make", "--projects="+strings.Join(picked, ",")), picked
	}
	return len(picked) > 0
}
