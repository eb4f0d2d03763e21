package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/lint"
)

var (
	// hostFolders hold the settings of hosts, in which a hook would run outside the sandbox.
	hostFolders = host.Gather(func(h *host.Host) lang.List { return h.Protected.Folders })
	// settingsFiles cannot be reserved: git would list an empty one, and a host would stumble on it.
	settingsFiles = append(host.Gather(func(h *host.Host) lang.List { return h.Protected.Files }), ".squiggle.toml")
)

// setAside ends the name of a settings file that appeared during a run.
const setAside = ".set-aside"

// readOnlyPaths are what tests may not write.
func readOnlyPaths(tree lint.Tree) (paths []string) {
	others := host.Gather(func(h *host.Host) lang.List { return h.Protected.Others })
	names := slices.Concat([]string{".git"}, others, hostFolders, settingsFiles)
	for _, dir := range tree.Folders() {
		if strings.Contains(dir, "/") && slices.Contains(hostFolders, path.Base(dir)) && !strings.Contains(dir, "testdata/") {
			names = append(names, dir)
		}
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(tree.Root(), filepath.FromSlash(name)))
	}
	return paths
}

// reservePaths stands in for the sandbox, which can protect only what exists. It makes the missing host folders, empty.
// release renames a settings file that has appeared, and says so. It deletes none, since that may be the user's.
func reservePaths(root string) (release func() error) {
	var made []string
	for _, name := range hostFolders {
		if dir := filepath.Join(root, name); os.Mkdir(dir, fs.ModePerm) == nil {
			made = append(made, dir)
		}
	}
	missing := slices.DeleteFunc(slices.Clone(settingsFiles), func(name string) bool { return fspath.Exists(filepath.Join(root, name)) })
	return func() error {
		for _, dir := range made {
			_ = os.Remove(dir) // which leaves one that a host has used meanwhile
		}
		var notes []string
		for _, name := range missing {
			switch err := os.Rename(filepath.Join(root, name), filepath.Join(root, name+setAside)); {
			case err == nil:
				notes = append(notes, fmt.Sprintf("%s appeared while it ran, and is now %s%s", name, name, setAside))
			case !errors.Is(err, fs.ErrNotExist):
				notes = append(notes, fmt.Sprintf("%s appeared while it ran, and could not be renamed", name))
			}
		}
		if len(notes) > 0 {
			return errors.New(strings.Join(notes, "; ") + ": tests may not write settings")
		}
		return nil
	}
}
