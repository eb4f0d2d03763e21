package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"squiggle/lint"
)

// nodeSpec runs one of the backends of our server for the tools that are libraries of Node.js.
// packages has the folders of those that it loads.
func nodeSpec(site lint.Site, folder, backend string, packages map[string]string) (*spec, error) {
	node, err := site.Require(folder, "node", lint.Missing{Text: "Node.js is not installed", Help: "https://nodejs.org has it"})
	if err != nil {
		return nil, err
	}
	server := newProgram(site, "node")
	argument, _ := json.Marshal(packages)
	// A larger young generation saves a fifth of the time that TypeScript takes to load a project.
	argv := []string{node, "--max-old-space-size=4096", "--max-semi-space-size=32", filepath.Join(server.dir, "server.cjs")}
	return &spec{
		tool: backend, root: ".", argv: append(argv, backend, string(argument)), library: packages[backend],
		programs: []program{server},
	}, nil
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
