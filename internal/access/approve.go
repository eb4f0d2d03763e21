package access

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
)

// Approves reports whether Claude Code, in this permission mode, would run its
// own Read, or Edit if write is set, on all these paths with no prompt. It errs
// towards false, which is also the answer for no paths. A folder counts as a
// read of the folder itself.
func (p *Policy) Approves(mode string, write bool, paths []string) bool {
	for _, path := range paths {
		if t, err := p.check(path, write); err != nil || !p.approves(mode, write, t) {
			return false
		}
	}
	return len(paths) > 0 && !p.broken
}

// Asks reports whether the host would ask before it read an absolute path. It follows no links.
func (p *Policy) Asks(file string) bool { return p.askRead.matchName(fold(file), false) != nil }

// MayAsk reports whether Asks can hold for anything under a folder.
func (p *Policy) MayAsk(dir string) bool { return len(p.askRead.touching(dir)) > 0 }

func (p *Policy) approves(mode string, write bool, t target) bool {
	ask := p.askRead
	if write {
		ask = p.askWrite
	}
	if ask.match(t) != nil || slices.ContainsFunc(t.names, func(name string) bool { return alwaysAsks(name, write) }) {
		return false
	}
	switch mode {
	case "bypassPermissions":
		return true
	case "acceptEdits", "auto":
		return p.inHostFolders(t)
	case "default", "dontAsk":
		return p.inHostFolders(t) && (!write || p.allowsWrite(t))
	case "plan":
		return p.inHostFolders(t) && !write
	}
	return false
}

// inHostFolders reports whether the host counts the target as in its working
// folders. The workspace alone is not enough: it is chosen by the path.
func (p *Policy) inHostFolders(t target) bool {
	return all(t.names, func(name string) bool {
		return slices.ContainsFunc(p.folders, func(g grant) bool {
			return (fspath.Within(name, g.given) || fspath.Within(name, g.real)) && p.honours(g.needsTrust)
		})
	})
}

func (p *Policy) allowsWrite(t target) bool {
	return all(t.names, func(name string) bool {
		return slices.ContainsFunc(p.allowWrite, func(r rule) bool {
			return r.covers(fold(name), t.isDir) && p.honours(r.needsTrust)
		})
	})
}

func all(names []string, test func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !test(name) })
}

// maxStateSize bounds the host's state file, which grows with its history.
const maxStateSize = 64 << 20

// honours reports whether the host goes by a grant. Its state file is large and
// changes often, so it is read only when an answer hangs on it.
func (p *Policy) honours(needsTrust bool) bool {
	if !needsTrust {
		return true
	}
	var state struct {
		Projects map[string]struct {
			Trusted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	dir := cmp.Or(p.scope.ConfigDir, p.scope.Home)
	text, err := fspath.ReadSmall(filepath.Join(dir, ".claude.json"), maxStateSize)
	return dir != "" && err == nil && json.Unmarshal(text, &state) == nil &&
		state.Projects[filepath.ToSlash(resolved(p.scope.Project))].Trusted
}

// hostProtected has the names that Claude Code asks about before any edit, whatever its mode and allow rules.
var hostProtected = matcherOf(strings.Fields(`
	.git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn **/.config/git
	.gitconfig .gitmodules .mcp.json .claude.json .devcontainer.json .ripgreprc pyrightconfig.json
	.bashrc .bash_* .zshrc .zshenv .zprofile .zlogin .zlogout .profile .envrc
	.npmrc .yarnrc .yarnrc.* .pnp.* .pnpmfile.* bunfig.toml .bunfig.toml
	.bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties
	.pre-commit-config.* .lefthook* lefthook.* lefthook-local.* !lefthook.go`))

// windowsTrick matches what Windows may take for another name: a short name, a
// device, or a name that ends in a dot or a space. The host asks about these on every system.
var windowsTrick = lazy.Regexp(`~\d|[.\s](/|$)|\.(con|prn|aux|nul|com\d|lpt\d)$|^//`)

func alwaysAsks(path string, write bool) bool {
	path = fold(path)
	// The host keeps its worktrees in a folder that is otherwise protected.
	plain := strings.ReplaceAll(path, "/.claude/worktrees/", "/")
	return windowsTrick().MatchString(path) || write && hostProtected.MatchPath(strings.TrimPrefix(plain, "/"), false)
}
