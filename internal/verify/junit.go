package verify

import (
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"squiggle/internal/fspath"
	"squiggle/internal/verify/runners"
)

// maxReport is how much of a JUnit file is read.
const maxReport = 64 << 20

// reportFiles gives the files that match a glob, with when each was written.
func reportFiles(dir, glob string) map[string]time.Time {
	if glob == "" {
		return nil
	}
	files := map[string]time.Time{}
	names, _ := doublestar.Glob(os.DirFS(dir), path.Clean(glob), doublestar.WithNoFollow())
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			files[name] = info.ModTime()
		}
	}
	return files
}

// readReports takes the results from the JUnit files that a run wrote. If it failed
// and they name no failure, as when the build broke, the output's account stands.
func (r *run) readReports(dir, glob string, stale map[string]time.Time, rewrite func(string) string) {
	report := runners.Report{KeyLine: r.KeyLine, Abandoned: r.Abandoned}
	addReports(&report, dir, glob, stale, rewrite)
	if len(report.Failures) > 0 || r.passed && len(report.Finished) > 0 {
		r.Report = &report
	}
}

func addReports(report *runners.Report, dir, glob string, stale map[string]time.Time, rewrite func(string) string) {
	files := reportFiles(dir, glob)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if files[name].Equal(stale[name]) {
			continue
		}
		file, err := os.OpenInRoot(dir, name)
		if err == nil {
			err = report.AddJUnit(io.LimitReader(file, maxReport), rewrite)
			file.Close()
		}
		report.Cut = report.Cut || err != nil
	}
}

// nameFailures finds the tests that Gradle says have failed but does not name, as with --quiet or behind `tail`.
func nameFailures(report *runners.Report, root string) {
	if len(report.Failures) > 0 || len(report.Results) == 0 {
		return
	}
	report.Ran = 0 // the files count them again
	for _, dir := range slices.Sorted(maps.Keys(report.Results)) {
		if rel, ok := fspath.Rel(root, fspath.Real(dir)); ok {
			addReports(report, root, path.Join(rel, "TEST-*.xml"), nil, strings.TrimSpace)
		}
	}
	for i := range report.Failures {
		report.Failures[i].Runner = runners.Gradle // whose later runs may clear them
	}
}
