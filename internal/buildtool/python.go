package buildtool

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// PythonEnvironment gives the project's own environment, or else the active one, or else the one that Poetry keeps for it, or "".
func PythonEnvironment(site lint.Site, root, folder string) string {
	var places, elsewhere []string
	for _, above := range lint.Parents(path.Join(folder, "_")) {
		places = append(places, OwnEnvironments(filepath.Join(root, above))...)
		elsewhere = append(elsewhere, poetryEnvironments(site, filepath.Join(root, above))...)
	}
	for _, env := range slices.Concat(places, ActiveEnvironments(site), elsewhere) {
		if _, err := os.Stat(Interpreter(env)); err == nil && site.MayRun(Interpreter(env)) { // pyright runs it
			return env
		}
	}
	return ""
}

// poetryEnvironments finds those in Poetry's cache, whose names have a hash of the project's path.
func poetryEnvironments(site lint.Site, dir string) []string {
	if !fspath.Exists(filepath.Join(dir, "poetry.lock")) {
		return nil
	}
	cache := filepath.Join(cmp.Or(site.Getenv("XDG_CACHE_HOME"), filepath.Join(site.Getenv("HOME"), ".cache")), "pypoetry")
	switch runtime.GOOS {
	case "darwin":
		cache = filepath.Join(site.Getenv("HOME"), "Library", "Caches", "pypoetry")
	case "windows":
		cache, dir = filepath.Join(site.Getenv("LOCALAPPDATA"), "pypoetry", "Cache"), strings.ToLower(dir)
	}
	sum := sha256.Sum256([]byte(dir))
	found, _ := filepath.Glob(filepath.Join(cache, "virtualenvs", "*-"+base64.URLEncoding.EncodeToString(sum[:6])+"-py*"))
	return found
}

// OwnEnvironments lists where a project keeps its environment.
func OwnEnvironments(dir string) []string {
	return []string{filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"), filepath.Join(dir, "env")}
}

// ActiveEnvironments leaves out conda's base, which is active whatever the project.
func ActiveEnvironments(site lint.Site) (list []string) {
	if env := site.Getenv("VIRTUAL_ENV"); env != "" {
		list = append(list, env)
	}
	if env := site.Getenv("CONDA_PREFIX"); env != "" && !fspath.Exists(filepath.Join(env, "condabin")) {
		list = append(list, env)
	}
	return list
}

// Interpreter gives the Python of an environment.
func Interpreter(env string) string {
	if windows := filepath.Join(env, "Scripts", "python.exe"); fspath.Exists(windows) {
		return windows
	}
	return filepath.Join(env, "bin", "python")
}

// SitePackages lists the folders in which an environment may have its packages.
func SitePackages(env string) []string {
	list := []string{filepath.Join(env, "Lib", "site-packages")}
	versions, _ := os.ReadDir(filepath.Join(env, "lib"))
	for _, version := range versions {
		if strings.HasPrefix(version.Name(), "py") {
			list = append(list, filepath.Join(env, "lib", version.Name(), "site-packages"))
		}
	}
	return list
}
