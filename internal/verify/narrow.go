package verify

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/verify/outcome"
)

// maxNarrow is the most tests, or suites, that a command is narrowed to.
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

// narrow gives arguments that run the tests which failed, and perhaps more, where the runner allows it.
func (t *trial) narrow(failures []outcome.Failure) []string {
	argv := t.command.Argv
	kind, start := runnerOf(argv)
	var names, suites []string
	for _, f := range failures {
		if f.Kind != kind || kind == "" || f.Suite == "" && kind != outcome.Cargo {
			return argv
		}
		names, suites = append(names, sourceName(f)), append(suites, f.Suite)
	}
	names, suites = slices.Compact(slices.Sorted(slices.Values(names))), slices.Compact(slices.Sorted(slices.Values(suites)))
	if len(names) == 0 || len(suites) > maxNarrow {
		return argv
	}
	if len(names) > maxNarrow || names[0] == "" {
		names = nil
	}
	switch {
	case kind == outcome.Go:
		return narrowGo(argv, suites, names)
	case slices.Contains(argv, "--"):
	case kind == outcome.Vitest || kind == outcome.Jest:
		return slices.Concat(argv[:start], narrowScript(kind, argv[start:], suites, names))
	case names == nil || slices.ContainsFunc(names, func(name string) bool { return !identifier.MatchString(name) }):
	case kind == outcome.Pytest && !hasFlag(argv[start:], "-k"):
		return append(slices.Clip(argv), "-k", strings.Join(names, " or "))
	case kind == outcome.Cargo:
		return slices.Concat(argv, []string{"--"}, names)
	}
	return argv
}

func hasFlag(args []string, flag string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, flag) })
}

// scriptSwitches are flags of Vitest and Jest that are known to take no value.
var scriptSwitches = strings.Fields("--run --ci --globals --coverage --no-coverage --silent --verbose --runInBand -i --forceExit")

// narrowScript names the files too, since a runner loads every file to look for a title.
func narrowScript(kind outcome.Kind, args, files, titles []string) (narrowed []string) {
	if narrowed = []string{"--runTestsByPath"}; kind == outcome.Vitest {
		narrowed = []string{"run"}
	}
	for _, file := range files {
		narrowed = append(narrowed, under(".", file))
	}
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") || arg == "--findRelatedTests" || arg == "--passWithNoTests" || arg == "--runTestsByPath" {
			continue
		}
		if !slices.Contains(scriptSwitches, arg) && !strings.Contains(arg, "=") || hasFlag([]string{arg}, "--root") || hasFlag([]string{arg}, "--shard") {
			narrowed = slices.Clone(args) // its value could not be told from a file
			break
		}
		narrowed = append(narrowed, arg)
	}
	if titles == nil || hasFlag(args, "-t") || hasFlag(args, "--testNamePattern") {
		return narrowed
	}
	for i, title := range titles {
		titles[i] = plainRun(title)
	}
	return append(narrowed, "--testNamePattern="+strings.Join(titles, "|"))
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
