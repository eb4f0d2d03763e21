package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// fakeFlag makes the test binary a faulty server. The next argument is "pull", "push", or one of the kinds in unversioned.
const fakeFlag = "-fake-server"

// A fake finds an error on each line that says "bad". Other words in a file make it misbehave.
type fake struct {
	mode  string
	texts map[string]string
	busy  bool
	last  []diagnostic
}

func serveFake(mode string) {
	f := &fake{mode: mode, texts: map[string]string{}}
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
	case "initialize":
		if f.mode == "pull" {
			return json.RawMessage(`{"capabilities": {"diagnosticProvider": {}}}`), nil
		}
	case "textDocument/didChange":
		f.texts[doc.URI] = params.ContentChanges[0].Text
		return nil, f.push(ctx, conn, doc)
	case "textDocument/didOpen":
		f.texts[doc.URI] = *doc.Text
		return nil, f.push(ctx, conn, doc)
	case "textDocument/diagnostic":
		switch f.mode {
		case "pull":
			return f.pull(f.texts[doc.URI])
		case "late":
			return nil, nil
		case "clearing":
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError}
		}
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound}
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
	return diagnosticReport{Kind: "full", Items: badLines(text)}, nil
}

// push sends what is late and stale before the truth.
func (f *fake) push(ctx context.Context, conn *jsonrpc2.Conn, doc textDocument) error {
	earlier, text := doc.Version-1, f.texts[doc.URI]
	var all []publishParams
	switch found := badLines(text); f.mode {
	case "push":
		all = []publishParams{{doc.URI, &earlier, badLines("\n\n\nbad")}, {doc.URI, nil, nil}, {doc.URI + "x", &doc.Version, nil}, {doc.URI, &doc.Version, found}}
	case "late":
		all = []publishParams{{doc.URI, nil, f.last}, {doc.URI, nil, parse(text)}}
	case "clearing":
		all = []publishParams{{doc.URI, nil, nil}, {doc.URI, nil, parse(text)}}
	case "quiet":
		if len(parse(text))+len(f.last) > 2 {
			all = []publishParams{{doc.URI, nil, parse(text)}}
		}
	case "deaf":
		all = []publishParams{{doc.URI, nil, found}}
	}
	f.last = parse(text)
	for _, push := range all {
		if err := conn.Notify(ctx, "textDocument/publishDiagnostics", push); err != nil {
			return err
		}
	}
	return nil
}

// unversioned are the kinds of fake that push with no version: after the last result, after an empty one, and not for a clean file.
var unversioned = []string{"late", "clearing", "quiet"}

// parse also takes a bracket for an error.
func parse(text string) []diagnostic { return badLines(strings.ReplaceAll(text, probeText, "bad")) }

func badLines(text string) []diagnostic {
	list := []diagnostic{{Severity: 2, Message: "a warning"}}
	for i, line := range strings.Split(text, "\n") {
		if line == "bad" {
			list = append(list, diagnostic{Range: textRange{Start: position{Line: i}}, Message: "bad"})
		}
	}
	return list
}
