package outcome

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// Go is go test. A suite is a package.
var Go = &Runner{
	Name: "go test", Affected: affectedGo, Narrow: narrowGo, Subtests: "/", Folder: goFolder,
	newReader: func() lineReader { return new(goReader) },
	progress:  regexp.MustCompile(`^(?:ok  |FAIL)\t`),
	SplitName: func(test string) (string, []string) {
		parts := strings.Split(test, "/")
		return parts[0], parts[1:]
	},
	// The output shows a panic, but not -failfast.
	Halted: func(f Failure, finished bool, argv []string) bool {
		return f.Test != "" && (!finished || failFast.MatchString(strings.Join(argv, " ")))
	},
}

var failFast = regexp.MustCompile(`[-.]failfast(?:=true|=1)?(?:[^=]|$)`)

// goFolder finds a package in the module with the longest path. Of two such, that in dir wins.
func goFolder(tree lint.Tree, dir, pkg string) (found string) {
	longest := 0
	for _, folder := range tree.Folders() {
		text, _ := tree.Read(path.Join(folder, "go.mod"))
		module := modfile.ModulePath(text)
		rest, ok := strings.CutPrefix(pkg+"/", module+"/")
		if ok && module != "" && (len(module) > longest || len(module) == longest && folder == dir) {
			found, longest = path.Join(folder, rest), len(module)
		}
	}
	return found
}

// A goPackage is what go list says of a package.
type goPackage struct {
	Dir, ImportPath                                      string
	Imports, TestImports, XTestImports                   []string
	TestGoFiles, XTestGoFiles                            []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns []string
}

const goFields = "-json=Dir,ImportPath,Imports,TestImports,XTestImports,TestGoFiles,XTestGoFiles," +
	"EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns"

// A goModule is a folder with a go.mod.
type goModule struct {
	dir, path string
	text      []byte
	changed   []string
	packages  []goPackage // with Dir from the workspace's root
	// whole is set if every package is affected, or they could not be listed.
	whole bool
}

func affectedGo(ctx context.Context, p Project, changed []string) (runs []Selection) {
	modules := p.goModules(changed)
	code, tests := map[string]bool{}, map[string]bool{} // the import paths whose code, or only whose tests, are affected
	for _, m := range modules {
		p.listGo(ctx, m)
		m.mark(code, tests)
	}
	spread(modules, code)
	for _, m := range modules {
		var picked []string
		for _, pkg := range m.packages {
			hit := code[pkg.ImportPath] || tests[pkg.ImportPath] ||
				slices.ContainsFunc(slices.Concat(pkg.TestImports, pkg.XTestImports), func(i string) bool { return code[i] })
			if hit && len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0 {
				picked = append(picked, under(m.dir, pkg.Dir))
			}
		}
		if m.whole || len(picked) > maxNamed {
			picked = []string{"./..."}
		}
		if len(picked) > 0 {
			runs = append(runs, Selection{m.dir, append([]string{"go", "test"}, picked...)})
		}
	}
	return runs
}

// hiddenFromGo reports whether the go command passes over a folder.
func hiddenFromGo(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// goModules gives the modules that hold a change, and those that may use one that does.
func (p Project) goModules(changed []string) (concerned []*goModule) {
	all := map[string]*goModule{}
	for _, dir := range p.Tree.Folders() {
		if text, err := p.Tree.Read(path.Join(dir, "go.mod")); err == nil && !hiddenFromGo(dir) {
			all[dir] = &goModule{dir: dir, path: modfile.ModulePath(text), text: text}
		}
	}
	for _, name := range changed {
		if base := path.Base(name); base == "go.work" || base == "go.work.sum" {
			for _, m := range all {
				m.whole = m.whole || within(m.dir, path.Dir(name))
			}
		}
		dir := path.Dir(name)
		for all[dir] == nil && dir != path.Dir(dir) {
			dir = path.Dir(dir)
		}
		if m := all[dir]; m != nil {
			m.changed = append(m.changed, name)
		}
	}
	for grew := true; grew; {
		grew = false
		for _, dir := range slices.Sorted(maps.Keys(all)) {
			m := all[dir]
			_, shares := lint.Nearest(p.Tree, dir, "go.work")
			// Without go.work or a replace, a module uses the published version of another.
			uses := func(other *goModule) bool {
				return shares || bytes.Contains(m.text, []byte("=>")) && bytes.Contains(m.text, []byte(other.path))
			}
			if m.whole || len(m.changed) > 0 || slices.ContainsFunc(concerned, uses) {
				concerned, grew = append(concerned, m), true
				delete(all, dir)
			}
		}
	}
	return concerned
}

func (p Project) listGo(ctx context.Context, m *goModule) {
	answer, err := p.ask(ctx, m.dir, "go", "list", "-e", goFields, "./...")
	for err == nil && answer.More() {
		var pkg goPackage
		if err = answer.Decode(&pkg); err == nil && pkg.Dir != "" {
			dir, inside := p.relative(pkg.Dir)
			if owner, _ := lint.Nearest(p.Tree, dir, "go.mod"); inside && path.Dir(owner.Path) == m.dir {
				pkg.Dir = dir
				m.packages = append(m.packages, pkg)
			}
		}
	}
	if err != nil && (len(m.changed) == 0 || slices.ContainsFunc(m.changed, isGoSource)) {
		m.whole = true // running them will say what is wrong
	}
}

func isGoSource(name string) bool {
	return slices.Contains([]string{".go", ".s", ".c", ".h", ".cc", ".cpp", ".syso", ".mod", ".sum"}, path.Ext(name))
}

// mark notes the packages that a module's own changes touch.
func (m *goModule) mark(code, tests map[string]bool) {
	for _, name := range m.changed {
		rel := under(m.dir, name)
		m.whole = m.whole || rel == "./go.mod" || rel == "./go.sum" || strings.HasPrefix(rel, "./vendor/")
		// This goes by folder, since the package may have been deleted.
		importPath := path.Join(m.path, path.Dir(rel))
		if strings.HasSuffix(name, "_test.go") {
			tests[importPath] = true
		} else if isGoSource(name) {
			code[importPath] = true
		}
		for _, pkg := range m.packages {
			if !within(name, pkg.Dir) {
				continue
			}
			own := under(pkg.Dir, name)[2:]
			code[pkg.ImportPath] = code[pkg.ImportPath] || embeds(pkg.EmbedPatterns, own)
			tests[pkg.ImportPath] = tests[pkg.ImportPath] || embeds(slices.Concat(pkg.TestEmbedPatterns, pkg.XTestEmbedPatterns), own) ||
				strings.HasPrefix(own, "testdata/") || strings.HasPrefix(own, "fixtures/") ||
				pkg.Dir != m.dir && path.Dir(own) == "." && path.Ext(own) != ".md"
		}
	}
	for _, pkg := range m.packages {
		code[pkg.ImportPath] = code[pkg.ImportPath] || m.whole
	}
}

// embeds reports whether a pattern of go:embed takes in a file, or a folder above it.
func embeds(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			if ok, _ := path.Match(strings.TrimPrefix(pattern, "all:"), name); ok {
				return true
			}
		}
	}
	return false
}

// spread adds to a set of import paths all that import them.
func spread(modules []*goModule, code map[string]bool) {
	importers := map[string][]string{}
	for _, m := range modules {
		for _, pkg := range m.packages {
			for _, imported := range pkg.Imports {
				importers[imported] = append(importers[imported], pkg.ImportPath)
			}
		}
	}
	closeOver(code, importers)
}

// goSwitches are the flags of go test that take no value.
const goSwitches lang.List = "a artifacts asan benchmem buildvcs cover failfast fullpath json modcacherw msan n race short trimpath v work x"

func narrowGo(args, packages, names []string) (narrowed []string) {
	if packages[0] == "" {
		return nil
	}
	for i := 0; i < len(args); i++ {
		flag, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case flag == "args" || strings.HasSuffix(args[i], ".go"):
			return nil
		case !strings.HasPrefix(args[i], "-"):
			continue
		case flag == "run":
			names = nil
		}
		narrowed = append(narrowed, args[i])
		if joined || goSwitches.Has(flag) {
			continue
		}
		if !goValued.Has(flag) || i+1 == len(args) { // a flag of the tests' own
			return nil
		}
		i++
		narrowed = append(narrowed, args[i])
	}
	if names != nil {
		narrowed = append(narrowed, "-run=^("+strings.Join(names, "|")+")$")
	}
	// Packages go before any flag that go does not know.
	at := 0
	if len(narrowed) > 1 && narrowed[0] == "-C" {
		at = 2
	} else if len(narrowed) > 0 && strings.HasPrefix(narrowed[0], "-C=") {
		at = 1
	}
	return slices.Insert(narrowed, at, packages...)
}

// goValued are the flags of go test that take the next argument.
const goValued lang.List = "C count covermode coverpkg coverprofile cpu exec gcflags ldflags mod modfile p parallel run shuffle skip tags timeout vet"

// A goReader reads go test, plain, with -v, or with -json.
type goReader struct {
	// streams are by package for -json, which interleaves them. Text has one, named "".
	streams map[string]*goStream
	// builds has the first compiler error of each package.
	builds    notes
	building  *note
	lastBuild *note
}

// A goStream is the output of one package, whose name comes last.
type goStream struct {
	logs    map[string]*goLog
	current string // the test that indented lines belong to
	failed  []string
	crash   *note
	crashed []string // the tests that the crash is blamed on
	// running is set in the list of tests that follows a timeout.
	running bool
	ended   bool   // the test program gave its verdict
	last    string // the last line that belongs to no test
}

// A goLog picks, from what a test logged, the entry that says why it failed.
// The output does not tell t.Log from t.Error, so that is the first which sounds so, or else the last.
type goLog struct {
	note
	closed bool
}

var (
	goVerdict  = regexp.MustCompile(`^( *)--- (FAIL|PASS|SKIP): (\S+)(?: \(.*\))?$`)
	goHeading  = regexp.MustCompile(`^=== (?:RUN|CONT|NAME) +(\S*)$`)
	goEntry    = regexp.MustCompile(`^ {4,}(\S+\.go):(\d+):(?: (.*))?$`)
	goSummary  = regexp.MustCompile(`^(ok|FAIL|\?)[ \t]+(\S+)[ \t]+(\[.*\]|\(cached\)|[\d.]+s)`)
	goCompiler = regexp.MustCompile(`^(?:vet: )?(\S+\.go):(\d+)(?::\d+)?: (.*)`)
	goBuild    = regexp.MustCompile(`^# \[?([^\s\]]+)\]?(?: \[.*\])?$`)
	goFrame    = regexp.MustCompile(`^\s+(\S+\.go):(\d+)(?: \+0x.*)?$`)
	goTestCall = regexp.MustCompile(`^(?:created by )?\S+?\.((?:Test|Fuzz|Example)[\pL\d_]*)(?:[.( ]|$)`)
	goRunning  = regexp.MustCompile(`^\t\t(\S+) \(.*\)$`)
	complaint  = regexp.MustCompile(`(?i)\b(?:want(?:ed)?|got|(?:un)?expected|error|fail(?:ed)?|mismatch|should)\b`)
)

func (g *goReader) event(r recorder, line string) (string, bool) {
	var e struct{ Action, Package, Test, Output string }
	if !strings.HasPrefix(line, `{"`) || !strings.Contains(line, `"Action":"`) || json.Unmarshal([]byte(line), &e) != nil {
		return "", false
	}
	line = strings.TrimRight(e.Output, " \r\n")
	if e.Output != "" {
		if e.Test != "" {
			g.stream(e.Package).current = e.Test
		}
		g.streamLine(r, e.Package, line)
	}
	return line, true
}

func (g *goReader) line(r recorder, line string) { g.streamLine(r, "", line) }

func (g *goReader) stream(name string) *goStream {
	if g.streams == nil {
		g.streams = map[string]*goStream{}
	}
	if len(g.streams) > maxFailures {
		name = ""
	}
	if g.streams[name] == nil {
		g.streams[name] = &goStream{logs: map[string]*goLog{}}
	}
	return g.streams[name]
}

func (g *goReader) streamLine(r recorder, stream, line string) {
	if m := match(line, "# ", goBuild); m != nil {
		g.building = g.builds.of(strings.TrimSuffix(m[1], "_test"))
		return
	}
	if n := g.building; n != nil {
		if n.text == "" {
			if m := goCompiler.FindStringSubmatch(line); m != nil {
				n.at(m[1], m[2])
				line = m[3]
			}
			n.say(line)
			g.lastBuild = n
			return
		}
		if strings.HasPrefix(line, "\t") {
			n.say(line)
			return
		}
		g.building = nil
	}
	if m := goSummary.FindStringSubmatch(line); m == nil {
		g.stream(stream).line(line)
	} else {
		g.end(r, g.stream(stream), m[2], m[1] == "FAIL", m[3])
		delete(g.streams, stream)
	}
}

func (g *goReader) end(r recorder, s *goStream, pkg string, failed bool, how string) {
	switch {
	case !failed:
		r.finish(pkg)
	case strings.HasPrefix(how, "["): // a package without errors of its own fails by those of an import
		r.add(cmp.Or(g.builds[pkg], g.lastBuild, &note{text: strings.Trim(how, "[]")}).failure(ID{Suite: pkg}, pkg))
	case !s.report(r, pkg):
		r.add(cmp.Or(s.crash, &note{text: cmp.Or(s.last, "the test program failed")}).failure(ID{Suite: pkg}, pkg))
	case s.crash == nil && s.ended:
		r.finish(pkg)
	}
}

func (g *goReader) flush(r recorder) {
	for _, pkg := range slices.Sorted(maps.Keys(g.streams)) {
		g.streams[pkg].report(r, pkg)
	}
}

func (s *goStream) line(line string) {
	if m := match(line, "--- ", goVerdict); m != nil {
		s.verdict(m[1] != "", m[2], m[3])
	} else if m := match(line, "=== ", goHeading); m != nil {
		s.current, s.crash, s.crashed = m[1], nil, nil
	} else if line == "FAIL" { // the test program lived to say so
		s.crash, s.crashed, s.current, s.ended = nil, nil, "", true
	} else if s.crash != nil {
		s.trace(line)
	} else if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		text, _, recovered := strings.Cut(line, " [recovered")
		s.crash = &note{text: text}
		if recovered && len(s.failed) > 0 {
			s.crashed = []string{s.deepestFailed()}
		}
	} else if s.current != "" && (strings.HasPrefix(line, "    ") || strings.HasPrefix(s.current, "Example")) {
		s.log(line)
	} else if line != "" && line != "PASS" && !strings.HasPrefix(line, "exit status ") && !strings.HasPrefix(line, "coverage: ") {
		s.last = line
	}
}

func (s *goStream) verdict(indented bool, verdict, name string) {
	if indented && !strings.Contains(name, "/") {
		return // a test is quoting the output of another
	}
	s.current = name
	if verdict != "FAIL" {
		delete(s.logs, name)
		s.current = ""
	} else if len(s.failed) <= maxFailures && len(name) < maxName {
		s.failed = append(s.failed, strings.Clone(name))
	}
}

// deepestFailed gives the subtest that the last verdicts lead to. With -json it comes before its parents.
func (s *goStream) deepestFailed() string {
	name := s.failed[len(s.failed)-1]
	for _, earlier := range slices.Backward(s.failed[:len(s.failed)-1]) {
		if !strings.HasPrefix(earlier, name+"/") {
			break
		}
		name = earlier
	}
	return name
}

func (s *goStream) log(line string) {
	l := s.logs[s.current]
	if l == nil {
		if len(s.logs) >= maxFailures || len(s.current) >= maxName {
			return
		}
		l = new(goLog)
		s.logs[s.current] = l
	}
	if l.closed {
		return
	}
	if m := match(line, ".go:", goEntry); m != nil {
		l.closed = complaint.MatchString(l.text)
		if !l.closed {
			l.note = note{}
			l.at(m[1], m[2])
			l.say(m[3])
		}
	} else if text := strings.TrimSpace(line); !strings.HasPrefix(text, "Error Trace:") && !strings.HasPrefix(text, "Test: ") && !goFrame.MatchString(line) {
		l.say(text)
	}
}

func (s *goStream) trace(line string) {
	if m := goRunning.FindStringSubmatch(line); m != nil && s.running && len(s.crashed) < maxFailures {
		s.crashed = append(s.crashed, m[1])
		return
	}
	s.running = line == "\trunning tests:"
	if m := match(line, ".go:", goFrame); m != nil {
		s.crash.at(m[1], m[2])
	} else if len(s.crashed) == 0 {
		if m := goTestCall.FindStringSubmatch(line); m != nil && m[1] != "TestMain" {
			s.crashed = []string{m[1]}
		}
	}
}

// report adds the tests that failed, but not those that only hold one. It reports whether there are any.
func (s *goStream) report(r recorder, pkg string) bool {
	names := slices.Concat(s.failed, s.crashed)
	parents := map[string]bool{}
	for _, name := range names {
		for i := range name {
			if name[i] == '/' {
				parents[name[:i]] = true
			}
		}
	}
	for _, name := range names {
		l := cmp.Or(s.logs[name], new(goLog))
		if slices.Contains(s.crashed, name) && !parents[name] {
			r.add(s.crash.failure(ID{pkg, name}, pkg))
		} else if !parents[name] {
			r.add(l.failure(ID{pkg, name}, pkg))
		}
	}
	return len(names) > 0
}
