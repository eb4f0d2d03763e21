package runners

import (
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// This file has what the runners of JavaScript share.

// scriptSwitches are flags of Vitest and Jest that are known to take no value.
const scriptSwitches lang.List = "--run --ci --globals --coverage --no-coverage --silent --verbose --runInBand -i --forceExit --typecheck"

// narrowScript makes a runner's Narrow from the argument that comes before files.
// It names the files too, since a runner loads every file to look for a title.
func narrowScript(beforeFiles string) func(args, files, titles []string) []string {
	return func(args, files, titles []string) []string {
		if files[0] == "" || slices.Contains(args, "--") {
			return nil
		}
		narrowed := []string{beforeFiles}
		for _, file := range files {
			narrowed = append(narrowed, under(".", file))
		}
		for _, arg := range args {
			if !strings.HasPrefix(arg, "-") || arg == "--findRelatedTests" || arg == "--passWithNoTests" || arg == "--runTestsByPath" {
				continue
			}
			if !scriptSwitches.Has(arg) && !strings.Contains(arg, "=") || hasFlag([]string{arg}, "--root", "--shard") {
				narrowed = slices.Clone(args) // its value could not be told from a file
				break
			}
			narrowed = append(narrowed, arg)
		}
		if titles == nil || hasFlag(args, "-t", "--testNamePattern") {
			return narrowed
		}
		for i, title := range titles {
			titles[i] = plainRun(title)
		}
		return append(narrowed, "--testNamePattern="+strings.Join(titles, "|"))
	}
}

var plain = lazy.Regexp(`[\w-]+(?: [\w-]+)*`)

// plainRun gives the longest part of a title that no reporter can have altered.
// A pattern that matched nothing would pass, and a broken test would be called flaky.
func plainRun(title string) (longest string) {
	for _, part := range plain().FindAllString(title, -1) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

const scriptFile = `\S+\.(?:[cm]?[jt]sx?|vue|svelte)`

var scriptCount = lazy.Regexp(`(\d+) (?:failed|passed|skipped|todo|expected)`)

// stoppedEarly reports whether the counts of a summary fall short of its total, as after --bail.
func stoppedEarly(counts, total string) bool {
	left := number(total)
	for _, m := range scriptCount().FindAllStringSubmatch(counts, -1) {
		left -= number(m[1])
	}
	return left > 0
}
