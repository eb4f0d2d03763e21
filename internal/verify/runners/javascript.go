package runners

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

// This file has what the runners of JavaScript share.

var scriptSettings = regexp.MustCompile(`(?:^|/)(?:package(?:-lock)?\.json|tsconfig[^/]*\.json|` +
	`(?:vitest|vite|jest|babel)\.(?:config|setup)\.\w+|setupTests\.\w+)$|\.snap$`)

// affectedScript makes a runner's Affected from its arguments for all tests, and those for the tests related to some files.
func affectedScript(runner string, all, related lang.List) func(context.Context, Project, []string) []Selection {
	return func(_ context.Context, p Project, changed []string) (runs []Selection) {
		byFolder := p.scriptChanges(runner, changed)
		for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
			files, args := byFolder[dir], related.Words()
			for _, name := range files {
				args = append(args, under(dir, name))
			}
			// What imported a deleted file can no longer be found.
			affectsAll := func(name string) bool { return !lint.Has(p.Tree, name) || scriptSettings.MatchString(name) }
			if len(files) > maxNamed || slices.ContainsFunc(files, affectsAll) {
				args = all.Words()
			}
			runs = append(runs, Selection{dir, append([]string{runner}, args...)})
		}
		return runs
	}
}

// scriptChanges groups changed files by the nearest package that has a runner, where that is this runner.
func (p Project) scriptChanges(runner string, changed []string) map[string][]string {
	const importable lang.List = ".json .css .scss .snap"
	byFolder, runners := map[string][]string{}, map[string]string{}
	for _, name := range changed {
		if !lang.Script.Has(name) && !importable.Has(path.Ext(name)) {
			continue
		}
		for _, dir := range lint.Parents(name) {
			if _, known := runners[dir]; !known {
				runners[dir] = p.scriptRunner(dir)
			}
			if runners[dir] == runner {
				byFolder[dir] = append(byFolder[dir], name)
			}
			if runners[dir] != "" {
				break
			}
		}
	}
	return byFolder
}

// scriptRunner names the runner that a folder's package.json calls or depends on, or gives "".
func (p Project) scriptRunner(dir string) string {
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	text, _ := p.Tree.Read(path.Join(dir, "package.json"))
	if json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &manifest) != nil {
		return ""
	}
	runners := []string{"vitest", "jest"}
	for _, runner := range runners {
		if slices.Contains(strings.Fields(manifest.Scripts["test"]), runner) {
			return runner
		}
	}
	for _, runner := range runners {
		if manifest.Dependencies[runner] != "" || manifest.DevDependencies[runner] != "" {
			return runner
		}
	}
	return ""
}

// scriptSwitches are flags of Vitest and Jest that are known to take no value.
const scriptSwitches lang.List = "--run --ci --globals --coverage --no-coverage --silent --verbose --runInBand -i --forceExit"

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

var plain = regexp.MustCompile(`[\w-]+(?: [\w-]+)*`)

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

// A block is the account of an error, which one or more tests share.
type block struct {
	ids []ID
	note
	messageEnded bool // the message has ended
}

func (b *block) report(r recorder, rounds int) {
	for _, id := range b.ids {
		f := b.failure(id, r.round(rounds))
		f.Places = append(f.Places, Place{File: id.Suite})
		r.add(f)
	}
	*b = block{}
}

const scriptFile = `\S+\.(?:[cm]?[jt]sx?|vue|svelte)`

var scriptCount = regexp.MustCompile(`(\d+) (?:failed|passed|skipped|todo|expected)`)

// stoppedEarly reports whether the counts of a summary fall short of its total, as after --bail.
func stoppedEarly(counts, total string) bool {
	left, _ := strconv.Atoi(total)
	for _, m := range scriptCount.FindAllStringSubmatch(counts, -1) {
		n, _ := strconv.Atoi(m[1])
		left -= n
	}
	return left > 0
}
