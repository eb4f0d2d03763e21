package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"squiggle/internal/access"
	"squiggle/internal/shell"
	"squiggle/internal/testenv"
)

func TestMain(m *testing.M) {
	for _, pair := range testenv.GitEnv {
		name, value, _ := strings.Cut(pair, "=")
		os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// A world is a project and a home folder, both under a temporary folder.
type world struct {
	testing.TB
	Scope
	dialect shell.Dialect
}

func (w world) git(args ...string) { w.Helper(); testenv.Git(w, w.Root, args...) }

func (w world) write(pairs ...string) {
	w.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		testenv.Write(w, w.Root, map[string]string{pair[0]: pair[1]})
	}
}

func (w world) commit(message string, pairs ...string) {
	w.Helper()
	w.write(pairs...)
	w.git("add", "-A")
	w.git("commit", "-qm", message)
}

// link does nothing where links cannot be made. Examples that name one are then left out.
func (w world) link(target, name string) {
	if testenv.HasLinks() {
		testenv.Symlink(w, target, filepath.Join(w.Root, name))
	}
}

var linkName = regexp.MustCompile(`tools/link|\b(db|vars)(/| |$)`)

// newWorld builds one of worlds.
func newWorld(t testing.TB, name string) world {
	top := testenv.Project(t, map[string]string{
		"home/.bashrc": "alias l=ls\n", "home/Documents/cv.txt": "cv\n", "home/.cache/pip/x": "x\n", "home/.ssh/id_ed25519": "dummy\n",
		"scratch/old.txt": "old\n",
	})
	w := world{TB: t, Scope: Scope{Root: filepath.Join(top, "project"), Home: filepath.Join(top, "home"), Env: []string{"TMPDIR=" + top}}}
	w.Cwd = w.Root
	w.write(".gitignore", "build/\nnode_modules/\n.env\n.claude/worktrees/\n", ".env", "WORD=dummy\n", ".env.example", "WORD=\n",
		"lib/a.txt", "a\n", "lib/same.txt", "same\n", "docs/b.txt", "b\n", "build/out.o", "o\n", "node_modules/x/index.js", "x\n")
	scope := access.Scope{Root: w.Root, Home: w.Home}
	if name == "marked" {
		scope.Protect, scope.Secret = []string{"migrations/**", "**/*.gen.go"}, []string{"config/prod.yml"}
	}
	w.Own = func(rel string) bool { return strings.Contains(rel, "mine") }
	worlds[name](w)
	w.Policy = access.Load(scope)
	return w
}

var worlds = map[string]func(world){
	"clean": func(w world) { testenv.Commit(w, w.Root) },
	"dirty": func(w world) {
		w.write("src/staged.txt", "one\n", "src/mine.txt", "one\n")
		testenv.Commit(w, w.Root)
		w.git("branch", "topic")
		w.git("config", "alias.undo", "reset --hard")
		w.git("config", "alias.nuke", "!git clean -fd")
		w.git("config", "alias.st", "status")
		w.write("src/staged.txt", "two\n")
		w.git("add", "src")
		w.write("lib/a.txt", "a\nwork\n", "lib/notes.txt", "idea\n", "drafts/my plan.md", "plan\n", "src/mine.txt", "two\n",
			"tools/mine.py", "print(1)\n", "tools/__pycache__/x.pyc", "x", "tools/run.log", "log\n", "tools/empty", "")
		w.link("../lib", "tools/link")
	},
	"marked": func(w world) {
		w.write("migrations/001.sql", "-- one\n", "api/x.gen.go", "package api\n", "config/prod.yml", "password: dummy\n", "config/dev.yml", "a: b\n",
			".squiggle.toml", "# settings\n", ".claude/settings.json", "{}\n")
		w.link("migrations", "db")
		w.link(".env", "vars")
		testenv.Commit(w, w.Root)
	},
	"secrets": func(w world) {
		w.write(".gitignore", ".env\nprivate/\nnode_modules/\n", "api/.ignore", "!.env\n", "api/.env", "API=dummy\n",
			"web/.env.local", "\ufeffWEB=dummy\r\nNEXT=dummy\r\n", "private/deep/prod.env", "DEEP=dummy\n", "node_modules/x/.env", "DEP=dummy\n",
			"infra/prod.tfvars", "db_password = \"dummyValue1234\"\n", "infra/dev.tfvars", "region = \"north\"\n",
			".npmrc", "//registry.example.com/:_authToken=${NPM_TOKEN}\n", "web/.npmrc", "//registry.example.com/:_authToken=dummyValue1234\n")
		testenv.Commit(w, w.Root)
		w.write("new/it's.env", "FRESH=dummy\n")
	},
	"history": func(w world) {
		testenv.Commit(w, w.Root)
		w.git("remote", "add", "origin", "../nowhere")
		w.git("config", "user.email", "test@example.com")
		w.git("branch", "merged")
		for _, name := range []string{"unmerged", "squashed", "pushed", "twin", "shared"} {
			w.git("checkout", "-qb", name, "main")
			w.commit("add "+name, name+".txt", name+"\n")
		}
		w.write("theirs.txt", "x\n")
		w.git("add", "-A")
		w.git("commit", "-qm", "their fix", "--author", "Other <other@example.com>")
		w.git("update-ref", "refs/remotes/origin/shared", "HEAD")
		w.git("update-ref", "refs/remotes/origin/orphan", "HEAD~1")
		w.git("reset", "-q", "--hard", "HEAD~1")
		w.git("update-ref", "refs/remotes/origin/pushed", "pushed")
		w.git("branch", "twin2", "twin")
		w.git("checkout", "-q", "--detach", "main")
		w.commit("a pull request", "request.txt", "x\n")
		w.git("fetch", "-q", ".", "HEAD:refs/heads/wanted")
		w.git("checkout", "-q", "main")
		w.commit("squash", "squashed.txt", "squashed\n")
		w.commit("go on", "squashed.txt", "more\n")
		w.git("update-ref", "refs/remotes/origin/main", "HEAD")
		w.commit("local work", "local.txt", "x\n")
		for _, text := range []string{"forgotten\n", "applied\n"} {
			w.write("lib/a.txt", text)
			w.git("stash", "-q")
		}
		w.git("stash", "apply", "-q")
		w.git("commit", "-qam", "apply the stash")
	},
	"nested": func(w world) {
		testenv.Commit(w, w.Root)
		w.write("../upstream/u.txt", "u\n")
		testenv.Commit(w, filepath.Join(w.Root, "../upstream"))
		for _, name := range []string{"ext/tidy", "ext/edited"} {
			w.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../upstream", name)
		}
		w.git("commit", "-qm", "submodules")
		w.git("clone", "-q", "../upstream", "clones/pushed")
		for _, dir := range []string{"../busy", "../idle", ".claude/worktrees/agent"} {
			w.git("worktree", "add", "-q", dir)
		}
		w.write("ext/edited/u.txt", "work\n", "clones/own/o.txt", "o\n", "../busy/new.txt", "work\n", ".claude/worktrees/agent/lib/a.txt", "work\n")
		testenv.Commit(w, filepath.Join(w.Root, "clones/own"))
	},
	"saved": func(w world) {
		w.write("run.sh", "x\n", "staged.txt", "one\n", "work.txt", "one\n", "go.sum", "one\n", "mine/go.sum", "one\n")
		testenv.Commit(w, w.Root)
		w.git("checkout", "-qb", "topic")
		w.commit("topic", "docs/b.txt", "topic\n", "staged.txt", "topic\n", "work.txt", "two\n")
		w.git("checkout", "-q", "main")
		w.write("lib/a.txt", "stashed\n")
		w.git("stash", "-q")
		w.write("staged.txt", "work\n")
		w.git("add", "staged.txt")
		w.git("update-index", "--chmod=+x", "run.sh")
		w.git("checkout", "topic", "--", "docs")
		w.write("lib/a.txt", "stashed\n", "staged.txt", "topic\n", "work.txt", "six\n", "go.sum", "two\n", "mine/go.sum", "two\n")
	},
	"merging": func(w world) {
		w.write("lib/a.txt", "1\n2\n3\n4\n5\n", "resolved.txt", "one\n")
		testenv.Commit(w, w.Root)
		w.git("checkout", "-qb", "topic")
		w.commit("topic", "lib/a.txt", "one\n2\n3\n4\n5\n", "docs/b.txt", "topic\n", "resolved.txt", "topic\n", "new.txt", "new\n")
		w.git("checkout", "-q", "main")
		w.commit("main", "lib/a.txt", "1\n2\n3\n4\nfive\n", "docs/b.txt", "main\n", "resolved.txt", "main\n")
		merge := exec.Command("git", "-C", w.Root, "merge", "topic")
		if out, _ := merge.CombinedOutput(); !strings.Contains(string(out), "CONFLICT") {
			w.Fatalf("%s", out)
		}
		w.write("resolved.txt", "both\n")
		w.git("add", "resolved.txt")
	},
	"carried": func(w world) {
		lines := func(first, last string) string { return first + "\n2\n3\n4\n5\n6\n" + last }
		w.write("list.txt", lines("1", "7\n"))
		testenv.Commit(w, w.Root)
		for name, last := range map[string]string{"squashed": "seven\n", "other": "SEVEN\n", "longer": "seven\n8\n"} {
			w.git("checkout", "-qb", name, "main")
			w.commit(name, "list.txt", lines("1", last))
		}
		w.git("checkout", "-qb", "shorter", "main")
		w.commit("shorter", "list.txt", strings.Replace(lines("1", "7\n"), "4\n", "", 1))
		w.git("checkout", "-q", "main")
		for _, last := range []string{"7\n8\n", "seven\n"} {
			w.write("list.txt", lines("1", last))
			w.git("stash", "-q")
		}
		w.commit("theirs", "list.txt", lines("one", "7\n"))
		w.git("merge", "-q", "--squash", "squashed")
		w.git("commit", "-qm", "squash")
	},
	"detached": func(w world) {
		testenv.Commit(w, w.Root)
		w.git("branch", "docs")
		w.git("update-ref", "refs/remotes/origin/theirs", "HEAD")
		w.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "./", "ext/sub")
		w.git("commit", "-qm", "submodule")
		at := func(dir string) world { other := w; other.Root = filepath.Join(w.Root, dir); return other }
		for _, name := range []string{"own", "tagged", "noted", "twinned", "picked", "bisecting", "rebasing", "idle"} {
			w.git("worktree", "add", "-q", "--detach", "../"+name)
			if name != "idle" {
				at("../"+name).commit("work in "+name, name+".txt", "x\n")
			}
		}
		at("../tagged").git("tag", "v1")
		at("../noted").git("update-ref", "refs/keep/it", "HEAD")
		at("../twinned").git("worktree", "add", "-q", "--detach", "../twin")
		at("../bisecting").git("bisect", "start")
		at("../rebasing").git("-c", "sequence.editor=echo break >>", "rebase", "-qi", "HEAD~1")
		for dir, branch := range map[string]string{"looking": "amended", "unnamed": "gone"} {
			w.git("worktree", "add", "-q", "-b", branch, "../"+dir)
			at("../"+dir).commit("work in "+dir, dir+".txt", "x\n")
		}
		at("../looking").write("looking.txt", "y\n")
		at("../looking").git("commit", "-qa", "--amend", "-m", "better")
		at("../looking").git("checkout", "-q", "HEAD@{1}")
		at("../unnamed").git("checkout", "-q", "--detach")
		w.git("branch", "-D", "gone")
		w.commit("the same work", "picked.txt", "x\n")
		at("ext/sub").git("checkout", "-q", "--detach")
		at("ext/sub").commit("work in the submodule", "s.txt", "x\n")
		w.git("clone", "-q", ".", "build/ci")
		at("build/ci").git("fetch", "-q", "origin", "refs/keep/it")
		at("build/ci").git("checkout", "-q", "FETCH_HEAD")
		at("build/ci").git("merge", "-q", "--no-edit", "main")
		w.git("checkout", "-q", "--detach")
		for _, name := range []string{"first", "second"} {
			w.write(name+".txt", "x\n")
			w.git("add", name+".txt")
			w.git("commit", "-qm", name)
		}
	},
	"data": func(w world) {
		const sqlite = "SQLite format 3\x00rows"
		w.write(".gitignore", "*.sqlite3\n*.db\n*.rdb\n/deploy/\n/var/\n/pgdata/\n/site/\n/py/\nbuild/\nnode_modules/\n.env\n",
			"sql/reset.sql", "\ufeff-- start again\r\nDROP TABLE IF EXISTS users;\r\nCREATE TABLE users (id int);\r\n", "sql/all.sql", "\\i sql/reset.sql\n",
			"sql/report.sql", "/* DROP TABLE users; */ SELECT 'x; DROP TABLE users';\n", "sql/loop.sql", "\\i sql/loop.sql\n",
			"tests/reset.sql", "TRUNCATE users;\n", "fixture.bin", sqlite)
		testenv.Commit(w, w.Root)
		w.write("db.sqlite3", sqlite, "latest.db", sqlite, "test.sqlite3", sqlite, "mine.db", sqlite, "text.db", "no database\n",
			"stats.db", "checksumDUCK", "dump.rdb", "REDIS0011", "pgdata/17/PG_VERSION", "17\n", "var/a/b/store", sqlite,
			"deploy/eu/prod/terraform.tfstate", "{}\n", "deploy/eu/keys/.env", "WORD=dummy\n", "deploy/plans/out.txt", "x\n",
			"site/a/index.html", "x\n", "site/a/node_modules/x/.env", "A=b\n", "site/.terraform/terraform.tfstate", "{}\n",
			"py/pyvenv.cfg", "x\n", "py/lib/proj.db", sqlite, "build/a/b/app.db", sqlite)
	},
	"crlf": func(w world) {
		w.write("list.txt", "1\n2\n3\n4\n5\n")
		testenv.Commit(w, w.Root)
		w.git("config", "core.autocrlf", "true")
		w.git("checkout", "-qb", "topic")
		w.commit("topic", "docs/b.txt", "topic\r\n")
		w.git("checkout", "-q", "main")
		for _, file := range [][]string{{"list.txt", "0\r\n"}, {"list.txt", "1\r\n2\r\n3\r\n4\r\nfive\r\n", "lib/a.txt", "new\r\n"}} {
			w.write(file...)
			w.git("stash", "-q")
		}
		w.write("list.txt", "one\r\n2\r\n3\r\n4\r\nfive\r\n", "lib/a.txt", "new\r\n", "docs/b.txt", "topic\r\n", "lib/same.txt", "SAME\r\n")
	},
	"unborn": func(w world) {
		w.git("init", "-q")
		w.git("add", "docs")
	},
	"plain": func(w world) { w.write("mine.txt", "x\n") },
}
