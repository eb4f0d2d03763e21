package lsp

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"squiggle/lint"
)

// nodeServer is our language server for the tools that are libraries of Node.js.
//
//go:embed node/*.cjs
var nodeServer embed.FS

// nodeFolder names the folder that the server is unpacked into, after its content.
var nodeFolder = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(nodeServer, "node/*")
	for _, name := range names {
		text, _ := nodeServer.ReadFile(name)
		sum.Write(text)
	}
	return fmt.Sprintf("node-%x", sum.Sum(nil)[:8])
})

// nodeSpec runs one of the server's backends. packages has the folders of those that it loads.
func nodeSpec(site lint.Site, folder, backend string, packages map[string]string) (*spec, error) {
	node, err := site.Require(folder, "node", lint.Missing{Text: "Node.js is not installed", Help: "https://nodejs.org has it"})
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(site.Cache, "lsp", nodeFolder())
	argument, _ := json.Marshal(packages)
	// A larger young generation saves a fifth of the time that TypeScript takes to load a project.
	argv := []string{node, "--max-old-space-size=4096", "--max-semi-space-size=32", filepath.Join(dir, "node", "server.cjs")}
	return &spec{
		tool: backend, root: ".", argv: append(argv, backend, string(argument)), library: packages[backend],
		prepare: func() error { return unpackServer(dir) },
	}, nil
}

// unpackServer writes the server into a folder, unless it is there. Other processes may do so at the same time.
func unpackServer(dir string) error {
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	temp, err := os.MkdirTemp(filepath.Dir(dir), "unpacking")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err = os.CopyFS(temp, nodeServer); err == nil {
		err = os.Rename(temp, dir)
	}
	if exists(dir) {
		return nil
	}
	return err
}

// A nodePackage is an installed package.
type nodePackage struct {
	// dir has its links resolved, and modules is the folder that it was found in.
	dir, modules string
	major        int
}

var errNoPackage = errors.New("the package is not installed")

// findPackage finds the package that an import in a folder would. One that came with the repository waits for trust.
func findPackage(site lint.Site, root, folder, name string) (nodePackage, error) {
	err := errNoPackage
	for _, modules := range modulesAbove(filepath.Join(absolute(root, folder), "_")) {
		p, ok := readPackage(absolute(modules, name))
		if ok && site.MayRun(absolute(modules, name+"/package.json")) {
			p.modules = modules
			return p, nil
		} else if ok {
			err = lint.Untrusted(name)
		}
	}
	return nodePackage{}, err
}

// packageOf finds the package of a program on PATH. npm links to the package, and the scripts that stand in for links lie near it.
func packageOf(site lint.Site, program, name string) (nodePackage, bool) {
	target, _ := filepath.EvalSymlinks(program)
	near := []string{filepath.Join(target, "../.."), filepath.Join(program, "../node_modules", name), filepath.Join(program, "../..", name)}
	for _, dir := range near {
		if p, ok := readPackage(dir); ok && filepath.Base(p.dir) == name && site.MayRun(filepath.Join(dir, "package.json")) {
			return p, true
		}
	}
	return nodePackage{}, false
}

func readPackage(dir string) (p nodePackage, ok bool) {
	var manifest struct{ Version string }
	text, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err != nil || json.Unmarshal(text, &manifest) != nil {
		return p, false
	}
	if _, err := fmt.Sscanf(manifest.Version, "%d.", &p.major); err != nil {
		return p, false
	}
	p.dir, err = filepath.EvalSymlinks(dir)
	return p, err == nil
}

// modulesAbove lists the node_modules folders above an absolute path, the nearest first.
func modulesAbove(dir string) (list []string) {
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if modules := filepath.Join(dir, "node_modules"); exists(modules) {
			list = append(list, modules)
		}
	}
	return list
}
