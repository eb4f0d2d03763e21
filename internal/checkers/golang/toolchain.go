package golang

import (
	"encoding/json"
	"go/build"
	"go/version"
	"path/filepath"
	"strconv"
	"strings"

	"squiggle/internal/fspath"
)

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
