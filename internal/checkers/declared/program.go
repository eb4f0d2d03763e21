package declared

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lang"
	"squiggle/lint"
)

// toolchainFolders are where version managers and package managers keep, within the home folder, what tools need.
// buf fails if its modules or commits folder is itself a link.
const toolchainFolders lang.List = `.asdf .tool-versions .local/share/mise .local/state/mise .config/mise .rbenv .pyenv .nvm .volta
	.sdkman .rustup .cargo .pub-cache .m2 .nuget .gem .local/share/gem .mix .hex go
	.cache/buf/v3/modules/b5 .cache/buf/v3/modules/shake256 .cache/buf/v3/commits/b5 .cache/buf/v3/commits/shake256`

// Prepare adds to a program the variables and writable folders that the tool declares. cache is a folder of the tool's own.
func (t *Tool) Prepare(site lint.Site, p lint.Program, cache string) (lint.Program, error) {
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return p, err
	}
	p.Env, p.Writable = slices.Clone(p.Env), append(slices.Clip(p.Writable), cache)
	p.Passive = t.Passive
	if t.PrivateHome {
		if err := makeHome(cache, site.Getenv("HOME")); err != nil {
			return p, fmt.Errorf("cannot make a home folder for %s: %w", t.Name, err)
		}
		home := filepath.Join(cache, "home")
		p.Env = append(p.Env, "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, ".config"))
	}
	p.Env = append(p.Env, Expand(t.Env, cache)...)
	for _, name := range t.Writable {
		dir := filepath.Join(p.Dir, name)
		if real := fspath.Real(dir); !fspath.Within(real, fspath.Real(p.Dir)) && !fspath.Within(real, site.Present().Root()) {
			return p, fmt.Errorf("%s may not write %s, which leads out of the project", t.Name, name)
		}
		p.Writable = append(p.Writable, dir)
	}
	return p, nil
}

// Expand puts a folder in the place of "{cache}", unless that is a shell's variable.
func Expand(words []string, cache string) (list []string) {
	for _, word := range words {
		list = append(list, strings.NewReplacer("${cache}", "${cache}", "{cache}", cache).Replace(word))
	}
	return list
}

// makeHome makes the folder "home" in a cache, with links to the user's toolchains. The tool may have left links there too.
func makeHome(cache, usersHome string) error {
	root, err := os.OpenRoot(cache)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range toolchainFolders.Words() {
		target, link := filepath.Join(usersHome, name), path.Join("home", name)
		if filepath.IsAbs(target) && fspath.Exists(target) && root.MkdirAll(path.Dir(link), 0o700) == nil {
			_ = root.Symlink(target, link) // after the first run it is there
		}
	}
	return root.MkdirAll("home", 0o700)
}
