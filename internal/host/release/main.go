// Command release builds a release: archives, npm packages, a Homebrew formula, an install script and their checksums.
//
//	go run ./internal/host/release [-o dist] [SYSTEM/ARCH...]
//
// The same sources and Go version give the same bytes, wherever and whenever they are built. With -apply, it instead
// regenerates the repository's files that follow from the version and from publish.toml.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/wire"
)

var targets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

const installScript = "install.sh"

func main() {
	out := flag.String("o", "dist", "the `folder` for the release")
	regenerate := flag.Bool("apply", false, "regenerate files")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/host/release [-o FOLDER] [TARGET...]\n"+
			"The targets are %s, all by default, and \"here\" for this system.\n"+
			"With -apply, it builds nothing, and applies the version and %s to the repository.\n", strings.Join(targets, ", "), ownerFile)
	}
	flag.Parse()
	o, err := readOwner(os.DirFS("."))
	if err == nil && *regenerate {
		err = apply(o)
	} else if err == nil {
		err = (&release{formula: formula{owner: o}, out: *out}).build(flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

type target struct{ system, arch string }

func parseTargets(asked []string) (list []target, err error) {
	if len(asked) == 0 {
		asked = targets
	}
	for i, name := range asked {
		if name == "here" {
			asked[i] = runtime.GOOS + "/" + runtime.GOARCH
		} else if !slices.Contains(targets, name) {
			return nil, message.New("there is no target %q", name).WithHelp("use here, %s", strings.Join(targets, ", "))
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(asked))) {
		system, arch, _ := strings.Cut(name, "/")
		list = append(list, target{system, arch})
	}
	return list, nil
}

// goCommand fixes every setting that reaches the bytes, whatever the environment or `go env -w` says.
func (t target) goCommand(arguments ...string) *exec.Cmd {
	cmd := exec.Command("go", arguments...)
	cmd.Env = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1",
		"GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off")
	cmd.Stderr = os.Stderr
	return cmd
}

// A release is one that is being written to the folder out.
type release struct {
	formula
	out  string
	sums []byte
}

func (r *release) build(asked []string) error {
	list, err := parseTargets(asked)
	if err == nil {
		err = checkApplied(os.DirFS("."), r.owner)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Join(r.out, "npm"), 0o777)
	}
	if err != nil {
		return err
	}
	for _, t := range list {
		if err := r.pack(t); err != nil {
			return fmt.Errorf("%s/%s: %w", t.system, t.arch, err)
		}
	}
	script, err := os.ReadFile(installScript)
	return errors.Join(r.write(installScript, script, err), r.write(frontPackage(os.DirFS("."), r.owner, list)),
		r.write("squiggle.rb", render("squiggle.rb", r.formula), nil), os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), r.sums, 0o666))
}

// write adds a file, unless making it gave an error.
func (r *release) write(name string, data []byte, err error) error {
	if err != nil {
		return err
	}
	fmt.Println(filepath.Join(r.out, name))
	r.sums = fmt.Appendf(r.sums, "%x  %s\n", sha256.Sum256(data), name)
	return os.WriteFile(filepath.Join(r.out, name), data, 0o666)
}

// pack writes a target's archive and its npm package.
func (r *release) pack(t target) error {
	built, err := os.MkdirTemp("", "squiggle-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(built)
	build := t.goCommand("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", built+string(filepath.Separator), "./cmd/...")
	if err := build.Run(); err != nil {
		return err
	}
	text, err := notices(t)
	if err == nil {
		err = os.WriteFile(filepath.Join(built, noticesFile), text, 0o666)
	}
	if err != nil {
		return err
	}
	files, err := contents(os.DirFS("."), os.DirFS(built), t.system, r.owner)
	if err != nil {
		return err
	}
	top := fmt.Sprintf("squiggle-%s-%s-%s", wire.Version, t.system, t.arch)
	name, archiveOf := top+".tar.gz", tarOf
	if t.system == "windows" {
		name, archiveOf = top+".zip", zipOf
	}
	archive, err := archiveOf(top, files)
	r.add(t, name, fmt.Sprintf("%x", sha256.Sum256(archive)))
	return errors.Join(r.write(name, archive, err), r.write(nativePackage(r.owner, t, files)))
}
