package workspace_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"squiggle/internal/workspace"
)

// BenchmarkWorkspace runs on 10,000 committed files in 1,000 folders, or ten times that with SQUIGGLE_LONG.
func BenchmarkWorkspace(b *testing.B) {
	count := 10_000
	if os.Getenv("SQUIGGLE_LONG") != "" {
		count *= 10
	}
	p, texts := newProject(b), files{".gitignore": "*.log\nbuild/\n"}
	for i := range count {
		texts[fmt.Sprintf("d%d/d%d/f%d.go", i/300, i/10, i)] = strings.Repeat(fmt.Sprintln("// line of file", i), 100)
	}
	p.commit(texts)
	workspace.AgeFiles(b)

	b.Run("Open", func(b *testing.B) {
		for b.Loop() {
			w, err := workspace.Open(p.root, workspace.Options{})
			b.StopTimer()
			p.must(err)
			w.Close()
			b.StartTimer()
		}
	})
	for _, sweep := range []bool{false, true} {
		p.opts.Sweep = sweep
		p.open()
		p.sync()
		b.Run(fmt.Sprintf("sweep=%v/idle", sweep), func(b *testing.B) {
			for b.Loop() {
				p.sync()
			}
		})
		b.Run(fmt.Sprintf("sweep=%v/write+Sync+Files", sweep), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				p.write(files{"d0/d0/f0.go": fmt.Sprint(i)})
				p.sync()
				p.snapshot.Files()
			}
		})
	}
	b.Run("Close+Open+Sync", func(b *testing.B) {
		for p.restart = true; b.Loop(); {
			p.sync()
		}
	})
}
