package lsp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"squiggle/internal/fspath"
	"squiggle/lint"
)

//go:embed servers
var serverSources embed.FS

var sourcesDigest = sync.OnceValue(func() []byte {
	h := sha256.New()
	_ = fs.WalkDir(serverSources, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := serverSources.ReadFile(name) // A folder has none.
		h.Write(text)
		return nil
	})
	return h.Sum(nil)
})

// A program is one of the folders in servers, as some toolchain builds it.
type program struct {
	name string
	// dir holds it once it is built. The servers cannot write there, since they run the project's code.
	dir string
	// compile, if set, builds it in a folder that has its sources.
	compile func(ctx context.Context, dir string) error
}

// newProgram takes the files and folders that change with the toolchain.
func newProgram(site lint.Site, name string, toolchain ...string) program {
	h := sha256.New()
	h.Write(sourcesDigest())
	for _, file := range toolchain {
		describe(h, file)
	}
	return program{name: name, dir: filepath.Join(site.Cache, "lsp", "programs", fmt.Sprintf("%s-%.8x", name, h.Sum(nil)))}
}

// building is held during a build, which two checkers may want at once.
var building sync.Mutex

// build builds a program, unless that has been done.
func (p program) build(ctx context.Context) error {
	building.Lock()
	defer building.Unlock()
	if exists(p.dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(p.dir), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(p.dir), "building-")
	if err != nil {
		return err
	}
	defer fspath.RemoveAll(dir)
	sources, _ := fs.Sub(serverSources, "servers/"+p.name)
	if err = os.CopyFS(dir, sources); err == nil && p.compile != nil {
		err = p.compile(ctx, dir)
	}
	if err != nil {
		return fmt.Errorf("squiggle's %s support could not be built: %w", p.name, err)
	}
	if err := os.Rename(dir, p.dir); err != nil && !exists(p.dir) { // Another process may have been quicker.
		return err
	}
	return nil
}

// output runs a program with further arguments in a folder, which it can write.
func output(ctx context.Context, site lint.Site, p lint.Program, dir string, arguments ...string) ([]byte, error) {
	p.Argv, p.Dir, p.Writable = slices.Concat(p.Argv, arguments), dir, []string{dir}
	cmd, release, err := site.Launch(ctx, p)
	if err != nil {
		return nil, err
	}
	defer release()
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", filepath.Base(p.Argv[0]), err, &tail{out.Bytes()})
	}
	return out.Bytes(), nil
}
