package workspace

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"squiggle/internal/workspace/atomicwrite"
)

const (
	manifestName    = "baseline.json"
	manifestVersion = 1
)

// A manifest is a baseline on disk: all that a workspace knew at its last Sync, but for the texts.
type manifest struct {
	Version int           `json:"version"`
	Root    rawPath       `json:"root"`
	Reflog  reflog        `json:"reflog"`
	Folders []savedFolder `json:"folders"`
}

type savedFolder struct {
	Path    rawPath     `json:"path"`
	Project bool        `json:"project,omitempty"`
	Dormant bool        `json:"dormant,omitempty"`
	Reached bool        `json:"reached,omitempty"`
	Asked   int64       `json:"asked,omitempty"`
	Files   []savedFile `json:"files,omitempty"`
}

type savedFile struct {
	Path rawPath `json:"path"`
	stamp
	Mode    fs.FileMode `json:"mode"`
	Ignored bool        `json:"ignored,omitempty"`
	Young   bool        `json:"young,omitempty"` // the stamp had not settled
	Target  rawPath     `json:"target,omitempty"`
	Outside bool        `json:"outside,omitempty"`
	OID     string      `json:"oid,omitempty"`
	Sum     string      `json:"sum,omitempty"`
	Stored  bool        `json:"stored,omitempty"` // the text is in the store, under Sum
}

// A rawPath goes into JSON with Go's escapes, since a file name need not be UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	quoted := strconv.AppendQuote(nil, string(p))
	return quoted[1 : len(quoted)-1], nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	s, err := strconv.Unquote(`"` + string(text) + `"`)
	*p = rawPath(s)
	return err
}

// takeManifest reads and removes the manifest for root, so that a crash leaves
// none that is out of date. It returns nil if there is none to rely on.
func takeManifest(stateDir, root string) *manifest {
	if stateDir == "" {
		return nil
	}
	name := filepath.Join(stateDir, manifestName)
	data, err := os.ReadFile(name)
	var m manifest
	if err != nil || os.Remove(name) != nil || json.Unmarshal(data, &m) != nil {
		return nil
	}
	if m.Version != manifestVersion || string(m.Root) != root || !m.wellFormed() {
		return nil
	}
	return &m
}

// wellFormed checks what restoring relies on.
func (m *manifest) wellFormed() bool {
	project := map[string]bool{} // by folder; parents come first
	for _, folder := range m.Folders {
		dir := string(folder.Path)
		if !followable(dir) || folder.Project && !folder.Reached || folder.Reached && dir != "." && !project[path.Dir(dir)] {
			return false
		}
		project[dir] = folder.Project
		var last rawPath
		for _, f := range folder.Files {
			if f.Path <= last || path.Dir(string(f.Path)) != dir || f.Size < 0 || f.Target != "" && !followable(string(f.Target)) {
				return false
			}
			last = f.Path
		}
	}
	return len(m.Folders) > 0
}

func (m *manifest) write(stateDir string) error {
	return atomicwrite.ReplaceWith(filepath.Join(stateDir, manifestName), func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
}
