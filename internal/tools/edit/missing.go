package edit

import "strings"

// Missing says that there is no file at a real path, and which files may have been meant.
func Missing(files Files, real string) string {
	var names []string
	for _, path := range similarPaths(files, real) {
		if len(names) < filesListed {
			names = append(names, files.Show(path))
		}
	}
	help := "search_code with a glob lists files"
	if len(names) > 0 {
		help = "did you mean " + strings.Join(names, " or ") + "?"
	}
	return files.Show(real) + " does not exist\nhelp: " + help
}
