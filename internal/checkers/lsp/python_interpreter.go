package lsp

import "squiggle/lint"

// PythonInterpreter gives the Python of the environment that a folder of the workspace is checked in, or "" if it has none.
func PythonInterpreter(site lint.Site, folder string) string {
	if env := findEnvironment(site, site.Present().Root(), folder); env != "" {
		return interpreter(env)
	}
	return ""
}
