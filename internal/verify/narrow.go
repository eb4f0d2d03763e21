package verify

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/verify/outcome"
)

// A narrowing is how far a command is cut down to some failures. It may always run more than those.
type narrowing int

const (
	// bySuite leaves out only what cannot affect the tests: other Go packages.
	bySuite narrowing = iota
	byTest
)

// maxNarrow is the most failures that a command is narrowed to.
const maxNarrow = 50

// launchers hand their later arguments to the program that they name.
var launchers = regexp.MustCompile(`^(?:python[\d.]*|uv|poetry|pdm|npx|pnpm|yarn|bunx)$`)

// runnerOf tells which runner a command calls directly, and where its arguments start.
func runnerOf(argv []string) (outcome.Kind, int) {
	name := func(i int) string {
		return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(argv[i]), ".exe"), ".cmd")
	}
	if kind := outcome.Kind(name(0)); len(argv) > 1 && argv[1] == "test" && (kind == outcome.Go || kind == outcome.Cargo) {
		return kind, 2
	}
	for i := range argv {
		if kind := outcome.Kind(name(i)); kind == outcome.Pytest || kind == outcome.Vitest || kind == outcome.Jest {
			return kind, i + 1
		}
		if !launchers.MatchString(name(0)) || i > 0 && !slices.Contains([]string{"-m", "run", "exec"}, argv[i]) {
			break
		}
	}
	return "", 0
}

// thorough keeps a runner from giving up at an old failure, which would hide new ones. Its exit status stays the same.
func thorough(argv []string) []string {
	kind, start := runnerOf(argv)
	flag := map[outcome.Kind]string{outcome.Cargo: "--no-fail-fast", outcome.Pytest: "--continue-on-collection-errors"}[kind]
	if flag == "" || slices.Contains(argv, flag) {
		return argv
	}
	return slices.Insert(slices.Clone(argv), start, flag)
}

// narrow gives arguments that run the tests which failed, where the runner allows it.
func (t *trial) narrow(failures []outcome.Failure, how narrowing) []string {
	argv := t.command.Argv
	kind, start := runnerOf(argv)
	if kind == "" || len(failures) > maxNarrow || slices.ContainsFunc(failures, func(f outcome.Failure) bool { return f.Kind != kind || f.Suite == "" && kind != outcome.Cargo }) {
		return argv
	}
	var names, suites []string
	for _, f := range failures {
		names, suites = append(names, sourceName(f)), append(suites, f.Suite)
	}
	slices.Sort(names)
	slices.Sort(suites)
	if names = slices.Compact(names); how == bySuite || names[0] == "" {
		names = nil
	}
	if kind == outcome.Go {
		return narrowGo(argv, slices.Compact(suites), names)
	}
	filtered := slices.ContainsFunc(argv[start:], func(arg string) bool {
		return arg == "--" || strings.HasPrefix(arg, "-k") || strings.HasPrefix(arg, "-t") || strings.HasPrefix(arg, "--testNamePattern")
	})
	switch {
	case names == nil || filtered:
	case kind == outcome.Vitest || kind == outcome.Jest:
		for i, name := range names {
			names[i] = regexp.QuoteMeta(plainRun(name))
		}
		return append(slices.Clip(argv), "--testNamePattern="+strings.Join(names, "|"))
	case slices.ContainsFunc(names, func(name string) bool { return !identifier.MatchString(name) }):
	case kind == outcome.Pytest:
		return append(slices.Clip(argv), "-k", strings.Join(names, " or "))
	case kind == outcome.Cargo:
		return slices.Concat(argv, []string{"--"}, names)
	}
	return argv
}

var (
	identifier = regexp.MustCompile(`^\w+$`)
	plain      = regexp.MustCompile(`[\w-]+(?: [\w-]+)*`)
)

// plainRun gives the longest part of a title that no reporter can have altered.
// A pattern that matched nothing would pass, and a broken test would be called flaky.
func plainRun(title string) (longest string) {
	for _, part := range plain.FindAllString(title, -1) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// goSwitches are the flags of go test that take no value.
var goSwitches = strings.Fields("a artifacts asan benchmem buildvcs cover failfast fullpath json modcacherw msan n race short trimpath v work x")

func narrowGo(argv, packages, names []string) []string {
	narrowed := slices.Clone(argv[:2])
	for i := 2; i < len(argv); i++ {
		flag, _, joined := strings.Cut(strings.TrimLeft(argv[i], "-"), "=")
		switch {
		case flag == "args" || strings.HasSuffix(argv[i], ".go"):
			return argv
		case !strings.HasPrefix(argv[i], "-"):
			continue
		case flag == "run":
			names = nil
		}
		if narrowed = append(narrowed, argv[i]); joined || slices.Contains(goSwitches, flag) {
			continue
		}
		if !slices.Contains(goValued, flag) || i+1 == len(argv) { // a flag of the tests' own
			return argv
		}
		i++
		narrowed = append(narrowed, argv[i])
	}
	if names != nil {
		narrowed = append(narrowed, "-run=^("+strings.Join(names, "|")+")$")
	}
	// Packages go before any flag that go does not know.
	at := 2
	if len(narrowed) > 3 && narrowed[2] == "-C" {
		at = 4
	} else if len(narrowed) > 2 && strings.HasPrefix(narrowed[2], "-C=") {
		at = 3
	}
	return slices.Insert(narrowed, at, packages...)
}

// goValued are the flags of go test that take the next argument.
var goValued = strings.Fields("C count covermode coverpkg coverprofile cpu exec gcflags ldflags mod modfile p parallel run shuffle skip tags timeout vet")
