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
	scriptBlock  = lazy.Regexp(`(?s)<script\b((?:[^>"']|"[^"]*"|'[^']*')*)>(.*?)</script\s*>`)
	frontMatter  = lazy.Regexp(`(?s)\A\s*()---(.*?)\n---`)
	typedScript  = lazy.Regexp(`\blang=["']?(ts|typescript)`)
	scriptSource = lazy.Regexp(`\bsrc=["']([^"']+)`)
)

const (
	slotTag        = `<slot\b(?:[^>"]|"[^"]*")*`
	forwardedEvent = `\son:[\w|]+[\s/>]`
)

// markupRules say what of the markup is part of a component's type: all that `exposes` matches, once `has` matches anything.
var markupRules = []struct{ has, exposes lazy.Pattern }{
	{lazy.Regexp(`<slot\b|<svelte:options`), lazy.Regexp(slotTag + `|<svelte:options[^>]*`)},
	// A slot's props can come from any element around it. In a language like Pug, slots are not recognized.
	{lazy.Regexp(slotTag + `(?:[:{]|v-bind)|<template[^>]*\slang=`), lazy.Regexp(`(?s).+`)},
	// An event that Svelte passes on has the type of the element or component that it comes from.
	{lazy.Regexp(forwardedEvent), lazy.Regexp(`<[\w.:-]+|\sthis=\{[^}]*|` + forwardedEvent)},
}

var (
	// svelteBuiltin matches names such as $$restProps, whose use lets a component take any props.
	svelteBuiltin = lazy.Regexp(`\$\$\w+`)
	// snippetHead matches the name and parameters of a snippet, which a script can export.
	snippetHead = lazy.Regexp(`(?s)\{#snippet\s+([\w$]+).*?\)\s*\}`)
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
	exposed := attributes + " " + strings.Join(svelteBuiltin().FindAllString(string(text), -1), " ")
	for _, rule := range markupRules {
		if rule.has().Match(markup) {
			exposed += " " + strings.Join(rule.exposes().FindAllString(string(markup), -1), " ")
		}
	}
	if !isAstro && !typedScript().MatchString(attributes) {
		exposed += code // JavaScript has its types in comments.
	}
	s.Decls = append(s.Decls, newDecl(exposed, "default"))
	for _, m := range snippetHead().FindAllStringSubmatch(string(markup), -1) {
		s.Decls = append(s.Decls, newDecl(m[0], m[1]))
	}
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
