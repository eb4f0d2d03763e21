package lsp

import (
	"encoding/json"
	"strings"
)

// clientCapabilities is what we tell every server. Pyright offers pulls only by
// dynamic registration.
const clientCapabilities = `{
	"workspace": {
		"configuration": true,
		"workspaceFolders": true,
		"didChangeWatchedFiles": {"dynamicRegistration": true, "relativePatternSupport": true}
	},
	"textDocument": {
		"documentSymbol": {
			"hierarchicalDocumentSymbolSupport": true,
			"symbolKind": {"valueSet": [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26]}
		},
		"diagnostic": {"dynamicRegistration": true},
		"publishDiagnostics": {"versionSupport": true, "tagSupport": {"valueSet": [1]}}
	}
}`

type initializeParams struct {
	// ProcessID stays null: from inside the sandbox a server may take us for dead.
	ProcessID        *int              `json:"processId"`
	RootURI          string            `json:"rootUri"`
	WorkspaceFolders []workspaceFolder `json:"workspaceFolders"`
	Capabilities     json.RawMessage   `json:"capabilities"`
	Options          json.RawMessage   `json:"initializationOptions,omitempty"`
}

type initializeResult struct {
	Capabilities struct {
		DiagnosticProvider *json.RawMessage                               `json:"diagnosticProvider"`
		SemanticTokens     struct{ Legend struct{ TokenTypes []string } } `json:"semanticTokensProvider"`
	} `json:"capabilities"`
}

type settingsParams struct {
	Settings json.RawMessage `json:"settings"`
}

type workspaceFolder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

type configurationParams struct {
	Items []struct {
		Section string `json:"section"`
	} `json:"items"`
}

// A position counts lines and UTF-16 units from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// A textDocument has the fields of the protocol's identifier, versioned identifier and item.
type textDocument struct {
	URI        string  `json:"uri"`
	Version    int     `json:"version,omitempty"`
	LanguageID string  `json:"languageId,omitempty"`
	Text       *string `json:"text,omitempty"`
}

type documentParams struct {
	TextDocument   textDocument    `json:"textDocument"`
	ContentChanges []contentChange `json:"contentChanges,omitempty"`
}

type contentChange struct {
	Text string `json:"text"`
}

type watchedFilesParams struct {
	Changes []fileEvent `json:"changes"`
}

type fileEvent struct {
	URI  string     `json:"uri"`
	Type fileChange `json:"type"`
}

type fileChange int

const (
	fileCreated fileChange = iota + 1
	fileChanged
	fileDeleted
)

type diagnostic struct {
	Range textRange `json:"range"`
	// Severity is 0 where the server gives none, which counts as an error.
	Severity int    `json:"severity"`
	Code     code   `json:"code"`
	Message  string `json:"message"`
	// above is for lint.Diagnostic.Above.
	above int
}

const severityError, severityWarning = 1, 2

// A code is a diagnostic's number or name.
type code string

func (c *code) UnmarshalJSON(text []byte) error {
	if string(text) != "null" {
		*c = code(strings.Trim(string(text), `"`))
	}
	return nil
}

type diagnosticReport struct {
	Kind  string       `json:"kind"`
	Items []diagnostic `json:"items"`
	// Inactive comes only from our own servers.
	Inactive []textRange `json:"inactive"`
}

type publishParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

// The protocol's error codes that ask for a request to be sent again.
const (
	codeRequestCancelled = -32800
	codeContentModified  = -32801
	codeServerCancelled  = -32802
)

// quote gives a string as JSON.
func quote(s string) string {
	text, _ := json.Marshal(s)
	return string(text)
}
