package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// prepare works out a program's environment, and all that it may write and may not read.
// One that is not restricted reads anything and shares the user's Go cache.
func (l Launcher) prepare(p lint.Program, temp string, restricted bool) (run, error) {
	r := run{argv: p.Argv, dir: p.Dir, network: p.Network, lowPriority: p.LowPriority, notStarted: p.NotStarted,
		root: l.Root, restricted: restricted}
	for _, path := range p.ReadOnly {
		r.readOnly = append(r.readOnly, fspath.Real(path))
	}
	for _, path := range append([]string{temp}, p.Writable...) {
		if err := ensure(path); err != nil {
			return run{}, fmt.Errorf("cannot make a folder for %s: %w", filepath.Base(p.Argv[0]), err)
		}
		r.writable = append(r.writable, fspath.Real(path))
	}
	r.sockets = slices.DeleteFunc(slices.Clone(r.writable), func(path string) bool { return path == l.Root })
	// Tools get a cache of their own, because the user's holds programs that the user runs.
	cache := filepath.Join(fspath.Caches(), "tools.1")
	if restricted {
		cache = filepath.Join(l.Cache, lint.ToolCache)
	}
	if !filepath.IsAbs(cache) || ensure(cache) != nil {
		cache = temp
	}
	u := user{lint.Site{Env: slices.Concat(l.Env, p.Env)}.Getenv}
	goCache, shared, goProgram := filepath.Join(cache, "go-build"), []string{cache, "/dev/shm"}, []string(nil)
	if restricted {
		self, _ := os.Executable()
		goProgram = readThrough(self, temp, u.goCache())
		r.stores, r.secrets = l.hidden(user{lint.Site{Env: l.Env}.Getenv}) // a program's private home holds no credentials
		for _, path := range append(filepath.SplitList(u.getenv("PATH")), self, l.Root, l.Cache, fspath.Installed()) {
			if exists(path) {
				r.readable = append(r.readable, fspath.Real(path))
			}
		}
	} else {
		goCache = cmp.Or(u.goCache(), goCache)
		shared = slices.Concat(shared, u.cargoLocks(), []string{goCache})
	}
	for _, path := range shared {
		// A cache that holds the project would open the project.
		if real, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) && !fspath.Within(fspath.Real(p.Dir), real) {
			r.writable = append(r.writable, real)
		}
	}
	r.env = slices.Concat(l.Env, []string{
		"TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp, "GOTMPDIR=" + temp,
		`JAVA_TOOL_OPTIONS=-XX:-UsePerfData "-Djava.io.tmpdir=` + temp + `"`, // Java reads none of those
		"MYPY_CACHE_DIR=" + filepath.Join(temp, "mypy"),                      // its keys are module names, which projects share
		"XDG_CACHE_HOME=" + cache,
		"GOLANGCI_LINT_CACHE=" + filepath.Join(cache, "golangci-lint"),
		"GOPLSCACHE=" + filepath.Join(cache, "gopls"),
		"STATICCHECK_CACHE=" + filepath.Join(cache, "staticcheck"),
		"RUFF_CACHE_DIR=" + filepath.Join(cache, "ruff"),
		"npm_config_cache=" + filepath.Join(cache, "npm"),
		"GOCACHE=" + goCache,
	}, goProgram, u.downloads(), p.Env)
	return r, nil
}

// hidden gives, with links resolved, the user's credential stores and the project's secret files.
func (l Launcher) hidden(u user) (stores, secrets []string) {
	stores = slices.DeleteFunc(u.stores(), func(store string) bool { return store == l.Root })
	linked := slices.DeleteFunc(linkedFiles(stores), func(file string) bool { return l.Root != "" && fspath.Within(file, l.Root) })
	return append(stores, linked...), l.secrets("/")
}

// secrets gives the files that the secrets' names in a folder lead to.
func (l Launcher) secrets(dir string) (files []string) {
	if l.Secrets == nil {
		return nil
	}
	for _, file := range l.Secrets() {
		if fspath.Within(file, dir) && fspath.IsFile(file) {
			files = append(files, fspath.Real(file))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// ensure makes a folder unless something is there already.
func ensure(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.MkdirAll(path, 0o700)
}

// A user finds folders as the toolchains do in the user's own environment.
// A result that is not absolute means there is no such folder.
type user struct{ getenv func(string) string }

func (u user) home(parts ...string) string {
	return filepath.Join(cmp.Or(u.getenv("HOME"), u.getenv("USERPROFILE")), filepath.Join(parts...))
}

// folders are os.UserCacheDir and os.UserConfigDir.
func (u user) folders() (cache, config string) {
	switch runtime.GOOS {
	case "darwin":
		return u.home("Library", "Caches"), u.home("Library", "Application Support")
	case "windows":
		return u.getenv("LOCALAPPDATA"), u.getenv("APPDATA")
	}
	return cmp.Or(u.getenv("XDG_CACHE_HOME"), u.home(".cache")), cmp.Or(u.getenv("XDG_CONFIG_HOME"), u.home(".config"))
}

// goCache gives the user's Go build cache, or "" if the user has none.
func (u user) goCache() string {
	cache, config := u.folders()
	dir := u.getenv("GOCACHE")
	if dir == "" {
		written, _ := os.ReadFile(cmp.Or(u.getenv("GOENV"), filepath.Join(config, "go", "env"))) // by `go env -w`
		dir = lint.Site{Env: strings.Split(string(written), "\n")}.Getenv("GOCACHE")
	}
	if filepath.IsAbs(dir) && ensure(dir) == nil {
		return dir
	}
	dir = filepath.Join(cache, "go-build")
	if exists(dir) {
		return dir
	}
	return ""
}

// cargoLocks are the files that cargo writes even when it downloads nothing.
func (u user) cargoLocks() []string {
	home := cmp.Or(u.getenv("CARGO_HOME"), u.home(".cargo"))
	return []string{filepath.Join(home, ".package-cache"), filepath.Join(home, ".package-cache-mutate")}
}

// downloads keeps the programs that launchers have fetched into the user's cache within their reach.
func (u user) downloads() (env []string) {
	cache := cmp.Or(u.getenv("XDG_CACHE_HOME"), u.home(".cache"))
	for _, d := range []struct{ variable, proof, value string }{
		{"COREPACK_HOME", "node/corepack", "node/corepack"},
		{"PYRIGHT_PYTHON_CACHE_DIR", "pyright-python", "."},
	} {
		if u.getenv(d.variable) == "" && exists(filepath.Join(cache, d.proof)) {
			env = append(env, d.variable+"="+filepath.Join(cache, d.value))
		}
	}
	return env
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil && filepath.IsAbs(path)
}

// Under the name goCacheName, squiggle is a GOCACHEPROG. It writes GOCACHE, and also reads the cache that usersGoCache names.
const goCacheName, usersGoCache = "squiggle-go-cache", "SQUIGGLE_USERS_GOCACHE"

// readThrough gives the variables that let a program's Go tools read the user's build cache.
// The command is a link in temp with no arguments, because staticcheck takes no quoted path.
func readThrough(self, temp, users string) []string {
	link := filepath.Join(temp, goCacheName)
	if users == "" || !exists(self) || strings.ContainsAny(link, " \t\n'\"") || os.Symlink(self, link) != nil {
		return nil
	}
	return []string{"GOCACHEPROG=" + link, usersGoCache + "=" + users}
}
