package lsp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"squiggle/internal/checkers/lsp/outline"
	"squiggle/lint"
)

var _ lint.Adviser = (*checker)(nil)

type codeActionParams struct {
	TextDocument textDocument `json:"textDocument"`
	Range        textRange    `json:"range"`
	Context      struct {
		Diagnostics []json.RawMessage `json:"diagnostics"`
		Only        []string          `json:"only"`
	} `json:"context"`
}

// Advise implements lint.Adviser, for a missing name. A server that offers neither completions nor quick fixes has no advice.
func (c *checker) Advise(ctx context.Context, tree lint.Tree, d lint.Diagnostic, missing string) (advice lint.Advice) {
	text, err := tree.Read(d.Path)
	if err != nil || missing == "" || !c.lang.navigates(d.Path) {
		return advice
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t, m, from := c.newTask(ctx, tree), newMapper(text), offsetAt(text, d.Line, d.Col)
	spec, err := t.locate(d.Path)
	offsets := outline.WordOffsets(text[from:], missing)
	if err != nil || len(offsets) == 0 {
		return advice
	}
	name := textRange{m.position(from + offsets[0]), m.position(from + offsets[0] + len(missing))}
	_ = t.use(ctx, spec, view{tree: tree, disk: c.scan()}, func(s *server) error { // with a failure there is no advice
		if err := s.open(ctx, d.Path); err != nil {
			return err
		}
		advice = lint.Advice{Names: s.completions(ctx, d.Path, name.Start), Fixes: s.quickFixes(ctx, d, m, name)}
		return nil
	})
	return advice
}

func (s *server) completions(ctx context.Context, file string, at position) (names []string) {
	type item struct{ Label string }
	var answer json.RawMessage
	var list struct{ Items []item }
	params := positionParams{TextDocument: textDocument{URI: s.uri(file)}, Position: at}
	if s.call(ctx, "textDocument/completion", params, &answer) == nil && json.Unmarshal(answer, &list) != nil {
		_ = json.Unmarshal(answer, &list.Items) // the other form of answer
	}
	for _, item := range list.Items {
		label, _, _ := strings.Cut(item.Label, "(")
		names = append(names, label)
	}
	return names
}

// quickFixes gives those that import something, by one insertion in the same file. Others would declare the name, or silence the error.
func (s *server) quickFixes(ctx context.Context, d lint.Diagnostic, m *mapper, name textRange) (fixes []lint.Fix) {
	params := codeActionParams{TextDocument: textDocument{URI: s.uri(d.Path)}, Range: name}
	params.Context.Diagnostics, params.Context.Only = []json.RawMessage{}, []string{"quickfix"}
	var actions []struct {
		Title string
		Edit  workspaceEdit
	}
	_ = s.call(ctx, "textDocument/codeAction", params, &actions) // a server that has none refuses
	for _, action := range actions {
		edits := action.Edit.Changes[s.uri(d.Path)]
		for _, change := range action.Edit.DocumentChanges {
			edits = append(edits, change.Edits...)
		}
		imports := slices.Contains(strings.Fields(strings.ToLower(action.Title)), "import")
		if imports && len(edits) == 1 && edits[0].Range.Start == edits[0].Range.End {
			edit := lint.Edit{New: edits[0].NewText}
			edit.Line, edit.Col = m.lineColAt(m.offset(edits[0].Range.Start))
			fixes = append(fixes, lint.Fix{Help: "add `" + oneLine(edit.New) + "`", Edit: edit})
		}
	}
	return fixes
}
