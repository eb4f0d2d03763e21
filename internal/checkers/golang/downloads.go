package golang

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	gomodule "golang.org/x/mod/module"
)

// A missingDownload is the go command's answer that a package needs a download. It spares each check
// the same question until the module cache changes where the root's requirements are kept.
type missingDownload struct {
	downloads digest
	asked     time.Time
}

// absentFor bounds the delay in seeing the download of a module that no go.mod names.
const absentFor = time.Minute

func (v *view) downloads() digest {
	return v.downloaded.get(func() (d digest) {
		paths := slices.Clone(v.root.required)
		for _, rep := range v.root.replaced {
			paths = append(paths, rep.New.Path)
		}
		for _, path := range paths {
			escaped, _ := gomodule.EscapePath(path) // empty for a directory
			if info, err := os.Stat(filepath.Join(v.root.toolchain.GOMODCACHE, "cache", "download", escaped, "@v")); err == nil {
				d.number(uint64(info.ModTime().UnixNano()))
			}
		}
		return d
	})
}

func (v *view) noteAbsent(paths ...string) {
	v.root.mu.Lock()
	defer v.root.mu.Unlock()
	for _, path := range paths {
		v.root.absent[pkgKey{v.platform, path}] = missingDownload{v.downloads(), time.Now()}
	}
}

func (v *view) absent(path string) bool {
	v.root.mu.Lock()
	known := v.root.absent[pkgKey{v.platform, path}]
	v.root.mu.Unlock()
	return time.Since(known.asked) < absentFor && known.downloads == v.downloads()
}
