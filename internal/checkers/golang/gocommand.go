package golang

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/build"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// offline keeps the go command off the network.
var offline = []string{"GOPROXY=off", "GONOPROXY=none", "GO111MODULE=on"}

var errNoGo = errors.New("the go command is not on PATH")

// Command gives the go command of the engine's PATH.
func (e *Engine) Command() (string, error) {
	for program := range lint.Programs(filepath.SplitList(e.getenv("PATH")), "go") {
		return program, nil
	}
	return "", errNoGo
}

// goCommand runs go and gives what it printed. A failure's error is its message.
func (r *run) goCommand(dir string, env []string, args ...string) ([]byte, error) {
	program, err := r.engine.Command()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(r.ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(env, []string{"PWD=" + dir}), &stderr
	cmd.WaitDelay = time.Second // a C compiler that it started may hold its streams
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		return out, errors.New(strings.TrimSpace(stderr.String()))
	}
	return out, err
}

// goBuild runs a verb that takes build flags, and shows it the view's root and some folders as the tree has them.
func (v *view) goBuild(on platform, folders []*folder, verb string, args ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "squiggle-overlay-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	overlay, err := writeOverlay(scratch, v.overlayOf(folders))
	if err != nil {
		return nil, err
	}
	flags := []string{verb, "-overlay=" + overlay, "-tags=" + strings.Trim(on.tags, ","), "-buildvcs=false"}
	if v.root.toolchain.flag("mod") == "mod" {
		flags = append(flags, "-mod=readonly") // it must never edit go.mod
	}
	return v.goCommand(v.root.dir, slices.Concat(v.root.env, on.env()), append(flags, args...)...)
}

// A goPackage is what `go list` says of a package.
type goPackage struct {
	ImportPath, Name, Dir, ForTest, Export string
	GoFiles, CgoFiles, CompiledGoFiles     []string
	Imports                                []string
	ImportMap                              map[string]string
	Module                                 struct{ GoVersion string }
	Error                                  *struct{ Pos, Err string }
}

// goList gives some fields of packages. With -deps, each comes after those that it imports.
func (v *view) goList(on platform, folders []*folder, fields string, args ...string) (list []goPackage, err error) {
	out, err := v.goBuild(on, folders, "list", append([]string{"-e", "-pgo=off", "-json=ImportPath,Error," + fields}, args...)...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var p goPackage
		err = decoder.Decode(&p)
		list = append(list, p)
	}
	return list, err
}

// overlayOf makes the go command see folders, and the root's own files, as they are in the tree.
func (v *view) overlayOf(folders []*folder) map[string][]byte {
	overlay := maps.Clone(v.root.overlay)
	for _, f := range folders {
		for _, onDisk := range listOutside(f.dir) {
			if name := filepath.Join(f.dir, onDisk.Path); isGoFile(name) && v.source(name) == nil {
				overlay[name] = []byte("//go:build ignore\n\npackage ignored\n")
			}
		}
		for _, s := range slices.Concat(f.gos, f.others) {
			text, err := v.read(s)
			if disk, diskErr := os.ReadFile(s.name); err == nil && (diskErr != nil || !bytes.Equal(text, disk)) {
				overlay[s.name] = text
			}
		}
	}
	return overlay
}

// overlayMark ends the folder that holds an overlay's files. Below it they keep their whole names.
const overlayMark = "squiggle.files"

func writeOverlay(dir string, files map[string][]byte) (string, error) {
	replace := map[string]string{}
	for name, text := range files {
		replace[name] = filepath.Join(dir, overlayMark, strings.TrimPrefix(name, filepath.VolumeName(name)))
		if err := os.MkdirAll(filepath.Dir(replace[name]), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(replace[name], text, 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, text, 0o600)
}

var toolError = lazy.Regexp(`(?m)^(?:vet: )?(.+?\.\w+):(\d+):(?:(\d+):)? (.*(?:\n\t.*)*)`)

// toolErrors reads the errors of the compiler, cgo or vet. Their paths are as the tool gives them.
func toolErrors(output string) (list []lint.Diagnostic) {
	for _, m := range toolError().FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(m[2])
		col, _ := strconv.Atoi(m[3])
		list = append(list, lint.Diagnostic{Path: m[1], Line: line, Col: max(col, 1), Message: oneLine(m[4])})
	}
	return list
}

// A toolchain is the go command that a module selects, and its settings.
type toolchain struct {
	GOVERSION, GOROOT, GOMODCACHE string
	GOOS, GOARCH, GOFLAGS         string
	CgoEnabled                    string `json:"CGO_ENABLED"`
}

func (r *run) findToolchain(dir string, env []string) (toolchain, error) {
	var t toolchain
	out, err := r.goCommand(dir, env, "env", "-json", "GOVERSION", "GOROOT", "GOMODCACHE", "GOOS", "GOARCH", "GOFLAGS", "CGO_ENABLED")
	if err == nil {
		err = json.Unmarshal(out, &t)
	}
	return t, err
}

// builtWith is the minor version of the go/types in this program.
var builtWith = len(build.Default.ReleaseTags)

func (t toolchain) minor() int {
	for word := range strings.FieldsSeq(t.GOVERSION) { // "devel go1.27-abc" is possible
		if minor, err := strconv.Atoi(strings.TrimPrefix(version.Lang(word), "go1.")); err == nil {
			return minor
		}
	}
	return builtWith
}

// flag gives the value of one of the flags in GOFLAGS.
func (t toolchain) flag(name string) (value string) {
	for word := range strings.FieldsSeq(t.GOFLAGS) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(word, "-"), name+"="); ok {
			value = rest
		}
	}
	return value
}

func (t toolchain) platform() platform {
	return platform{os: t.GOOS, arch: t.GOARCH, cgo: t.CgoEnabled == "1", tags: t.flag("tags"), release: t.minor()}
}

// fixed reports whether the files in a directory never change.
func (t toolchain) fixed(dir string) bool {
	return fspath.Within(dir, filepath.Join(t.GOROOT, "src")) || t.GOMODCACHE != "" && fspath.Within(dir, t.GOMODCACHE)
}

// standard reports whether the standard library has a folder for an import path.
func (t toolchain) standard(path string) bool {
	return fspath.Exists(filepath.Join(t.GOROOT, "src", filepath.FromSlash(path)))
}
