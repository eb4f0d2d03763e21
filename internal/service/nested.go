package service

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/agent/request"
	"squiggle/internal/fspath"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
	"squiggle/lint"
)

// mostNested is how many repositories under a workspace are followed through every command. Each takes a daemon.
const mostNested = 8

// nestedRoots gives the repositories under the workspace that must also hear of some calls, since those may write there:
// the ones whose name is in a call and, if they are few, all others. A linked worktree is some other agent's unless it is named.
func nestedRoots(r *request.Request, now *workspace.Snapshot) (roots []string) {
	var text string
	for _, call := range r.Calls {
		if call.Reach == wire.AnyFiles {
			text += "\n" + call.Command + "\n" + call.Dir + "\n" + strings.Join(call.Paths, "\n")
		}
	}
	if text == "" {
		return nil
	}
	var others []string
	all := now.Repositories()
	for _, dir := range all {
		root := r.Abs(dir)
		if strings.Contains(text, path.Base(dir)) {
			roots = append(roots, root)
		} else if len(all) > mostNested || !fspath.SameRepository(root, r.Root) {
			others = append(others, root)
		}
	}
	if len(all) <= mostNested {
		return append(roots, others...)
	}
	if slices.ContainsFunc(others, func(root string) bool { return !fspath.SameRepository(root, r.Root) }) {
		reason := fmt.Sprintf("it has over %d repositories, so a command's changes are seen only in those that it names", mostNested)
		r.Agent.Skip(lint.Skip{Path: ".", Reason: reason})
	}
	return roots
}
