package command

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"squiggle/internal/checkers/declared"
	"squiggle/internal/lang"
	"squiggle/lint"
)

var cargo = tool{project: cargoWorkspace, scope: projectScope, run: runCargo}

var isRust = lang.Rust.Has

// cargoWorkspace finds the folder of the workspace that a file's package belongs to, or else of the package.
func cargoWorkspace(tree lint.Tree, name string) (string, bool) {
	_, own, ok := declared.Markers{"Cargo.toml"}.Nearest(tree, name)
	if !ok {
		return "", false
	}
	_, top, ok := declared.Markers{"Cargo.toml:[workspace"}.Nearest(tree, own)
	if !ok {
		return path.Dir(own), true
	}
	var manifest struct{ Workspace struct{ Exclude []string } }
	text, _ := tree.Read(top)
	_ = toml.Unmarshal(text, &manifest) // cargo says what is wrong with it
	for _, excluded := range manifest.Workspace.Exclude {
		if strings.HasPrefix(own, path.Join(path.Dir(top), excluded)+"/") {
			return path.Dir(own), true
		}
	}
	return path.Dir(top), true
}

func runCargo(ctx context.Context, j *job) (report, error) {
	b, r, err := buildCargo(ctx, j)
	if err == nil {
		addFeatures(ctx, j, b, &r)
		b.findInactive(ctx, j, &r)
	}
	return r, err
}

func cargoTarget(j *job) string { return filepath.Join(j.cache(), "target") }

// buildCargo prefers clippy, which reports all that check does for little more time.
func buildCargo(ctx context.Context, j *job, flags ...string) (build, report, error) {
	target := cargoTarget(j)
	env := []string{
		"CARGO_TARGET_DIR=" + target, "CARGO_BUILD_BUILD_DIR=" + target,
		"RUSTC_WRAPPER=", // a compiler cache could not reach its server
		"RUSTUP_AUTO_INSTALL=0",
	}
	args := []string{"--workspace", "--all-targets", "--keep-going", "--offline", "--quiet", "--color=never", "--message-format=json"}
	args = append(args, flags...)
	// A denied lint would fail its crate, and so hide the errors of those that use it.
	clippy := slices.Concat([]string{"clippy"}, args, []string{"--", "--cap-lints=warn"})
	if !configuresClippy(j) {
		clippy = append(clippy, "--allow=clippy::style", "--allow=clippy::complexity")
	}
	var notes []string
	out, err := j.exec(ctx, clippy, env...)
	if err == nil && lacksClippy(out) {
		notes = []string{"clippy is not installed; `rustup component add clippy` adds it"}
		out, err = j.exec(ctx, append([]string{"check"}, args...), env...)
	}
	if err != nil {
		return nil, report{}, err
	}
	b := parseCargo(out.stdout)
	r := j.normalize(report{findings: b.findings(j.resolve), notes: notes})
	if out.status != 0 && !slices.ContainsFunc(b.errors(), func(m cargoMessage) bool { return len(m.Message.Spans) > 0 }) {
		return nil, report{}, cargoFailure(j, out)
	}
	b.cover(j, target, &r)
	return b, r, nil
}

func cargoFailure(j *job, out output) error {
	if bytes.Contains(out.stderr, []byte("offline")) {
		return fmt.Errorf("%w; `cargo fetch` downloads dependencies", j.failure(out))
	}
	return j.failure(out)
}

func configuresClippy(j *job) bool {
	manifest := path.Join(j.dir, "Cargo.toml")
	return declared.Markers{"clippy.toml", ".clippy.toml", "Cargo.toml:lints.clippy"}.Above(j.tree, manifest)
}

func lacksClippy(out output) bool {
	says := func(text string) bool { return bytes.Contains(out.stderr, []byte(text)) }
	return out.status != 0 && len(out.stdout) == 0 && says("clippy") && (says("is not installed") || says("no such command"))
}
