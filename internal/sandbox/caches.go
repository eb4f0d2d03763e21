package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/place"
	"squiggle/lint"
)

// prepare works out a program's environment and all that it may write.
func prepare(base []string, p lint.Program, temp string) (run, error) {
	r := run{argv: p.Argv, dir: p.Dir, network: p.Network}
	for _, path := range p.ReadOnly {
		r.readOnly = append(r.readOnly, place.Real(path))
	}
	for _, path := range append([]string{temp}, p.Writable...) {
		if err := ensure(path); err != nil {
			return run{}, fmt.Errorf("cannot make a folder for %s: %w", filepath.Base(p.Argv[0]), err)
		}
		r.writable = append(r.writable, place.Real(path))
	}
	// Tools get a cache of their own, because the person's holds programs that the person runs.
	cache := filepath.Join(place.State(), "tools.1")
	if ensure(cache) != nil {
		cache = temp
	}
	theirs := person{lint.Site{Env: slices.Concat(base, p.Env)}.Getenv}
	goCache := cmp.Or(theirs.goCache(), filepath.Join(cache, "go-build"))
	for _, path := range append(theirs.cargoLocks(), cache, goCache, "/dev/shm") {
		// A cache that holds the project would open the project.
		if real, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) && !place.Within(place.Real(p.Dir), real) {
			r.writable = append(r.writable, real)
		}
	}
	r.env = slices.Concat(base, []string{
		"TMPDIR=" + temp, "TMP=" + temp, "TEMP=" + temp, "GOTMPDIR=" + temp,
		"MYPY_CACHE_DIR=" + filepath.Join(temp, "mypy"), // its keys are module names, which projects share
		"XDG_CACHE_HOME=" + cache,
		"GOLANGCI_LINT_CACHE=" + filepath.Join(cache, "golangci-lint"),
		"GOPLSCACHE=" + filepath.Join(cache, "gopls"),
		"STATICCHECK_CACHE=" + filepath.Join(cache, "staticcheck"),
		"RUFF_CACHE_DIR=" + filepath.Join(cache, "ruff"),
		"npm_config_cache=" + filepath.Join(cache, "npm"),
		"GOCACHE=" + goCache,
	}, theirs.downloads(), p.Env)
	return r, nil
}

// ensure makes a folder unless something is there already.
func ensure(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return os.MkdirAll(path, 0o700)
}

// A person finds folders as the toolchains do in the person's own environment.
// A result that is not absolute means there is no such folder.
type person struct{ getenv func(string) string }

func (p person) home(parts ...string) string {
	return filepath.Join(cmp.Or(p.getenv("HOME"), p.getenv("USERPROFILE")), filepath.Join(parts...))
}

// folders are os.UserCacheDir and os.UserConfigDir.
func (p person) folders() (cache, config string) {
	switch runtime.GOOS {
	case "darwin":
		return p.home("Library", "Caches"), p.home("Library", "Application Support")
	case "windows":
		return p.getenv("LOCALAPPDATA"), p.getenv("APPDATA")
	}
	return cmp.Or(p.getenv("XDG_CACHE_HOME"), p.home(".cache")), cmp.Or(p.getenv("XDG_CONFIG_HOME"), p.home(".config"))
}

// goCache gives the person's Go build cache, or "" if the person has none.
func (p person) goCache() string {
	cache, config := p.folders()
	dir := p.getenv("GOCACHE")
	if dir == "" {
		written, _ := os.ReadFile(cmp.Or(p.getenv("GOENV"), filepath.Join(config, "go", "env"))) // by `go env -w`
		dir = lint.Site{Env: strings.Split(string(written), "\n")}.Getenv("GOCACHE")
	}
	if filepath.IsAbs(dir) && ensure(dir) == nil {
		return dir
	}
	if dir = filepath.Join(cache, "go-build"); exists(dir) {
		return dir
	}
	return ""
}

// cargoLocks are the files that cargo writes even when it downloads nothing.
func (p person) cargoLocks() []string {
	home := cmp.Or(p.getenv("CARGO_HOME"), p.home(".cargo"))
	return []string{filepath.Join(home, ".package-cache"), filepath.Join(home, ".package-cache-mutate")}
}

// downloads keeps the programs that launchers have fetched into the person's cache within their reach.
func (p person) downloads() (env []string) {
	cache := cmp.Or(p.getenv("XDG_CACHE_HOME"), p.home(".cache"))
	for _, d := range []struct{ variable, proof, value string }{
		{"COREPACK_HOME", "node/corepack", "node/corepack"},
		{"PYRIGHT_PYTHON_CACHE_DIR", "pyright-python", "."},
	} {
		if p.getenv(d.variable) == "" && exists(filepath.Join(cache, d.proof)) {
			env = append(env, d.variable+"="+filepath.Join(cache, d.value))
		}
	}
	return env
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil && filepath.IsAbs(path)
}
