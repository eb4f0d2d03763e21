package command

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/lint"
)

// allFeatures is the flag of the second build, and the Build of what only that finds.
const allFeatures = "--all-features"

var featureTest = lazy.Regexp(`\bfeature\s*=\s*"([^"]+)"`)

// gated lists the sources that test for a feature which a build did not turn on, or that it had no reason to read.
func (b build) gated(j *job, unused map[string]bool) (names []string) {
	on := map[string]bool{}
	for _, m := range b {
		if _, own := j.resolve(m.Target.SrcPath); own {
			for _, feature := range m.Features {
				on[feature] = true
			}
		}
	}
	required := false // by a target, which is then left out whole
	for _, name := range rustSources(j) {
		text, _ := j.tree.Read(name)
		if slices.ContainsFunc(featureTest().FindAllSubmatch(text, -1), func(m [][]byte) bool { return !on[string(m[1])] }) {
			names = append(names, name)
		}
		manifest, _ := lint.Nearest(j.tree, path.Dir(name), "Cargo.toml")
		required = required || unused[name] && contains(j.tree, manifest.Path, "required-features")
	}
	if required || len(names) > 0 {
		names = slices.AppendSeq(names, maps.Keys(unused))
	}
	return names
}

// addFeatures builds again with all features if some code needs that, and adds what that finds. Features can exclude
// each other, or need another toolchain, so that build's failure leaves only the code behind them unchecked.
func addFeatures(ctx context.Context, j *job, first build, r *report) {
	gated := first.gated(j, r.unused)
	if len(gated) == 0 {
		return
	}
	second, more, err := buildCargo(ctx, j, allFeatures)
	for _, f := range more.findings {
		same := func(g finding) bool {
			return g.Path == f.Path && g.Line == f.Line && g.Col == f.Col && g.Code == f.Code
		}
		if !slices.ContainsFunc(r.findings, same) && !refusesFeatures(j, f) {
			f.Build = allFeatures
			r.findings = append(r.findings, f)
		}
	}
	for _, name := range gated {
		skip, skipped := more.skip(name)
		_, skippedAlready := r.skip(name)
		if (err != nil || skipped && !skip.LintOnly) && !skippedAlready {
			reason := "the build with all features stops early, so code behind a feature is left out"
			r.addSkip(name, lint.Skip{Reason: reason, Partial: !r.unused[name], General: true})
		}
		if len(second) > 0 && !more.unused[name] {
			delete(r.unused, name)
		}
	}
}

// refusesFeatures reports whether an error only says that some features need another toolchain, or exclude each other.
func refusesFeatures(j *job, f finding) bool {
	text, _ := j.tree.Read(f.Path)
	return f.Code == needsNightly || strings.Contains(linemap.At(linemap.Split(text), f.Line), "compile_error!")
}
