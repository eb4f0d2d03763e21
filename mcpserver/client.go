package mcpserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/wire"
)

// A client is what the server knows of its host.
type client struct {
	server *server.MCPServer
	root   string
	// session stands for the host's in calls that no hook announced.
	session string

	asking sync.Mutex
	asked  atomic.Bool              // for the host's roots, since they last changed
	added  atomic.Pointer[[]string] // its answer
}

func newClient(s *server.MCPServer) *client {
	c := &client{server: s, root: fspath.Root(cmp.Or(wire.Project(), "."), wire.Project()), session: "mcp-" + rand.Text()}
	s.AddNotificationHandler("notifications/roots/list_changed", func(context.Context, mcp.JSONRPCNotification) {
		c.added.Store(nil)
		c.asked.Store(false)
	})
	return c
}

func (c *client) call(ctx context.Context, t tool, call mcp.CallToolRequest) (result *mcp.CallToolResult) {
	defer func() {
		if fault := recover(); fault != nil {
			result = mcp.NewToolResultError(fmt.Sprint("error: squiggle has a bug: ", fault))
		}
	}()
	text, err := c.ask(ctx, t, call)
	if err != nil {
		return mcp.NewToolResultError("error: " + err.Error())
	}
	return mcp.NewToolResultText(text)
}

func (c *client) ask(ctx context.Context, t tool, call mcp.CallToolRequest) (string, error) {
	request := c.newRequest(call, c.roots(ctx))
	args, err := t.params.check(t.name, call.Params.RawArguments)
	if err == nil {
		err = t.request(args, &request)
	}
	if err == nil && t.writes {
		err = ambiguous(request)
	}
	if err != nil {
		return "", err
	}
	request.Progress = c.progress(ctx, call)
	answer, err := wire.Ask(ctx, request)
	if err != nil && t.writes {
		return "", message.New("%w", err).WithHelp("the change was made whole or not at all; read the file to see which")
	} else if err != nil {
		return "", message.New("%w", err).WithHelp("try once more, or use another tool")
	}
	answer.Delivered()
	answer.MakeRunnable()
	if t.runs { // the others' texts are those of files
		answer.Text = wire.Runnable(answer.Text)
	}
	if answer.Error != nil {
		return "", errors.New(answer.Output())
	}
	return answer.Output(), nil
}

// progress passes news of long work to a host that asked for it. It is nil for any other.
func (c *client) progress(ctx context.Context, call mcp.CallToolRequest) func(text string) {
	if call.Params.Meta == nil || call.Params.Meta.ProgressToken == nil {
		return nil
	}
	steps := 0
	return func(text string) {
		steps++
		params := map[string]any{"progressToken": call.Params.Meta.ProgressToken, "progress": steps, "message": text}
		_ = c.server.SendNotificationToClient(ctx, "notifications/progress", params) // the result does not depend on it
	}
}

// ambiguous refuses a write that no hook announced, if it could be meant for another worktree.
func ambiguous(r wire.Request) error {
	relative := r.Rename != nil && !r.Rename.DryRun && !filepath.IsAbs(r.Rename.Path) ||
		r.Edit != nil && !r.Edit.DryRun &&
			slices.ContainsFunc(r.Edit.Edits, func(e wire.Replacement) bool { return !filepath.IsAbs(e.Path) })
	if r.Caller.Hooked || !relative {
		return nil
	}
	if other, ok := fspath.OtherWorktree(r.Root); ok {
		return message.New("a relative path could mean %s or the worktree %s, where an agent is working; nothing was changed",
			r.Root, other).
			WithHelp("send an absolute file_path")
	}
	return nil
}

// rootsWait bounds the wait for an answer, which some hosts never give. A later one serves the later calls.
const rootsWait = time.Second

// roots gives the folders that the host has opened. Only the older protocol revisions can ask.
func (c *client) roots(ctx context.Context) []string {
	c.asking.Lock()
	defer c.asking.Unlock()
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	if ok && !server.IsModernRequest(ctx) && session.GetClientCapabilities().Roots != nil && !c.asked.Swap(true) {
		wait, answered := context.WithTimeout(ctx, rootsWait)
		go func() {
			defer answered()
			c.askRoots(context.WithoutCancel(ctx))
		}()
		<-wait.Done()
	}
	return *cmp.Or(c.added.Load(), new([]string))
}

func (c *client) askRoots(ctx context.Context) {
	result, err := c.server.RequestRoots(ctx, mcp.ListRootsRequest{})
	if err != nil || result == nil {
		return
	}
	var dirs []string
	for _, root := range result.Roots {
		if dir := localPath(root.URI); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	c.added.Store(&dirs)
}
