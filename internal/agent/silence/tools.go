package silence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

// settingsReader gives the reader of a checker's settings file, or nil for any other file.
func settingsReader(name string) func([]byte) (levels, error) {
	with := func(parse func([]byte) (node, error), read func(levels, node)) func([]byte) (levels, error) {
		return func(text []byte) (levels, error) {
			doc, err := parse(text)
			l := levels{}
			read(l, doc)
			return l, err
		}
	}
	switch name = path.Base(name); {
	case strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig")):
		return with(readJSON, levels.typescript)
	case strings.HasPrefix(name, ".eslintrc") || strings.HasPrefix(name, "eslint.config."):
		return ruleReader("ESLint")
	case name == "biome.json" || name == "biome.jsonc":
		return ruleReader("Biome")
	case name == ".oxlintrc.json":
		return ruleReader("Oxlint")
	case name == ".golangci.yml" || name == ".golangci.yaml" || name == ".golangci.json":
		return with(readYAML, levels.golangci)
	case name == ".golangci.toml":
		return with(readTOML, levels.golangci)
	case name == "ruff.toml" || name == ".ruff.toml":
		return with(readTOML, levels.ruff)
	case name == "mypy.ini" || name == ".mypy.ini" || name == "setup.cfg":
		return with(readINI, levels.mypyINI)
	case name == "pyrightconfig.json":
		return with(readJSON, levels.pyright)
	case name == "pyproject.toml":
		return with(readTOML, levels.pyproject)
	case name == "Cargo.toml":
		return with(readTOML, levels.cargo)
	case name == "pom.xml":
		return buildReader("Maven", ".xml")
	case name == "build.gradle" || name == "build.gradle.kts":
		return buildReader("Gradle", ".gradle")
	case path.Ext(name) == ".csproj" || name == "Directory.Build.props":
		return buildReader("MSBuild", ".xml")
	}
	return nil
}

const (
	off = -1
	on  = 1
)

// each sets a level for every entry of a list.
func (l levels) each(tool, label, scope string, list node, level int) {
	for _, entry := range list.list() {
		l[setting{tool, label + entry, scope}] = level
	}
}

// excluded counts the entries that name one source file. Folders are excluded for many good reasons.
func (l levels) excluded(tool string, list node) {
	for _, entry := range list.list() {
		if file := strings.TrimSuffix(entry, "$"); lang.Of(file).Kind == lang.Code && !strings.Contains(file, "*") {
			l[setting{tool: tool, name: "exclude " + entry}] = off
		}
	}
}

// flag sets the level of a check that is turned on by true. Saying false changes something only if it would be inherited.
func (l levels) flag(s setting, n node, inherited bool) {
	if n.is("true") {
		l[s] = on
	} else if n.is("false") && inherited {
		l[s] = off
	}
}

var typescriptCheck = lazy.Regexp(`^(?:(strict\w+|noImplicit(?:Any|This)|useUnknownInCatchVariables)|strict|checkJs` +
	`|exactOptionalPropertyTypes|no(?:Implicit|Unused|Unchecked|Fallthrough|PropertyAccess)\w+)$`)

func (l levels) typescript(doc node) {
	const tool = "TypeScript"
	l[setting{tool: tool}] = on
	l.each(tool, base, "", doc.at("extends"), on)
	l.excluded(tool, doc.at("exclude"))
	options := doc.at("compilerOptions")
	strict, extends := options.at("strict").is("true"), len(doc.at("extends").list()) > 0
	for name, n := range options.fields {
		if m := typescriptCheck().FindStringSubmatch(name); m != nil && (m[1] == "" || !strict || n.is("false")) {
			l.flag(setting{tool: tool, name: name}, n, extends || strict && m[1] != "")
		} else if name == "noCheck" && n.is("true") {
			l[setting{tool: tool, name: name}] = off
		}
	}
}

var (
	ruleLevel = lazy.Regexp(`(?m)["']?([@\w/-]+)["']?[ \t]*:\s*(?:\[\s*|-\s+|\{\s*"level":\s*)?["']?(off|warn|error|[012])\b`)
	preset    = lazy.Regexp(`\bconfigs(?:\.\w+|\[.*?\])|\bplugin:[@\w/-]+|eslint:\w+|[@\w/-]*eslint-(?:plugin|config)[\w/-]*`)
)

// ruleReader reads `rule: level` wherever it stands, since the file may be a program.
func ruleReader(tool string) func([]byte) (levels, error) {
	return func(text []byte) (levels, error) {
		l := levels{{tool: tool}: on}
		_, bare, _ := lang.ScriptSyntax.Strip(string(text))
		for _, name := range preset().FindAllString(bare, -1) {
			l[setting{tool: tool, name: base + name}] = on
		}
		for _, m := range ruleLevel().FindAllStringSubmatch(bare, -1) {
			if len(m[2]) == 1 && !strings.ContainsAny(m[1], "-/") { // an option, such as max: 0
				continue
			}
			s := setting{tool: tool, name: m[1]}
			switch m[2] {
			case "off", "0":
				s.scope = "off"
				l[s]--
			case "warn", "1":
				l[s] = max(l[s], on)
			default:
				l[s] = on + 1
			}
		}
		return l, nil
	}
}

func (l levels) golangci(doc node) {
	const tool = "golangci-lint"
	l[setting{tool: tool}] = on
	l.each(tool, base, "", doc.at("version"), on)
	linters := doc.at("linters")
	if linters.at("default").is("all") || linters.at("enable-all").is("true") {
		l[setting{tool: tool, name: "default all"}] = on
	} else if linters.at("default").is("none") {
		l[setting{tool: tool, name: "default none"}] = off
	}
	l.each(tool, "", "", linters.at("enable"), on)
	l.each(tool, "", "", linters.at("disable"), off)
	l.each(tool, "exclude ", "", doc.at("issues.exclude"), off)
	l.each(tool, "exclude ", "", linters.at("settings.errcheck.exclude-functions"), off)
	l.each(tool, "govet ", "", linters.at("settings.govet.disable"), off)
	l.excluded(tool, linters.at("exclusions.paths"))
	l.excluded(tool, doc.at("issues.exclude-files"))
	for _, check := range linters.at("settings.staticcheck.checks").list() {
		if strings.HasPrefix(check, "-") {
			l[setting{tool: tool, name: "staticcheck " + check}] = off
		}
	}
	for _, rule := range slices.Concat(linters.at("exclusions.rules").items, doc.at("issues.exclude-rules").items) {
		// Rules are counted, so that rewording one is no change.
		names := rule.at("linters").list()
		if len(names) == 0 {
			names = []string{"rules"}
		}
		for _, name := range names {
			l[setting{tool: tool, name: "exclude " + name}]--
		}
	}
}

func (l levels) pyproject(doc node) {
	if n := doc.at("tool.ruff"); n.fields != nil {
		l.ruff(n)
	}
	for _, name := range []string{"tool.pyright", "tool.basedpyright"} {
		if n := doc.at(name); n.fields != nil {
			l.pyright(n)
		}
	}
	if mypy := doc.at("tool.mypy"); mypy.fields != nil {
		l.mypy(mypy, "")
		for _, override := range mypy.at("overrides").items {
			for _, module := range override.at("module").list() {
				l.mypy(override, module)
			}
		}
	}
}

func (l levels) ruff(doc node) {
	const tool = "Ruff"
	l[setting{tool: tool}] = on
	l.each(tool, base, "", doc.at("extend"), on)
	for _, n := range []node{doc, doc.at("lint")} {
		for _, prefix := range []string{"", "extend-"} {
			l.each(tool, "select ", "", n.at(prefix+"select"), on)
			l.each(tool, "ignore ", "", n.at(prefix+"ignore"), off)
			l.excluded(tool, n.at(prefix+"exclude"))
			for _, codes := range n.at(prefix + "per-file-ignores").fields {
				for _, code := range codes.list() {
					l[setting{tool, "ignore " + code, "files"}]-- // counted, since files are renamed
				}
			}
		}
	}
}

func (l levels) mypyINI(doc node) {
	for name, section := range doc.fields {
		if name == "mypy" {
			l.mypy(section, "")
		} else if modules, ok := strings.CutPrefix(name, "mypy-"); ok {
			for _, module := range (node{value: modules}).list() {
				l.mypy(section, module)
			}
		}
	}
}

var mypyCheck = lazy.Regexp(`^(?:strict|disallow_|warn_(?:return_any|unreachable|no_return)|check_untyped_defs)`)

func (l levels) mypy(section node, module string) {
	const tool = "mypy"
	l[setting{tool: tool}] = on
	strict := section.at("strict").is("true")
	for name, n := range section.fields {
		s := setting{tool, name, module}
		switch {
		case mypyCheck().MatchString(name) && (name == "strict" || !strict || n.is("false")):
			l.flag(s, n, strict || module != "")
		// For one module, ignore_missing_imports is how a library without types is taken up.
		case (name == "ignore_errors" || name == "ignore_missing_imports" && module == "") && n.is("true"):
			l[s] = off
		}
	}
	l.each(tool, "disable_error_code ", module, section.at("disable_error_code"), off)
	l.excluded(tool, section.at("exclude"))
}

// severities orders the words that tools have for how much a finding matters.
var severities = map[string]int{
	"false": off, "none": off, "allow": off, "information": 1, "warning": 2, "warn": 2, "true": 3, "error": 3, "deny": 3, "forbid": 3,
}

func (l levels) pyright(doc node) {
	const tool = "Pyright"
	l[setting{tool: tool}] = on
	l.each(tool, base, "", doc.at("extends"), on)
	l.excluded(tool, doc.at("exclude"))
	l.excluded(tool, doc.at("ignore"))
	mode := cmp.Or(doc.at("typeCheckingMode").value, "standard")
	l[setting{tool: tool, name: "typeCheckingMode"}] = 1 + slices.Index(strings.Fields("off basic standard strict recommended all"), mode)
	for name, n := range doc.fields {
		if level, ok := severities[n.value]; ok && strings.HasPrefix(name, "report") {
			l[setting{tool: tool, name: name}] = level
		}
	}
}

func (l levels) cargo(doc node) {
	const tool = "Cargo's lints"
	l[setting{tool: tool}] = on
	if doc.at("lints.workspace").is("true") {
		l[setting{tool: tool, name: "lints.workspace"}] = on
	}
	for _, lints := range []node{doc.at("lints"), doc.at("workspace.lints")} {
		for _, group := range lints.fields {
			for name, n := range group.fields {
				if level, ok := severities[cmp.Or(n.value, n.at("level").value)]; ok {
					l[setting{tool: tool, name: strings.ReplaceAll(name, "-", "_")}] = level
				}
			}
		}
	}
}
