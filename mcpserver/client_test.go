package mcpserver

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// rootsHost answers each question with a folder that it has not named before.
type rootsHost struct{ folders []string }

func (h *rootsHost) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	first := h.folders[0]
	h.folders = h.folders[1:]
	return &mcp.ListRootsResult{Roots: []mcp.Root{{URI: first}}}, nil
}

func TestRootsAreAskedForOnceUntilTheyChange(t *testing.T) {
	s := server.NewMCPServer("test", "0")
	c, before, after := newClient(s), filepath.Join(t.TempDir(), "before"), filepath.Join(t.TempDir(), "after")
	session := server.NewInProcessSessionWithHandlers("s", nil, nil, &rootsHost{[]string{before, after}})
	ctx := s.WithContext(t.Context(), session)
	s.HandleMessage(ctx, []byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":`+
		`{"protocolVersion":"2025-06-18","capabilities":{"roots":{}},"clientInfo":{"name":"host","version":"0"}}}`))
	got := slices.Concat(c.roots(ctx), c.roots(ctx))
	s.HandleMessage(ctx, []byte(`{"jsonrpc":"2.0","method":"notifications/roots/list_changed"}`))
	if got = append(got, c.roots(ctx)...); !slices.Equal(got, []string{before, before, after}) {
		t.Errorf("the roots were %q", got)
	}
}
