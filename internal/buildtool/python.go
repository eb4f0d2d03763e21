package buildtool

import (
	"os"
	"path"
	"path/filepath"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

// PythonEnvironment gives the project's own environment, or else the active one, or "".
func PythonEnvironment(site lint.Site, root, folder string) string {
	var places []string
	for _, above := range lint.Parents(path.Join(folder, "_")) {
		places = append(places, OwnEnvironments(filepath.Join(root, above))...)
	}
	for _, env := range append(places, ActiveEnvironments(site)...) {
		if _, err := os.Stat(Interpreter(env)); err == nil && site.MayRun(Interpreter(env)) { // pyright runs it
			return env
		}
	}
	return ""
}

// OwnEnvironments lists where a project keeps its environment.
func OwnEnvironments(dir string) []string {
	return []string{filepath.Join(dir, ".venv"), filepath.Join(dir, "venv")}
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
