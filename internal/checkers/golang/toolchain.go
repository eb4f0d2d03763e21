package golang

import (
	"bytes"
	"encoding/json"
	"errors"
	"go/build"
	"go/version"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A toolchain is the go command that a module selects, and its settings.
type toolchain struct {
	GOVERSION, GOROOT, GOMODCACHE string
	GOOS, GOARCH, GOFLAGS         string
	CgoEnabled                    string `json:"CGO_ENABLED"`
}

// offline keeps the go command off the network, and go/packages on the go command.
var offline = []string{"GOPROXY=off", "GONOPROXY=none", "GOPACKAGESDRIVER=off", "GO111MODULE=on"}

// goCommand runs go and gives what it printed. A failure's error is its message.
func (r *run) goCommand(dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(r.ctx, "go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(env, []string{"PWD=" + dir}), &stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the go command is not on PATH")
	}
	if err != nil && stderr.Len() > 0 {
		return out, errors.New(strings.TrimSpace(stderr.String()))
	}
	return out, err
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
	return within(dir, filepath.Join(t.GOROOT, "src")) || t.GOMODCACHE != "" && within(dir, t.GOMODCACHE)
}

// standard reports whether the standard library has a folder for an import path.
func (t toolchain) standard(path string) bool {
	return exists(filepath.Join(t.GOROOT, "src", filepath.FromSlash(path)))
}

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}
