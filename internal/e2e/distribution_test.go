package e2e

import (
	"debug/elf"
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"squiggle/internal/testenv"
)

// The repository and the archive as users get them are made once, in the programs' folder, which TestMain removes.
var (
	repository = sync.OnceValues(func() (string, error) {
		dir := filepath.Join(bin, "git", "squiggle")
		return dir, script("../..", `mkdir -p "$1"; tar -c --exclude ./.git --exclude ./dist . | tar -x -C "$1"; cd "$1"; git init -q; git add -A; git commit -qm all`, dir)
	})
	archive = sync.OnceValues(func() (string, error) {
		dir := filepath.Join(bin, "dist")
		err := script("../..", `go run ./internal/host/release -o "$1" here; cd "$1"; tar -xzf *.tar.gz; mv squiggle-*/ 'un packed'`, dir)
		return filepath.Join(dir, "un packed"), err
	})
)

func script(dir, text string, arguments ...string) error {
	cmd := exec.Command("sh", append([]string{"-ec", text, "sh"}, arguments...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), testenv.GitEnv...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", text, err, out)
	}
	return nil
}

func (w *world) made(once func() (string, error)) string {
	w.t.Helper()
	testenv.Unix(w.t, "the Unix form of a release")
	testenv.Tool(w.t, "tar")
	path, err := once()
	w.must(err)
	return path
}

// mainJobFrom has the programs in a folder report a broken caller.
func (w *world) mainJobFrom(dir string) {
	w.t.Helper()
	w.Hook, w.Program = []string{filepath.Join(dir, "squiggle-hook")}, filepath.Join(dir, "squiggle")
	w.widen().says("2 new errors", "api/api.go:6", "!old.go")
	w.squiggle(0, "install", "--host", "codex", "--yes")
	heard{w.t, w.person(`cat ~/.codex/hooks.json ~/.codex/skills/squiggles/SKILL.md`)}.says(w.Hook[0], "name: squiggles")
}

func TestReleaseArchive(t *testing.T) {
	w := newWorld(t, shop)
	dir := w.made(archive)
	w.must(script(filepath.Dir(dir), `"$1" --check SHA256SUMS`, testenv.Tool(t, "sha256sum")))
	notices, err := os.ReadFile(filepath.Join(dir, "plugin/THIRD_PARTY_NOTICES.txt"))
	w.heard(string(notices), err).says("==== Go: LICENSE", "==== github.com/spf13/cobra v", "Apache License")
	if runtime.GOOS == "linux" {
		program, err := elf.Open(filepath.Join(dir, "squiggle"))
		w.must(err)
		defer program.Close()
		if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the program is not static")
		}
	}
	w.mainJobFrom(dir)
}

func TestReleaseIsReproducible(t *testing.T) {
	testenv.Long(t)
	w := newPlainWorld(t, nil)
	w.must(script("../..", `go run ./internal/host/release -o "$1/a"; cd "$2"; GOFLAGS=-race GOAMD64=v3 TZ=Asia/Tokyo go run ./internal/host/release -o "$1/b"
		cd "$1/a"; sha256sum --check ../b/SHA256SUMS; test "$(wc -l <SHA256SUMS)" = 15`, w.top, w.made(repository)))
}

func TestGoInstallFromAClone(t *testing.T) {
	w := newWorld(t, shop)
	// The two settings only let it share the release's compiled packages.
	w.must(script(w.top, `git clone -q "file://$1" clone; cd clone; GOBIN=$2/gobin GOFLAGS=-trimpath CGO_ENABLED=0 go install ./cmd/...; cd ..; rm -rf clone`, w.made(repository), w.top))
	if got := w.person("ls ../gobin"); got != "squiggle\nsquiggle-hook\n" {
		t.Errorf("installed:\n%s", got)
	}
	w.mainJobFrom(filepath.Join(w.top, "gobin"))
}

const (
	gitVariable = "SQUIGGLE_TEST_GIT_ROOT"
	// gitAddress is in a job's own network.
	gitAddress = "127.0.0.1:8098"
)

// With gitVariable set, the test binary serves the repositories in that folder, and their releases, while it runs its arguments.
func init() {
	root := os.Getenv(gitVariable)
	if root == "" {
		return
	}
	git, _ := exec.LookPath("git")
	listener, err := net.Listen("tcp", gitAddress)
	if err == nil {
		backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
		http.Handle("/", backend)
		http.Handle("/squiggle/releases/", http.FileServer(http.Dir(root)))
		go func() { _ = http.Serve(listener, nil) }()
		os.Unsetenv(gitVariable)
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		err = cmd.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, strings.Join(os.Args[1:], " "), err)
		os.Exit(1)
	}
	os.Exit(0)
}
