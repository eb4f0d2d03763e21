package lsp

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/lint"
)

func isComponent(file string) bool {
	return slices.ContainsFunc(frameworks, func(f framework) bool { return path.Ext(file) == "."+f.name })
}

var (
	scriptBlock = regexp.MustCompile(`(?s)<script\b((?:[^>"']|"[^"]*"|'[^']*')*)>(.*?)</script\s*>`)
	frontMatter = regexp.MustCompile(`(?s)\A\s*()---(.*?)\n---`)
	typedScript = regexp.MustCompile(`\blang=["']?(ts|typescript)`)
	// exposedMarkup matches the markup that is part of a component's type: slots, and events that Svelte passes on.
	exposedMarkup = regexp.MustCompile(`<slot\b[^>]*>|\son:[\w|]+[\s/>]`)
	scriptSource  = regexp.MustCompile(`\bsrc=["']([^"']+)`)
)

// exposingWords are those by which a statement is part of its component's type.
const exposingWords lang.List = `export defineProps defineEmits defineSlots defineExpose defineModel defineOptions
	$props $$Props $$Events $$Slots $$Generic createEventDispatcher Props`

// outlineComponent takes a component for a module whose default export depends on its props, events and slots.
// So an edit of anything else is checked without the components that use it.
func outlineComponent(file string, text []byte) *outline {
	blocks := scriptBlock
	if path.Ext(file) == ".astro" {
		blocks = frontMatter
	}
	var attributes, code string
	for _, m := range blocks.FindAllSubmatch(text, -1) {
		attributes, code = attributes+string(m[1]), code+string(m[2])+"\n;\n"
	}
	list, ok := lang.ScriptSyntax.Tree(code)
	if !ok || scriptSource.MatchString(attributes) {
		return opaque(text, everything, slices.Concat(importedKeys(file, anySpecifier, text), importedKeys(file, scriptSource, text)))
	}
	s := &script{outline: outline{exports: map[string]bool{"default": true}}, file: file}
	for _, statement := range statements(list) {
		first := len(s.decls)
		s.add(statement)
		if statement.Has(exposingWords) {
			for i := first; i < len(s.decls); i++ {
				s.decls[i].names = append(s.decls[i].names, "default")
			}
		}
	}
	markup := blocks.ReplaceAll(text, nil)
	exposed := attributes + strings.Join(exposedMarkup.FindAllString(string(markup), -1), "")
	if strings.Contains(exposed, "<slot") && strings.ContainsAny(exposed, ":{") || strings.Contains(string(text), "$$") {
		exposed += string(markup) // A slot's props can come from any element around it.
	}
	if blocks == scriptBlock && !typedScript.MatchString(attributes) {
		exposed += code // JavaScript has its types in comments.
	}
	s.decls = append(s.decls, newDecl(exposed, "default"))
	for _, key := range importedKeys(file, anySpecifier, markup) {
		s.imports = append(s.imports, binding{key: key, local: "import"})
	}
	return &s.outline
}

// routeImports binds what a SvelteKit route gets through generated types: what its page loads, and the layouts above it.
func routeImports(file string) (list []binding) {
	if !strings.HasPrefix(path.Base(file), "+") {
		return nil
	}
	modules := []string{path.Join("/", path.Dir(file), "+page")}
	for _, folder := range lint.Parents(file) {
		modules = append(modules, path.Join("/", folder, "+layout"))
	}
	for _, module := range modules {
		list = append(list, binding{module, "load", "load"}, binding{module, "actions", "actions"})
	}
	return list
}
