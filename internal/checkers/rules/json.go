package rules

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"squiggle/internal/host"
	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

var (
	// commentedJSON are the files whose readers accept comments, and commentedFolders hold only such files.
	commentedJSON = lang.List(`.jshintrc .swcrc .eslintrc.json .babelrc.json .devcontainer.json .oxlintrc.json .oxfmtrc.json
		.markdownlint.json .mocharc.json .luarc.json .cspell.json api-extractor.json babel.config.json biome.json
		coc-settings.json cspell.json deno.json devcontainer.json devcontainer-feature.json dprint.json
		global.json jsr.json language-configuration.json launch.json launchSettings.json nx.json project.json
		angular.json pyrightconfig.json renovate.json rush.json settings.json tasks.json keybindings.json
		tsdoc.json tslint.json turbo.json typedoc.json wrangler.json bun.lock .eslintrc`)
	commentedFolders = lang.List(".vscode .devcontainer .zed .cursor .theia .vs")
	commentedName    = lazy.Regexp(`(?i)[tj]sconfig|^appsettings|-(color|icon)-theme\.json$|\.(jsonc|code-workspace)$`)
	// strictJSON are the files whose readers are known to refuse comments.
	strictJSON = lang.List("package.json package-lock.json composer.json")
)

func takesComments(name string) bool {
	base, folders := path.Base(name), strings.Split(path.Dir(name), "/")
	strictHost := func(h *host.Host) bool {
		return h.Protected.Folders.Has(folders[len(folders)-1]) && !h.Wiring.TakesComments
	}
	if strictJSON.Has(base) || !commentedName().MatchString(base) && slices.ContainsFunc(host.All, strictHost) {
		return false
	}
	return commentedJSON.Has(base) || commentedName().MatchString(base) || slices.Contains(folders, "tsconfig") ||
		slices.ContainsFunc(folders, commentedFolders.Has)
}

func parseJSON(src *source) *syntaxError {
	if json.Valid([]byte(src.text)) {
		return nil
	}
	_, first := src.line(1)
	if len(first) > len("{}") && strings.HasPrefix(src.text[len(first):], "\n"+first[:1]) && json.Valid([]byte(first)) {
		return parseJSONLines(src)
	}
	text, comments, commas := plainJSON(src.text)
	// No list of names is complete, but a file with several comments has a reader that takes them.
	// TypeScript's settings can be extended under any name.
	seemsLenient := len(comments) > 1 || strings.Contains(src.text, `"compilerOptions"`)
	lenient := takesComments(src.path) || seemsLenient && !strictJSON.Has(path.Base(src.path))
	if rest := bytes.TrimSpace(text); lenient && (len(rest) == 0 || path.Base(src.path) == ".eslintrc" && rest[0] != '{') {
		return nil // .eslintrc may also be YAML
	}
	f := jsonError(text)
	switch {
	case f != nil || lenient:
		return excuse(src, f)
	case len(commas) > 0:
		return &syntaxError{offset: commas[0], message: "JSON allows no comma after the last item"}
	case len(comments) > 0:
		return &syntaxError{offset: comments[0], message: "JSON allows no comments"}
	}
	return nil
}

func parseJSONLines(src *source) *syntaxError {
	for start, line := range src.lines {
		if f := jsonError([]byte(line)); f != nil && strings.TrimSpace(line) != "" {
			f.offset += start
			if f := excuse(src, f); f != nil {
				return f
			}
		}
	}
	return nil
}

// excuse lets pass the numbers that Python writes and reads, and passes over a template. f may be nil.
func excuse(src *source, f *syntaxError) *syntaxError {
	switch {
	case f == nil || strings.HasPrefix(src.text[f.offset:], "NaN") || strings.HasPrefix(src.text[f.offset:], "Infinity"):
		return nil
	case atTemplateTag(src, f.offset):
		return template
	}
	return f
}

func jsonError(text []byte) *syntaxError {
	err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if !ok {
		return nil
	}
	return &syntaxError{offset: max(int(err.Offset)-1, 0), message: err.Error()}
}

// plainJSON blanks out comments and trailing commas, and says where they were. It also works on broken text.
func plainJSON(src string) (text []byte, comments, commas []int) {
	text = []byte(src)
	blank := func(t lang.Token) {
		copy(text[t.Offset:], strings.Repeat(" ", len(t.Text)))
	}
	var last, beforeLast lang.Token
	for t := range lang.JSONSyntax.Tokens(src) {
		if t.Kind == lang.Comment {
			if !t.Unclosed {
				comments = append(comments, t.Offset)
				blank(t)
			}
			continue
		}
		if (t.Text == "}" || t.Text == "]") && last.Text == "," && beforeLast.Text != "{" && beforeLast.Text != "[" {
			commas = append(commas, last.Offset)
			blank(last)
		}
		last, beforeLast = t, last
	}
	return text, comments, commas
}
