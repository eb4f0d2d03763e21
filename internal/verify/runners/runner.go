// Package runners knows the test runners: how each is called, which tests a change affects, and what its output says.
//
// A command may wrap any runners, so every line goes to every reader. Lines are
// read as they come and dropped, so memory does not grow with the output.
package runners

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// A Runner is all that is peculiar to one test runner. To add one, declare it in a file of its own and list it in All.
// Name is required, and with newReader, SplitName.
type Runner struct {
	// Name is the words that call it, such as "go test".
	Name string
	// Affected gives the runs of the tests that changes can affect. The files are sorted, and need not exist.
	Affected affectedFunc
	// Whole is the operand that selects all tests, if that takes one.
	Whole string
	// Goals are, for a build tool, the operands that run tests. Any of them calls it, wherever it stands.
	Goals lang.List
	// CopyEnv is added for a run in a scratch copy. It may mention Kept.
	CopyEnv []string
	// KeepGoing is the flag that keeps it from giving up at an old failure. It must not change the exit status.
	KeepGoing string
	// Narrow turns the arguments that follow Name into ones that run some tests, and perhaps more. It gives nil if it cannot.
	// Both lists are sorted. names are as in the source, and nil if whole suites must run. A suite may be "".
	Narrow func(args, suites, names []string) []string

	// newReader starts on an output, which may be that of any program.
	newReader func(*recorder) lineReader
	// progress matches the lines that show a step of a run.
	progress lazy.Pattern
	// passed matches the line that names a test which passed, in its groups. tally matches those that count tests, or say that
	// there are none, and building those of a build that a later run would go on with.
	passed, tally, building lazy.Pattern

	// SplitName gives the part of a test's name that its source spells out, and the names of the cases within that.
	SplitName func(test string) (source string, cases []string)
	// Subtests, if not empty, joins the name of a test to that of a test within it, which fails with it.
	Subtests string
	// Folder gives the folder of a suite that is a package and not a file, or "". The command ran in dir.
	Folder func(tree lint.Tree, dir, suite string) string
	// Halted reports whether a command gave up at a failure, given whether the failure's unit ran to its end.
	Halted func(f Failure, finished bool, argv []string) bool
	// LoadsAllFirst is set if it loads every suite before it gives up.
	LoadsAllFirst bool
}

type affectedFunc = func(ctx context.Context, p Project, changed []string) []Selection

// Kept stands for a folder that outlasts a scratch copy.
const Kept = "{kept}"

// All lists the runners that are known by name, and whose output is read.
var All = []*Runner{
	Go, Script, Vitest, Jest, Node, Pytest, Unittest, Django, Cargo, Maven, Gradle, Dotnet,
	RSpec, Minitest, PHPUnit, ExUnit, Busted, Zig, Dart, Flutter,
}

// launchers hand their later arguments to the program that they name.
var launchers = lazy.Regexp(`^(?:python[\d.]*|uv|poetry|pdm|npx|pnpm|yarn|bunx|bundle)$`)

var programEnding = lazy.Regexp(`\.(?:exe|cmd|bat)$`)

// Detect gives the runner that a command calls directly, or nil, and where its arguments start.
func Detect(argv []string) (*Runner, int) {
	program := func(i int) string {
		return programEnding().ReplaceAllString(filepath.Base(argv[i]), "")
	}
	for i := range argv {
		for _, r := range All {
			name := strings.Fields(r.Name)
			end := min(i+len(name), len(argv))
			if program(i) == name[0] && slices.Equal(argv[i+1:end], name[1:]) {
				return r, end
			}
			isGoal := func(arg string) bool { return r.Goals.Has(afterLast(arg, ":")) }
			if r.Goals != "" && strings.TrimSuffix(program(i), "w") == name[0] && slices.ContainsFunc(argv[i+1:], isGoal) { // or its wrapper
				return r, i + 1
			}
		}
		if !launchers().MatchString(program(0)) || i > 0 && !slices.Contains([]string{"-m", "run", "exec"}, argv[i]) {
			break
		}
	}
	return nil, 0
}

// SourceName is the part of a test's name that its source spells out.
func (f Failure) SourceName() string {
	if f.Runner == nil {
		return ""
	}
	name, _ := f.Runner.SplitName(f.Test)
	return name
}

// Cases are the parts of a test's name that follow its SourceName.
func (f Failure) Cases() []string {
	if f.Runner == nil {
		return nil
	}
	_, cases := f.Runner.SplitName(f.Test)
	return cases
}

// Within reports whether a test is a subtest of another.
func (f Failure) Within(parent Failure) bool {
	return f.Suite == parent.Suite && f.Runner.Subtests != "" && strings.HasPrefix(f.Test, parent.Test+f.Runner.Subtests)
}

// splitPath splits a name such as module::test[case].
func splitPath(test string) (string, []string) {
	parts := strings.Split(strings.TrimSuffix(test, "]"), "[")
	return afterLast(parts[0], "::"), parts[1:]
}

func afterLast(text, separator string) string {
	parts := strings.Split(text, separator)
	return parts[len(parts)-1]
}

func haltedUnlessFinished(_ Failure, finished bool, _ []string) bool { return !finished }

var identifier = lazy.Regexp(`^\w+$`)

// areIdentifiers reports whether there are names, and all are safe in a runner's filter.
func areIdentifiers(names []string) bool {
	return names != nil && !slices.ContainsFunc(names, func(name string) bool { return !identifier().MatchString(name) })
}

func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(arg, flag) })
	})
}
