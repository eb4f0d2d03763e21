package runners

import (
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// An Invocation is what someone else's command asks of a runner.
type Invocation struct {
	// Runner is a runner's name, or empty for a wrapper such as make.
	Runner string `json:"runner,omitempty"`
	// Dir is the folder of the workspace that it runs in.
	Dir      string   `json:"dir"`
	Operands []string `json:"operands,omitempty"`
	// Filter is the pattern that the names of tests must match.
	Filter string `json:"-"`
	// Partial is set if it has a flag that may leave tests out.
	Partial bool `json:"-"`
	// Needs names the variables and flags without which some of its tests may not run.
	Needs []string `json:"-"`
}

const (
	filterFlags   lang.List = "-run -k -t --testNamePattern --test-name-pattern -Dtest --tests"
	enablingFlags lang.List = "-tags --features --all-features --ignored --include-ignored"
	valuedFlags   lang.List = "-count -timeout -n --tb --reporter -p --package -tags --features -m"
	// harmlessFlags leave no test out.
	harmlessFlags lang.List = `-v -vv -q -s -x -count -timeout -race -cover -json -failfast -n --tb --no-header --quiet --verbose --silent
		--run --reporter --coverage --ci --runInBand --offline --locked --no-fail-fast --noinput --keepdb
		-o -B --batch-mode --no-daemon --continue --console`
	// viewers may show the output of tests, and run none.
	viewers lang.List = "cat head tail grep rg sed awk less tee git gh curl echo cd ls find test"
)

var (
	runsTestScript = lazy.Regexp(`^(?:npm|pnpm|yarn|bun run)(?: run)? t(?:est)?$`)
	mayTest        = lazy.Regexp(`test|spec|check|^(?:make|just|tox|nox)\b`)
)

// Invoke reads a command, and reports whether it may run tests.
func Invoke(argv []string) (in Invocation, ok bool) {
	line := strings.Join(argv, " ")
	runner, start := Detect(argv)
	switch {
	case runsTestScript().MatchString(line):
		return Invocation{Runner: Script.Name}, true
	case runner == nil:
		return Invocation{Partial: true}, !viewers.Has(argv[0]) && mayTest().MatchString(line)
	}
	in.Runner = runner.Name
	for args := argv[start:]; len(args) > 0; args = args[1:] {
		flag, value, joined := strings.Cut(args[0], "=")
		if !joined && len(args) > 1 && (valuedFlags.Has(flag) || filterFlags.Has(flag)) {
			args, value = args[1:], args[1]
		}
		switch {
		case filterFlags.Has(flag):
			in.Filter = value
		case enablingFlags.Has(flag):
			in.Needs = append(in.Needs, flag)
		case flag == "run" || flag == "discover":
		case runner.Goals != "" && !strings.HasPrefix(flag, "-"):
			in.Partial = in.Partial || !runner.Goals.Has(flag) && flag != "clean"
		case flag == runner.Whole:
			in.Operands = append(in.Operands, flag)
		case strings.HasPrefix(flag, "-"):
			in.Partial = in.Partial || !harmlessFlags.Has(flag) || runner == Gradle && flag == "-x"
		case runner == Cargo || strings.Contains(flag, "::"):
			in.Filter, _ = splitPath(flag)
		default:
			in.Operands = append(in.Operands, strings.TrimSuffix(under(".", strings.TrimPrefix(flag, "./")), "/"))
		}
	}
	in.Partial = in.Partial || in.Filter != ""
	return in, true
}

// Covers reports whether an invocation that is not Partial runs all of a selection's tests. finder names the runner that made that.
func (in Invocation) Covers(finder string, s Selection) bool {
	runner, _ := Detect(s.Argv)
	switch {
	case in.Dir != s.Dir:
		return false
	case in.Runner == Script.Name && finder == Script.Name:
		return len(in.Operands) == 0
	case runner == nil || in.Runner != runner.Name:
		return false
	case slices.Equal(in.Operands, strings.Fields(runner.Whole)):
		return true
	case s.Targets == nil:
		return len(in.Operands) == 0
	}
	return !slices.ContainsFunc(s.Targets, func(target string) bool {
		return !slices.ContainsFunc(in.Operands, func(operand string) bool {
			folder, recursive := strings.CutSuffix(operand, "/...")
			return operand == target || (recursive || runner.Folder == nil) && within(target, folder)
		})
	})
}

// MaySelect reports whether an invocation's filter lets a test through. It is lenient, since each runner has a syntax of its own.
func (in Invocation) MaySelect(test string) bool {
	parts := plain().FindAllString(strings.ReplaceAll(strings.ToLower(in.Filter), " or ", "|"), -1)
	return len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(test), part) })
}
