package runners

import (
	"context"
	"path"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// These runners are not told which tests a change affects. They run all of the project's.
var (
	RSpec = &Runner{
		Name: "rspec", SplitName: wholeName,
		Affected: wholeSuite("Ruby", rubyRoots, "spec", "_spec.rb", way{"Gemfile.lock", "bundle exec rspec"}, way{"", "rspec"}),
		newReader: listing{
			heading: `^(?:(Failures):|Pending: .*)$`, title: `^  \d+\) (?P<test>.+)`,
			tally: `^(?P<total>\d+) examples?, \d+ failures?(?:, (?P<skipped>\d+) pending)?`,
		}.reader(),
	}
	Minitest = &Runner{
		Name: "rake test", SplitName: wholeName,
		Affected: wholeSuite("Ruby", rubyRoots, "test", ".rb",
			way{"bin/rails", "bundle exec rails test"}, way{"Gemfile.lock", "bundle exec rake test"}, way{"Rakefile", "rake test"}),
		newReader: listing{
			heading: `^ *(?:\d+\) )?(?:(Failure|Error)|Skipped):$`, title: `^(?P<suite>[^#]+)#(?P<test>test_.*?)(?: \[.*\])?:$`,
			tally: `^(?P<total>\d+) runs, \d+ assertions, \d+ failures, \d+ errors, (?P<skipped>\d+) skips`,
		}.reader(),
	}
	PHPUnit = &Runner{
		Name: "phpunit",
		SplitName: func(test string) (string, []string) {
			parts := strings.Split(test, " with data set ")
			return parts[0], parts[1:]
		},
		Affected: wholeSuite("PHP", declared.Markers{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}, ".", "Test.php",
			way{"composer.json:pestphp/pest", ""}, way{"", "phpunit --do-not-cache-result"}),
		newReader: listing{
			heading: `^There (?:was|were) \d+ (?:(failure|error)s?|.*):$`,
			title:   `^\d+\) (?P<suite>[\w\\]+)::(?P<test>\w+(?: with data set (?:#\d+|".*?"))?)`,
			tally:   `^(?:OK \((?P<total>\d+) test|Tests: (?P<total>\d+), Assertions(?:.*Skipped: (?P<skipped>\d+))?)`,
		}.reader(),
	}
	ExUnit = &Runner{
		Name: "mix test", SplitName: wholeName,
		Affected: wholeSuite("Elixir", declared.Markers{"mix.exs"}, "test", "_test.exs", way{"", "mix test"}),
		newReader: listing{
			title: `^ +\d+\) (?:test|doctest|property) (?P<test>.+) \((?P<suite>[\w.]+)\)$`,
			tally: `^(?:(?P<total>\d+) (?:doctests?|propert\w+), )*(?:(?P<total>\d+) tests?, )?\d+ failures?` +
				`(?:, (?P<skipped>\d+) excluded)?(?:, \d+ invalid)?(?:, (?P<skipped>\d+) skipped)?(?: \(\d+ excluded\))?$`,
		}.reader(),
	}
	Busted = &Runner{
		Name: "busted", SplitName: wholeName,
		Affected: wholeSuite("Lua", declared.Markers{".busted", "*.rockspec"}, "spec", "_spec.lua",
			way{"", "busted --output=plainTerminal"}),
		newReader: listing{
			title: `^(?:Failure|Error) (?:->|→) (?P<suite>.+) @ \d+$`, tallyFirst: true,
			tally: `^(?P<total>\d+) success(?:es)? / (?P<total>\d+) failures? / (?P<total>\d+) errors? /`,
		}.reader(),
	}
	Zig = &Runner{
		Name: "zig build test", SplitName: func(test string) (string, []string) { return afterLast(test, ".test."), nil },
		Affected: wholeSuite("Zig", declared.Markers{"build.zig"}, ".", ".zig",
			way{`build.zig:step("test"`, "zig build test --summary all"}),
		newReader: listing{
			title: `^error: '(?P<test>.+?)' (?:failed|leaked):(?P<message>.*)`,
			tally: `^Build Summary: .* \d+/(?P<total>\d+) tests passed(?:.*?(?P<skipped>\d+) skipped)?`,
		}.reader(),
	}

	rubyRoots = declared.Markers{"Gemfile", "Rakefile", ".rspec"}
)

func wholeName(test string) (string, []string) { return test, nil }

// A way is the command for a project that has some marker, if one is given. With no command, its tests are of another kind.
type way struct{ marker, command string }

// wholeSuite runs the first way that fits, in each project with a changed file of a language, and with tests in one of its folders.
func wholeSuite(language string, roots declared.Markers, folder, ending string, ways ...way) affectedFunc {
	return func(_ context.Context, p Project, changed []string) (runs []Selection) {
		seen := map[string]bool{}
		for _, name := range changed {
			if lang.Of(name).Name != language {
				continue
			}
			dir, _, ok := roots.Nearest(p.Tree, name)
			if !ok || seen[dir] {
				continue
			}
			seen[dir] = true
			isTest := func(file string) bool { return strings.HasSuffix(file, ending) && within(file, path.Join(dir, folder)) }
			i := slices.IndexFunc(ways, func(w way) bool {
				at, _, found := declared.Markers{w.marker}.Nearest(p.Tree, path.Join(dir, "_"))
				return w.marker == "" || found && at == dir
			})
			if i >= 0 && ways[i].command != "" && len(lint.Matching(p.Tree, p.Tree.Folders(), isTest)) > 0 {
				runs = append(runs, Selection{Dir: dir, Argv: strings.Fields(ways[i].command)})
			}
		}
		return runs
	}
}
