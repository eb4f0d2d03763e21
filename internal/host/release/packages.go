package main

import (
	"cmp"
	_ "embed" // for frontScript
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/host/manifest"
	"squiggle/internal/wire"
)

//go:embed npm/squiggle.cjs
var frontScript []byte

type packageJSON struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Private     bool              `json:"private,omitempty"`
	License     string            `json:"license,omitempty"`
	Homepage    string            `json:"homepage,omitempty"`
	OS          []string          `json:"os,omitempty"`
	CPU         []string          `json:"cpu,omitempty"`
	Bin         map[string]string `json:"bin,omitempty"`
	Optional    map[string]string `json:"optionalDependencies,omitempty"`
}

// nodeNames are Node's for the systems and processors that Go names otherwise.
var nodeNames = map[string]string{"windows": "win32", "amd64": "x64"}

func (t target) nodeSystem() string { return cmp.Or(nodeNames[t.system], t.system) }

func (t target) nodeArch() string { return cmp.Or(nodeNames[t.arch], t.arch) }

// npmSuffix ends the name of a target's package.
func (t target) npmSuffix() string { return "-" + t.nodeSystem() + "-" + t.nodeArch() }

func (o owner) packageJSON(suffix string) packageJSON {
	return packageJSON{Name: cmp.Or(o.Package, manifest.Name) + suffix, Version: wire.Version, Description: manifest.Description,
		Private: o.Package == "", License: o.License, Homepage: o.Address}
}

// npmPackage gives a package's tarball, and its path in the release.
func npmPackage(suffix string, p packageJSON, files []entry) (name string, data []byte, err error) {
	data, err = tarOf("package", append(files, entry{name: "package.json", data: manifest.JSON(p), mode: 0o644}))
	return "npm/" + manifest.Name + suffix + "-" + wire.Version + ".tgz", data, err
}

// nativePackage takes the programs and the licences from the files of a target's archive.
func nativePackage(o owner, t target, archived []entry) (name string, data []byte, err error) {
	var files []entry
	for _, f := range archived {
		if f.linkTo == "" && f.mode == 0o755 {
			files = append(files, entry{name: "bin/" + f.name, data: f.data, mode: f.mode})
		} else if isLicense(f.name) || f.name == noticesFile {
			files = append(files, f)
		}
	}
	p := o.packageJSON(t.npmSuffix())
	p.OS, p.CPU = []string{t.nodeSystem()}, []string{t.nodeArch()}
	return npmPackage(t.npmSuffix(), p, files)
}

// frontPackage has the command, and no install script. Until the owner has a name it depends on nothing, since npm would
// look for the native packages under names that anyone can take.
func frontPackage(repository fs.FS, o owner, built []target) (name string, data []byte, err error) {
	p := o.packageJSON("")
	p.Bin, p.Optional = map[string]string{manifest.Name: "squiggle.cjs"}, map[string]string{}
	for _, t := range built {
		if o.Package != "" {
			p.Optional[o.Package+t.npmSuffix()] = wire.Version
		}
	}
	readme, err := take(repository, "README.md", 0o644, "")
	if err != nil {
		return "", nil, err
	}
	licenses, _ := take(repository, licenseFiles, 0o644, "") // there may be none yet
	return npmPackage("", p, slices.Concat(readme, licenses, []entry{{name: "squiggle.cjs", data: frontScript, mode: 0o755}}))
}

// A formula is the data of the template for Homebrew.
type formula struct {
	owner
	Archives []brewArchive
}

type brewArchive struct{ System, Arch, Name, Sum string }

var brewNames = map[string]string{"darwin": "mac", "linux": "linux", "amd64": "intel", "arm64": "arm"}

func (f *formula) add(t target, name, sum string) {
	if system, ok := brewNames[t.system]; ok {
		f.Archives = append(f.Archives, brewArchive{system, brewNames[t.arch], name, sum})
	}
}

// BrewLicense gives the licence in Homebrew's form, or "" if that is more than a choice among plain ones.
func (f formula) BrewLicense() string {
	choices := strings.Split(f.License, " OR ")
	switch {
	case f.License == "" || strings.ContainsAny(strings.Join(choices, ""), " ("):
		return ""
	case len(choices) == 1:
		return strconv.Quote(f.License)
	}
	return `any_of: ["` + strings.Join(choices, `", "`) + `"]`
}
