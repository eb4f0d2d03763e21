package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

func outline(nodes []Node) string {
	var parts []string
	for _, n := range nodes {
		parts = append(parts, fmt.Sprintf("%d:%s=%s(%s)", n.Line, n.Key, n.Text, outline(n.Items)))
	}
	return strings.Join(parts, " ")
}

func TestNodesHaveTheirLinesUpToAnError(t *testing.T) {
	nodes, err := Parse("# top\n[a.b]\nc = [ # why\n  'x',\n  {d = 1},\n] # end\ne = \n", 10)
	if got, want := outline(nodes), "10:=# top() 11:a.b=() 12:c=(13:=x() 14:=(14:d=1()))"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if err == nil || err.Line != 16 {
		t.Errorf("got the error %v", err)
	}
}
