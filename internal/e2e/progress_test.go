package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"squiggle/internal/testenv"
)

func TestTheServerRelaysProgress(t *testing.T) {
	// The check ends only when the test has heard of it.
	w := newWorld(t, with(shop, ".gitignore", "heard\n", ".squiggle.toml", `[[verify]]
name = "patient"
paths = ["**/*.go"]
command = ["sh", "-c", "until [ -e heard ]; do sleep 0.02; done"]
`))
	w.squiggle(0, "trust", "--yes")
	cmd := w.Command(w.Program, "serve")
	in, err := cmd.StdinPipe()
	w.must(err)
	out, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	defer func() { _, _ = in.Close(), cmd.Wait() }()
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_checks","arguments":{"tests":true,"paths":["store/store.go"]},"_meta":{"progressToken":"token"}}}`)
	for messages, progress := json.NewDecoder(out), ""; ; {
		var message struct {
			ID     int
			Method string
			Params struct{ ProgressToken, Message string }
		}
		if w.must(messages.Decode(&message)); message.ID == 2 {
			heard{t, progress}.says("token: running patient")
			return
		}
		if message.Method == "notifications/progress" {
			progress += message.Params.ProgressToken + ": " + message.Params.Message + "\n"
			testenv.Write(t, w.root, map[string]string{"heard": ""})
		}
	}
}
