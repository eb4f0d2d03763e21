package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// fakeFlag makes the test binary a faulty server. The next argument is "pull" or "push".
const fakeFlag = "-fake-server"

// A fake finds an error on each line that says "bad". Other words in a file make it misbehave.
type fake struct {
	pushes bool
	texts  map[string]string
	busy   bool
}

func serveFake(mode string) {
	f := &fake{pushes: mode == "push", texts: map[string]string{}}
	stream := jsonrpc2.NewBufferedStream(pipes{os.Stdin, os.Stdout}, jsonrpc2.VSCodeObjectCodec{})
	<-jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(f.handle)).DisconnectNotify()
	os.Exit(0)
}

func (f *fake) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params documentParams
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, err
	}
	doc := params.TextDocument
	switch request.Method {
	case "textDocument/didChange":
		f.texts[doc.URI] = params.ContentChanges[0].Text
	case "textDocument/didOpen":
		if f.texts[doc.URI] = *doc.Text; f.pushes {
			return nil, f.push(ctx, conn, doc)
		}
	case "textDocument/diagnostic":
		if f.pushes {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound}
		}
		return f.pull(f.texts[doc.URI])
	}
	return struct{}{}, nil
}

func (f *fake) pull(text string) (any, error) {
	switch word, _, _ := strings.Cut(text, "\n"); word {
	case "crash":
		fmt.Fprintln(os.Stderr, "Error: out of cheese")
		os.Exit(3)
	case "hang":
		_, _ = os.Stdin.Read(make([]byte, 1))
	case "garble":
		fmt.Print("Content-Length: 5\r\n\r\n{oops")
	case "null":
		return nil, nil
	case "shapeless":
		return []int{1}, nil
	case "refuse":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: "no"}
	case "busy":
		if f.busy = !f.busy; f.busy {
			return nil, &jsonrpc2.Error{Code: codeContentModified}
		}
	}
	return diagnosticReport{"full", badLines(text)}, nil
}

// push sends what is late and stale before the truth.
func (f *fake) push(ctx context.Context, conn *jsonrpc2.Conn, doc textDocument) error {
	earlier := doc.Version - 1
	all := []publishParams{{doc.URI, &earlier, badLines("\n\n\nbad")}, {doc.URI, nil, nil}, {doc.URI + "x", &doc.Version, nil}, {doc.URI, &doc.Version, badLines(*doc.Text)}}
	if strings.HasPrefix(*doc.Text, "unversioned") {
		all = []publishParams{{doc.URI, nil, badLines("bad")}}
	}
	for _, push := range all {
		if err := conn.Notify(ctx, "textDocument/publishDiagnostics", push); err != nil {
			return err
		}
	}
	return nil
}

func badLines(text string) []diagnostic {
	list := []diagnostic{{Severity: 2, Message: "a warning"}}
	for i, line := range strings.Split(text, "\n") {
		if line == "bad" {
			list = append(list, diagnostic{Range: textRange{Start: position{Line: i}}, Message: "bad"})
		}
	}
	return list
}
