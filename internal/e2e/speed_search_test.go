package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"squiggle/internal/host/fakehost"
	"squiggle/internal/testenv"
)

const rareName = "ErrDeadlineExceeded"

func searchesOfGoSources(b *testing.B) {
	goroot, _ := testenv.Go(".", "env", "GOROOT")
	w := newPlainWorld(b, nil)
	w.must(os.CopyFS(w.root, os.DirFS(filepath.Join(goroot, "src"))))
	searches(w, " in GOROOT/src")

	other := newWorld(b, with(shop, ".gitignore", "/src\n"))
	testenv.Write(b, other.top, map[string]string{"home/.claude/settings.json": fmt.Sprintf(`{"permissions": {"additionalDirectories": [%q]}}`, w.root)})
	s := other.serve()
	searchRow(other, s, "Search of a folder outside the workspace", rareName, w.root)
	w.squiggle(0, "daemon", "stop")
	w.must(os.Rename(w.root, filepath.Join(other.root, "src")))
	searchRow(other, s, "Search of an ignored folder", rareName, "src")
}

// searches times those that the index serves.
func searches(w *world, where string) {
	s := w.serve()
	w.tool(s, "search_code", args{"pattern": "e", "output": "count"})
	quiesce(w.daemonPid()) // the index fills after that answer
	searchRow(w, s, "Selective search"+where, rareName, ".")
	searchRow(w, s, "Search for a regex with no literal"+where, `[A-Z][a-z]+[0-9]{3}[A-Z]`, ".")
	searchRow(w, s, "The same with no match"+where, `[A-Z]{9}[0-9]{9}[a-z]{9}[A-Z]{3}`, ".")
}

// searchRow times search_code from the client's side of the MCP server.
func searchRow(w *world, s *fakehost.Server, work, pattern, path string) {
	rg := testenv.Tool(w.t, "rg")
	once := func() (t timing) {
		start := time.Now()
		ours := w.tool(s, "search_code", args{"pattern": pattern, "regex": true, "output": "count", "path": path}).text
		t.ours = time.Since(start)
		var counts string
		t.theirs, counts = w.timeOf(nil, rg, "--count", "--hidden", "--glob=!.git", "--no-filename", "--no-require-git", pattern, path)
		lines := 0
		for _, count := range strings.Fields(counts) {
			n, _ := strconv.Atoi(count)
			lines += n
		}
		if !strings.HasPrefix(ours, fmt.Sprintf("%d matching line", lines)) {
			w.t.Fatalf("rg counts %d lines, and we say %.200s", lines, ours)
		}
		return t
	}
	once()
	row(work, "rg", 15, once)
}
