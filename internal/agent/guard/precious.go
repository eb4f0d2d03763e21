package guard

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"squiggle/internal/access"
	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// isPrecious reports whether a file is one that users keep out of git and cannot build again: a secret, state or a database.
func (j *judge) isPrecious(path string) bool {
	name := filepath.Base(path)
	return j.policy.NameMarks(path).Secret != nil || access.MayBeSecret(name) && strings.HasPrefix(name, ".") ||
		filepath.Ext(name) == ".tfstate" || strings.Contains(filepath.ToSlash(path), "/.pulumi/stacks/") ||
		isDatabase(path) && !j.isTestDatabase(path)
}

// isTestDatabase goes by a database's path in the workspace. A tool's cache counts too.
func (j *judge) isTestDatabase(path string) bool {
	name := filepath.Base(path)
	return isTestName(name) || hasWord(name, "cache") || fspath.Within(path, j.root) && isTestName(path[len(j.root):])
}

// signatures are the bytes by which database files are known.
var signatures = []struct {
	offset int
	magic  string
}{
	{0, "SQLite format 3\x00"},
	{0, "\x37\x7f\x06\x82"}, {0, "\x37\x7f\x06\x83"}, // SQLite's write-ahead log, which holds the latest commits
	{8, "DUCK"},
	{0, "REDIS0"}, {0, "VALKEY0"},
	{0, "*2\r\n$6\r\nSELECT\r\n"}, // Redis's append-only file
	{0, "PGDMP"},                  // pg_dump's archive
	{0, "WiredTiger\n"},           // MongoDB
	{0, "H:2,"},                   // H2
	{16, "\xed\xda\x0c\xed"},      // bbolt
	{16, "\xde\xc0\xef\xbe"},      // LMDB
	{4, "Standard Jet DB"}, {4, "Standard ACE DB"},
}

const (
	// dataFolderFiles mark the data folders of PostgreSQL, MySQL and MariaDB.
	dataFolderFiles = "PG_VERSION ibdata1 mysql.ibd"
	// Files with these endings fill large folders, and are not worth opening.
	plainEndings = ".js .mjs .ts .map .json .html .css .md .txt .py .go .h .png .jpg .jpeg .webp .svg"
)

func isDatabase(path string) bool {
	if shell.Among(filepath.Ext(path), plainEndings) {
		return false
	}
	head := string(readStart(path, 32))
	for _, s := range signatures {
		if strings.HasPrefix(head[min(s.offset, len(head)):], s.magic) {
			return true
		}
	}
	return shell.Among(filepath.Base(path), dataFolderFiles)
}

// readStart returns up to size bytes of a regular file, or nothing if it cannot be read.
func readStart(path string, size int64) []byte {
	if !fspath.IsFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return start
}

var wordOfName = lazy.Regexp(`[eE]2[eE]|[A-Z]+[a-z]*|[a-z]+`)

// hasWord reports whether one of some lower-case words stands in a name, as "test" does in shop_test and ShopTest but not in latest.
func hasWord(name, list string) bool {
	listed := func(word string) bool { return shell.Among(strings.ToLower(word), list) }
	return slices.ContainsFunc(wordOfName().FindAllString(name, -1), listed)
}

func isTestName(name string) bool {
	return hasWord(name, "test tests testing testdb testdata unittest pytest e2e")
}

const (
	// generatedNames, with artifacts and outputNames, are the folders that package managers and builds fill.
	generatedNames = `vendor bower_components site-packages Pods Carthage DerivedData deps _deps obj .build .bundle .yarn .pnpm-store
		.terraform .terragrunt-cache .serverless .aws-sam cdk.out .svelte-kit .output .angular .nx .docusaurus .dart_tool .stack-work
		.direnv .vs .vscode-test storybook-static cache caches`
	// generatedMarks are the files by which such a folder is known under any name.
	generatedMarks = "CACHEDIR.TAG pyvenv.cfg CMakeCache.txt conda-meta"
)

func namedAsOutput(name string) bool {
	return isArtifact(name, true) || shell.Among(name, generatedNames)
}

// isGenerated reports whether an ignored folder holds dependencies, build output or a cache.
func isGenerated(dir string) bool {
	if namedAsOutput(filepath.Base(dir)) {
		return true
	}
	return slices.ContainsFunc(strings.Fields(generatedMarks), func(mark string) bool { return fspath.Exists(filepath.Join(dir, mark)) })
}

// searchReserve is what the search of ignored folders leaves of the time, for the lookups after it.
const searchReserve = 400 * time.Millisecond

// assessIgnoredFolder looks at any depth, the top first, for repositories and for what is precious.
func (j *judge) assessIgnoredFolder(c *shell.Command, verb string, r *repo.Repo, top string) {
	if isGenerated(top) {
		return
	}
	for _, worktree := range fspath.Worktrees(r.Root) {
		if fspath.Within(worktree, top) {
			j.assessRepository(c, verb, worktree)
		}
	}
	deadline, timed := j.ctx.Deadline()
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries, err := os.ReadDir(queue[0])
		if errors.Is(err, fs.ErrPermission) { // as a database in a container leaves its folder, which sudo can remove
			j.ask(c, verb+" "+j.show(queue[0])+", which cannot be read and may hold a container's data", "have the user look at it first")
		}
		for _, d := range entries {
			switch path := filepath.Join(queue[0], d.Name()); {
			case timed && time.Until(deadline) < searchReserve:
				j.ask(c, verb+" "+j.show(top)+", which is too large to search for secrets and databases", "name only what should go")
				return
			case d.IsDir() && isGenerated(path):
			case d.IsDir() && !isRepository(path):
				queue = append(queue, path)
			default:
				j.assessEntry(c, verb, r, repo.Entry{Path: path, Ignored: true, Folder: d.IsDir()}, top)
			}
		}
	}
}
