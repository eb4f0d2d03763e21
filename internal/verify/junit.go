package verify

import (
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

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
	if len(report.Failures) > 0 || r.passed && len(report.Finished) > 0 {
		r.Report = &report
	}
}
