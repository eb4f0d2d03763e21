package lsp

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"squiggle/lint"
)

func within(folder, file string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }

func absolute(root, file string) string { return filepath.Join(root, filepath.FromSlash(file)) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func fileURI(name string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(name), "/")}
	return u.String()
}

// uriPath gives the absolute path that a URI names, or "" if it names no file.
func uriPath(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return ""
	}
	name := filepath.FromSlash(u.Path)
	if drive := filepath.VolumeName(strings.TrimPrefix(u.Path, "/")); drive != "" {
		return strings.ToUpper(drive) + name[1+len(drive):]
	}
	return name
}

// readAny gives a file's text, or nothing. One in an ignored folder comes from the disk, since a tree would start to follow that folder.
func readAny(tree lint.Tree, file string) (text []byte) {
	if lint.HasFolder(tree, path.Dir(file)) {
		text, _ = tree.Read(file)
	} else {
		text, _ = os.ReadFile(absolute(tree.Root(), file))
	}
	return text
}

// upward lists a folder of the workspace and those above it, ending with the root.
func upward(folder string) []string { return lint.Parents(path.Join(folder, "_")) }
