package outline

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/lint"
)

// IsComponent reports whether a file is one of Vue, Svelte or Astro.
func IsComponent(file string) bool { return lang.List(".vue .svelte .astro").Has(path.Ext(file)) }

var (
	scriptBlock = lazy.Regexp(`(?s)<script\b((?:[^>"']|"[^"]*"|'[^']*')*)>(.*?)</script\s*>`)
	frontMatter = lazy.Regexp(`(?s)\A\s*()---(.*?)\n---`)
	typedScript = lazy.Regexp(`\blang=["']?(ts|typescript)`)
	// exposedMarkup matches the markup that is part of a component's type: slots, and events that Svelte passes on.
	exposedMarkup = lazy.Regexp(`<slot\b[^>]*>|\son:[\w|]+[\s/>]`)
	scriptSource  = lazy.Regexp(`\bsrc=["']([^"']+)`)
)

// exposingWords are those by which a statement is part of its component's type.
const exposingWords lang.List = `export defineProps defineEmits defineSlots defineExpose defineModel defineOptions
	$props $$Props $$Events $$Slots $$Generic createEventDispatcher Props`

// outlineComponent takes a component for a module whose default export depends on its props, events and slots.
// So an edit of anything else is checked without the components that use it.
func outlineComponent(file string, text []byte) *File {
	blocks, isAstro := scriptBlock(), path.Ext(file) == ".astro"
	if isAstro {
		blocks = frontMatter()
	}
	var attributes, code string
	for _, m := range blocks.FindAllSubmatch(text, -1) {
		attributes, code = attributes+string(m[1]), code+string(m[2])+"\n;\n"
	}
	list, ok := lang.ScriptSyntax.Tree(code)
	if !ok || scriptSource().MatchString(attributes) {
		return Opaque(text, Everything, slices.Concat(importedKeys(file, anySpecifier, text), importedKeys(file, scriptSource, text)))
	}
	s := &script{File: File{Exports: map[string]bool{"default": true}}, file: file}
	for _, statement := range statements(list) {
		first := len(s.Decls)
		s.add(statement)
		if statement.Has(exposingWords) {
			for i := first; i < len(s.Decls); i++ {
				s.Decls[i].Names = append(s.Decls[i].Names, "default")
			}
		}
	}
	markup := blocks.ReplaceAll(text, nil)
	exposed := attributes + strings.Join(exposedMarkup().FindAllString(string(markup), -1), "")
	if strings.Contains(exposed, "<slot") && strings.ContainsAny(exposed, ":{") || strings.Contains(string(text), "$$") {
		exposed += string(markup) // A slot's props can come from any element around it.
	}
	if !isAstro && !typedScript().MatchString(attributes) {
		exposed += code // JavaScript has its types in comments.
	}
	s.Decls = append(s.Decls, newDecl(exposed, "default"))
	for _, key := range importedKeys(file, anySpecifier, markup) {
		s.Imports = append(s.Imports, Binding{Key: key, Local: "import"})
	}
	return &s.File
}

// routeImports binds what a SvelteKit route gets through generated types: what its page loads, and the layouts above it.
func routeImports(file string) (list []Binding) {
	if !strings.HasPrefix(path.Base(file), "+") {
		return nil
	}
	modules := []string{path.Join("/", path.Dir(file), "+page")}
	for _, folder := range lint.Parents(file) {
		modules = append(modules, path.Join("/", folder, "+layout"))
	}
	for _, module := range modules {
		list = append(list, Binding{module, "load", "load"}, Binding{module, "actions", "actions"})
	}
	return list
}
