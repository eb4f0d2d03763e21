package hooks

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"squiggle/internal/wire"
)

// claudeGrep describes Claude Code's Grep, and the tools that other hosts modelled on it. mode is the host's default for output_mode.
func claudeGrep(call *wire.Call, arguments json.RawMessage, mode string) {
	in := decode[struct {
		Pattern, Path, Glob, Type string
		Mode                      string `json:"output_mode"`
		IgnoreCase                bool   `json:"-i"`
		Multiline                 bool
	}](arguments)
	if home, err := os.UserHomeDir(); err == nil && (in.Path == "~" || strings.HasPrefix(in.Path, "~/")) {
		in.Path = home + in.Path[1:]
	}
	reads(call, in.Path)
	call.Dir, call.Grep = in.Path, &wire.Grep{
		Pattern: in.Pattern, IgnoreCase: in.IgnoreCase, Multiline: in.Multiline, Type: in.Type, Ripgrep: true,
		NamesOnly: cmp.Or(in.Mode, mode) != "content", Without: `search again with glob: "` + strings.TrimSpace(in.Glob+" !{}") + `"`,
	}
	for word := range strings.FieldsSeq(in.Glob) {
		if strings.Contains(word, "{") {
			call.Grep.Globs = append(call.Grep.Globs, word)
		} else {
			call.Grep.Globs = append(call.Grep.Globs, strings.FieldsFunc(word, func(r rune) bool { return r == ',' })...)
		}
	}
}

// geminiGrep describes grep_search, which is ripgrep where that is installed, and else git grep. It counts what either would print.
func geminiGrep(call *wire.Call, arguments json.RawMessage) {
	in := decode[struct {
		Pattern       string
		Dir           string `json:"dir_path"`
		Include       string `json:"include_pattern"`
		NamesOnly     bool   `json:"names_only"`
		CaseSensitive bool   `json:"case_sensitive"`
		Literal       bool   `json:"fixed_strings"`
		NoIgnore      bool   `json:"no_ignore"`
	}](arguments)
	search(call, in.Dir, "include_pattern", in.Include,
		wire.Grep{Pattern: in.Pattern, Literal: in.Literal, IgnoreCase: !in.CaseSensitive, NamesOnly: in.NamesOnly, Ignored: in.NoIgnore})
	call.Grep.Without = "search again with an include_pattern or a dir_path that leaves out {}"
}

// search describes a search from dir, of the files that match a glob if there is one. globName is the host's for that argument.
func search(call *wire.Call, dir, globName, glob string, grep wire.Grep) {
	reads(call, dir)
	grep.Without = "search again, with " + globName + " set to a glob that leaves out {}"
	if glob != "" {
		grep.Globs = []string{glob}
	}
	call.Dir, call.Grep = dir, &grep
}

// geminiReadMany describes read_many_files as a search that every line matches.
func geminiReadMany(call *wire.Call, p *payload) {
	in := decode[struct {
		Include, Exclude   []string
		UseDefaultExcludes *bool
		Filtering          struct {
			GitIgnore *bool `json:"respect_git_ignore"`
		} `json:"file_filtering_options"`
	}](p.Input)
	isOff := func(option *bool) bool { return option != nil && !*option }
	anchored := func(glob string) string {
		return "/" + strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(glob, p.Cwd+string(filepath.Separator))), "./")
	}
	grep := &wire.Grep{AnyCase: true, Ignored: isOff(in.Filtering.GitIgnore), Without: `add "**/{}" to exclude`}
	for _, glob := range in.Include {
		grep.Globs = append(grep.Globs, anchored(glob))
		if !strings.ContainsAny(glob, "*?[{") {
			call.Paths = append(call.Paths, glob)
		}
	}
	for _, glob := range in.Exclude {
		grep.Globs = append(grep.Globs, "!"+anchored(glob))
	}
	if !isOff(in.UseDefaultExcludes) {
		grep.Globs = append(grep.Globs, "!.env", "!dist/", "!build/")
	}
	call.Reach = wire.NoFiles
	if len(in.Include) > len(call.Paths) { // files that are all named are judged one by one
		call.Grep = grep
	}
}
