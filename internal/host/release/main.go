// Command release builds the archives of a release, and their checksums:
//
//	go run ./internal/host/release [-o dist] [SYSTEM/ARCH...]
//
// The same sources and Go version give the same bytes, wherever and whenever they are built.
package main

import (
	"bytes"
	"crypto/sha256"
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

func main() {
	out := flag.String("o", "dist", "the `folder` for the archives")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/host/release [-o FOLDER] [TARGET...]\n"+
			"The targets are %s, all by default, and \"here\" for this system.\n", strings.Join(targets, ", "))
	}
	flag.Parse()
	if err := release(*out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func release(out string, asked []string) error {
	if len(asked) == 0 {
		asked = targets
	}
	for i, target := range asked {
		if target == "here" {
			asked[i] = runtime.GOOS + "/" + runtime.GOARCH
		} else if !slices.Contains(targets, target) {
			return message.New("there is no target %q", target).WithHelp("use here, %s", strings.Join(targets, ", "))
		}
	}
	if _, err := os.Stat("cmd/squiggle-hook"); err != nil {
		return fmt.Errorf("this is not the top of squiggle's repository: %w", err)
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range slices.Compact(slices.Sorted(slices.Values(asked))) {
		system, arch, _ := strings.Cut(target, "/")
		name, archive, err := pack(system, arch)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o666)
		}
		if err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o666)
}

func pack(system, arch string) (name string, archive []byte, err error) {
	programs, err := os.MkdirTemp("", "squiggle-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(programs)
	// Every setting that reaches the bytes is fixed here, whatever the environment or `go env -w` says.
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", programs+string(filepath.Separator),
		"./cmd/...")
	build.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0", "GOFLAGS=-mod=readonly", "GOWORK=off", "GOAMD64=v1",
		"GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, fmt.Errorf("the build for %s/%s: %w", system, arch, err)
	}
	top := fmt.Sprintf("squiggle-%s-%s-%s", wire.Version, system, arch)
	files, err := contents(os.DirFS("."), os.DirFS(programs), system)
	if err != nil {
		return "", nil, err
	}
	if system == "windows" {
		archive, err = zipOf(top, files)
		return top + ".zip", archive, err
	}
	archive, err = tarOf(top, files)
	return top + ".tar.gz", archive, err
}
