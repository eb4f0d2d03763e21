package verify

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/lint"
)

// cargoMetadata is what cargo says of a workspace's own crates.
type cargoMetadata struct {
	Root     string `json:"workspace_root"`
	Packages []struct {
		Name         string
		Manifest     string `json:"manifest_path"`
		Dependencies []struct{ Path string }
	}
}

// cargo runs the tests of the crates that hold a change, and of those that depend on them.
func (s selector) cargo(ctx context.Context, changed []string) (commands []Command) {
	touched := map[string]bool{} // folders with a Cargo.toml
	for _, name := range changed {
		if manifest, ok := lint.Nearest(s.tree, path.Dir(name), "Cargo.toml"); ok {
			dir := path.Dir(manifest.Path)
			first, _, _ := strings.Cut(under(dir, name)[2:], "/")
			if path.Ext(name) == ".rs" || slices.Contains([]string{"Cargo.toml", "Cargo.lock", "src", "tests"}, first) {
				touched[dir] = true
			}
		}
	}
	covered := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		if covered[dir] {
			continue
		}
		var meta cargoMetadata
		answer, err := s.ask(ctx, dir, "cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
		if err != nil || answer.Decode(&meta) != nil {
			commands = append(commands, commandIn(dir, "cargo test", "cargo", "test")) // which will say what is wrong
			continue
		}
		root, inside := s.relative(meta.Root)
		if !inside {
			root = dir
		}
		covered[root] = true
		crates, users := map[string]string{}, map[string][]string{}
		for _, p := range meta.Packages {
			if at, ok := s.relative(filepath.Dir(p.Manifest)); ok {
				crates[at], covered[at] = p.Name, true
				for _, d := range p.Dependencies {
					if used, ok := s.relative(d.Path); ok {
						users[used] = append(users[used], at)
					}
				}
			}
		}
		hit := maps.Clone(touched)
		closeOver(hit, users)
		all := slices.Contains(changed, path.Join(root, "Cargo.toml")) || slices.Contains(changed, path.Join(root, "Cargo.lock"))
		var picked []string
		for _, at := range slices.Sorted(maps.Keys(crates)) {
			if hit[at] {
				picked = append(picked, "--package="+crates[at])
			}
		}
		if all {
			picked = []string{"--workspace"}
		}
		if len(picked) > 0 {
			commands = append(commands, commandIn(root, "cargo test", append([]string{"cargo", "test"}, picked...)...))
		}
	}
	return commands
}
