package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/lang"
	"squiggle/lint"
)

var (
	// rustStoppers are the errors after which rustc may not go on to check types.
	rustStoppers = lang.List("E0391 E0404 E0405 E0432 E0433 E0463 E0583")
	// rustNameErrors are the others that it can find before it stops.
	rustNameErrors = lang.List("E0106 E0252 E0255 E0261 E0407 E0412 E0422 E0423 E0424 E0425 E0428 E0531 E0532 E0573 E0574 E0603 E0659")
)

// cover records how far a build got with each source of the project. It can have
// got through a file's crate, have checked its types but not its lint, have
// stopped in it, or have not come to it because a crate that it needs failed.
func (b build) cover(j *job, target string, r *report) {
	reached := map[string]bool{}
	for _, m := range b {
		if _, own := j.resolve(m.Target.SrcPath); own && len(m.Filenames) > 0 {
			for _, name := range sourcesIn(j, depInfoFor(m.Filenames[0])) {
				reached[name] = true
			}
		}
	}
	var failures build
	for _, crate := range b.errors().byCrate() {
		if !slices.ContainsFunc(crate, cargoMessage.isNightlyBench) {
			failures = append(failures, crate...)
		}
		skip := lintHidden
		if crate.stoppedEarly() {
			skip = crate.blockedBy(j)
		}
		for _, name := range crate.sources(j, target) {
			reached[name] = true
			if !r.skips[name].Retry {
				r.addSkip(name, skip)
			}
		}
	}
	r.unused = map[string]bool{}
	blockedBy := failures.blockedBy(j)
	for _, name := range rustSources(j) {
		switch {
		case reached[name]:
		case len(failures) > 0:
			r.addSkip(name, blockedBy)
		case len(reached) > 0:
			r.unused[name] = true
		}
	}
}

// rustSources lists the Rust files of a job's project, without those of projects nested in it.
func rustSources(j *job) (names []string) {
	for _, folder := range j.tree.Folders() {
		if list := lint.Matching(j.tree, []string{folder}, isRust); len(list) > 0 {
			if dir, ok := cargoWorkspace(j.tree, list[0]); ok && dir == j.dir {
				names = append(names, list...)
			}
		}
	}
	return names
}

// byCrate groups messages by the crate's root file.
func (b build) byCrate() (crates []build) {
	for _, m := range b {
		i := slices.IndexFunc(crates, func(c build) bool { return c[0].Target.SrcPath == m.Target.SrcPath })
		if i < 0 {
			i, crates = len(crates), append(crates, nil)
		}
		crates[i] = append(crates[i], m)
	}
	return crates
}

// stoppedEarly reports whether a crate's errors leave it in doubt that all of its types were checked.
func (b build) stoppedEarly() bool {
	var stopper, wentOn bool
	for _, m := range b {
		switch code := m.Message.Code.Code; {
		case m.Message.kind() == lint.Syntax || m.Message.Level != "error": // or the compiler crashed
			return true
		case rustStoppers.Has(code):
			stopper = true
		case code != "" && !rustNameErrors.Has(code):
			wentOn = true
		}
	}
	return stopper && !wentOn
}

// blockedBy makes the skip for the files that some errors kept from being checked.
func (b build) blockedBy(j *job) lint.Skip {
	list := j.normalize(report{findings: b.findings(j.resolve)}).findings
	if len(list) == 0 {
		return lint.Skip{Reason: "a crate outside the workspace does not compile"}
	}
	return behind(list[max(slices.IndexFunc(list, finding.isSyntax), 0)])
}

// sources lists the files of a crate that failed. Cargo names no output for it,
// but rustc has written its dep-info file unless parsing stopped it.
func (b build) sources(j *job, target string) (names []string) {
	root, _ := j.resolve(b[0].Target.SrcPath)
	pattern := "*/{deps,debug/deps}/" + strings.ReplaceAll(b[0].Target.Name, "-", "_") + "-*.d"
	files, _ := doublestar.Glob(os.DirFS(target), pattern)
	for _, file := range files {
		if list := sourcesIn(j, filepath.Join(target, file)); len(list) > 0 && list[0] == root {
			names = append(names, list...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isRust(name) })
}

// depInfoFor gives the dep-info file that rustc writes beside one of its outputs.
func depInfoFor(artifact string) string {
	dir, base := filepath.Split(artifact)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	if strings.HasPrefix(stem, "build-script-") { // cargo renames it, and keeps the hash in the folder's name
		folder := filepath.Base(dir)
		return dir + "build_script_" + stem[len("build-script-"):] + folder[max(strings.LastIndex(folder, "-"), 0):] + ".d"
	}
	return dir + strings.TrimPrefix(stem, "lib") + ".d"
}

// sourcesIn lists the workspace's files that a dep-info file names, the crate's root first.
func sourcesIn(j *job, file string) (names []string) {
	if !stampOf(file).mode.IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		// Each input has an empty rule of its own.
		if input, ok := strings.CutSuffix(strings.TrimSpace(line), ":"); ok {
			if name, ok := j.resolve(strings.ReplaceAll(input, `\ `, " ")); ok {
				names = append(names, name)
			}
		}
	}
	return names
}
