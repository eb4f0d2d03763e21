package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
)

// tsserverSpec runs TypeScript 6 or older behind typescript-language-server.
// That pushes with no version, so questions go past it to tsserver, which answers in order.
func tsserverSpec(program string, c compiler) *spec {
	// An older tsserver may trust only its own watchers.
	listens := c.major > 5 || c.major == 5 && c.minor >= 5
	return &spec{
		tool: "typescript-language-server", root: ".", argv: []string{program, "--stdio"},
		options: `{"disableAutomaticTypingAcquisition": true, "maxTsServerMemory": 4096, "tsserver": {"useSyntaxServer": "never", ` +
			`"useClientFileWatcher": true, "path": ` + quote(filepath.Join(c.dir, "lib", "tsserver.js")) + `}}`,
		pull: pullTsserver, classify: classifyTypeScript,
		refresh: func(ctx context.Context, s *server, moved bool) error {
			if listens && !moved {
				return nil
			}
			// Left alone, tsserver may not look again where an import leads. A reload
			// takes as long as a start for each project that has a document open.
			if err := s.closeBeyond(ctx, 1, func(*document) bool { return true }); err != nil {
				return err
			}
			return s.call(ctx, "workspace/executeCommand", tsserverCommand("reloadProjects", ""), nil)
		},
	}
}

type executeParams struct {
	Command   string            `json:"command"`
	Arguments []json.RawMessage `json:"arguments"`
}

func tsserverCommand(command, uri string) executeParams {
	arguments := `{"file": ` + quote(uri) + `, "needFileNameList": false}`
	config := fmt.Sprintf(`{"expectsResult": %t}`, uri != "")
	return executeParams{"typescript.tsserverRequest", []json.RawMessage{[]byte(quote(command)), []byte(arguments), []byte(config)}}
}

func askTsserver[T any](ctx context.Context, s *server, command, file string) (body T, err error) {
	var response struct {
		Success bool `json:"success"`
		Body    T    `json:"body"`
	}
	if err := s.call(ctx, "workspace/executeCommand", tsserverCommand(command, s.uri(file)), &response); err != nil {
		return body, err
	}
	if !response.Success {
		return body, s.fail(fmt.Errorf("tsserver did not answer %s", command))
	}
	return response.Body, nil
}

type tsserverProject struct {
	ConfigFileName          string `json:"configFileName"`
	LanguageServiceDisabled bool   `json:"languageServiceDisabled"`
}

// A tsserverDiagnostic counts lines and UTF-16 units from 1.
type tsserverDiagnostic struct {
	Start    struct{ Line, Offset int } `json:"start"`
	Text     string                     `json:"text"`
	Code     code                       `json:"code"`
	Category string                     `json:"category"`
}

func pullTsserver(ctx context.Context, s *server, file string) (a answer, err error) {
	if err := s.open(ctx, file); err != nil {
		return a, err
	}
	project, err := askTsserver[tsserverProject](ctx, s, "projectInfo", file)
	if err != nil {
		return a, err
	}
	if project.LanguageServiceDisabled {
		return a, errors.New("the project has too much JavaScript for tsserver")
	}
	if a.items, err = tsserverErrors(ctx, s, "syntacticDiagnosticsSync", file); err != nil {
		return a, err
	}
	if path.Ext(project.ConfigFileName) != ".json" {
		return looseAnswer(s, file, a.items), nil
	}
	// After each change, typescript-language-server has all open files checked again, although nobody reads the result.
	if err := s.keepProject(ctx, file, project.ConfigFileName); err != nil {
		return a, err
	}
	semantic, err := tsserverErrors(ctx, s, "semanticDiagnosticsSync", file)
	return answer{items: append(a.items, semantic...)}, err
}

func tsserverErrors(ctx context.Context, s *server, command, file string) (items []diagnostic, err error) {
	list, err := askTsserver[[]tsserverDiagnostic](ctx, s, command, file)
	for _, d := range list {
		if d.Category == "error" {
			start := position{d.Start.Line - 1, d.Start.Offset - 1}
			items = append(items, diagnostic{Range: textRange{start, start}, Code: d.Code, Message: d.Text})
		}
	}
	return items, err
}
