package lsp

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/buildtool"
	"squiggle/internal/checkers/lsp/outline"
	"squiggle/internal/lazy"

	"squiggle/lint"
)

var typescript = &language{
	input:       isScriptInput,
	ecosystem:   buildtool.Node,
	replaced:    replacesClient,
	regenerated: unseenRuns,
	generates:   hasClient,
	settings:    typescriptSettings,
	locate:      locateTypeScript,
	installed:   installedModules,
	included:    includedScripts,
	overlay:     overlayScripts,
	reaches:     reachedWithoutImport,
	narrowed:    withdrawnGlobals,
	conclude:    concludeScripts,
	outline:     outline.Script,
	keys:        scriptKeys,
	front:       scriptFront,
	spared:      untypedScripts,
	surveyed:    []string{"tsconfig.json", "jsconfig.json"},
	naming:      scriptNaming,
	copyable:    true,
}

func isScriptInput(file string) bool {
	isData := path.Ext(file) == ".json" && (isTSConfig(file) || generatorOf(file) == "")
	return isData || isSchema(file) || isDotenv(file) || strings.Contains(file, ".md") && contentEntry().MatchString(file) || buildtool.Node.Lists(file)
}

func locateTypeScript(site lint.Site, tree lint.Tree, folder string) (*spec, error) {
	r, err := pickTypeScript(site, tree, folder)
	if err != nil {
		return nil, err
	}
	if err := ungenerated(tree, folder); err != nil {
		return nil, err
	}
	if r.uninstalled = uninstalled(tree, folder); len(r.uninstalled) > 0 {
		r.missingDeps = lint.Missing{Text: "there is no node_modules, so imports of the packages in package.json, " +
			"and what needs their types, are not checked", Help: "install them"}
	}
	return r, nil
}

var (
	// otherDialect matches what is for some other tool: Flow, Qt's translations and templates.
	otherDialect = lazy.Regexp(`@flow|\A\s*<(?:\?xml|!DOCTYPE)|\{%[-+ ]|<%[-=_ ]`)
	sampleFolder = lazy.Regexp(`(?i)(?:^|[/_-])(?:testdata|fixtures?)_*/`)
)

// looseAnswer is the answer for a file that no configuration includes, so that no build
// need read it. JavaScript with type annotations, whose errors start with 8, is a dialect too.
func looseAnswer(s *server, file string, items []diagnostic) answer {
	text, _ := s.text(file)
	if otherDialect().MatchString(text) || sampleFolder().MatchString(file) ||
		slices.ContainsFunc(items, func(d diagnostic) bool { return len(d.Code) == 4 && d.Code[0] == '8' }) {
		return answer{loose: true}
	}
	if outline.IsComponent(file) {
		return answer{loose: true, skip: "no tsconfig.json or jsconfig.json includes it"}
	}
	a := answer{items: items, loose: true}
	if strings.HasPrefix(s.lang.id(file), "typescript") {
		a.partial = looseNote(s.tree, file)
	}
	return a
}

// looseNote is the same for all files under one entry of a project's folder, so that it is said once for them.
func looseNote(tree lint.Tree, file string) string {
	switch config, entry := configuredEntry(tree, file, "tsconfig.json"); entry {
	case "":
		return "TypeScript with no tsconfig.json above it is checked for syntax only; `tsc --init` writes one"
	case file:
		return fmt.Sprintf("%s leaves out %s, which is checked for syntax only", config, file)
	default:
		return fmt.Sprintf("%s leaves out files in %s/, which are checked for syntax only", config, entry)
	}
}

// The protocol does not tell the parser's errors from the checker's, and their numbers are mixed.
var (
	parserCodes = strings.Fields(`1002 1003 1005 1010 1011 1012 1068 1109 1110 1124 1125 1126 1127 1128 1129 1130 1131 1132
		1134 1135 1136 1137 1138 1139 1140 1141 1142 1144 1145 1146 1160 1161 1177 1178 1179 1180 1181 1185 1198 1199
		1351 1381 1382 1389 1390 1433 1434 1435 1436 1437 1438 1439 1440 1441 1442 1443 1472 2657 2809 17002 17008 17014 17015`)
	unusedCodes = strings.Fields("6133 6138 6192 6196 6198 6199 6205")
)

func classifyTypeScript(d *lint.Diagnostic) bool {
	if slices.Contains(parserCodes, d.Code) || d.Code == "syntax" {
		d.Kind = lint.Syntax
	}
	d.Unused = slices.Contains(unusedCodes, d.Code)
	if _, err := strconv.Atoi(d.Code); err == nil { // A framework's own errors have names.
		d.Code = "TS" + d.Code
	}
	return true
}
