package lsp

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"github.com/tailscale/hujson"
)

// A tsconfig has the parts of a tsconfig.json that decide what is checked and how.
type tsconfig struct {
	CompilerOptions, Extends, Files, Include, Exclude, References json.RawMessage
}

// A packageManifest has the parts of a package.json that decide where imports lead.
type packageManifest struct {
	Name                                                        string
	Type, Main, Types, Typings, Exports, Imports, TypesVersions json.RawMessage
}

// decodeLoosely reads JSON that may have comments, trailing commas and a byte order mark.
func decodeLoosely(text []byte, into any) error {
	text, err := hujson.Standardize(append(bytes.Clone(bytes.TrimPrefix(text, byteOrderMark)), '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// typescriptSettings leaves out what cannot matter, such as a package's version
// and scripts. Any JSON file with compiler options may be extended; others are data.
func typescriptSettings(file string, text []byte) (string, error) {
	var into any = &tsconfig{}
	switch base := path.Base(file); {
	case base == "package.json":
		into = &packageManifest{}
	case !strings.HasPrefix(base, "tsconfig") && base != "jsconfig.json" && !bytes.Contains(text, []byte(`"compilerOptions"`)):
		return "", nil
	}
	if len(bytes.TrimSpace(text)) > 0 {
		if err := decodeLoosely(text, into); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(into)
	return string(text), err
}
