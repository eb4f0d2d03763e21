package outline

import (
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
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
	inTag   = `(?:[^>"]|"[^"]*")*`
	slotTag = `<slot\b` + inTag
	// heir is the component that gets the attributes which Vue passes on.
	heir           = `<template>\s*<(?:[A-Z]|\w+-)[\w.-]*|<[\w.-]+` + inTag + `v-bind="\$attrs`
	forwardedEvent = `\son:[\w|]+[\s/>]`
)

// markupRules say what of the markup is part of a component's type: all that `exposes` matches, once `has` matches anything.
var markupRules = []struct{ has, exposes lazy.Pattern }{
	{lazy.Regexp(`<slot\b|<svelte:options`), lazy.Regexp(slotTag + `|<svelte:options[^>]*`)},
	// A slot's props can come from any element around it. In a language like Pug, slots are not recognized.
	{lazy.Regexp(slotTag + `(?:[:{]|v-bind)|<template[^>]*\slang=`), lazy.Regexp(`(?s).+`)},
	// An event that Svelte passes on has the type of the element or component that it comes from.
	{lazy.Regexp(forwardedEvent), lazy.Regexp(`<[\w.:-]+|\sthis=\{[^}]*|` + forwardedEvent)},
	{lazy.Regexp(heir), lazy.Regexp(heir)},
}

var (
	// svelteBuiltin matches names such as $$restProps, whose use lets a component take any props.
	svelteBuiltin = lazy.Regexp(`\$\$\w+`)
	// snippetHead matches the name and parameters of a snippet, which a script can export.
	snippetHead = lazy.Regexp(`(?s)\{#snippet\s+([\w$]+).*?\)\s*\}`)
	// referredTag matches an element that gives its type to a template ref.
	referredTag = lazy.Regexp(`<[\w.-]+` + inTag + `\sref="[^"]*`)
	lowerTag    = lazy.Regexp(`<[a-z][\w-]*`)
	tagPart     = lazy.Regexp(`[<-]\w`)
	docComment  = lazy.Regexp(`(?s)/\*\*.*?\*/`)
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
	markup := blocks.ReplaceAllString(string(text), "")
	s.addMarkup(markup, attributes+" "+strings.Join(svelteBuiltin().FindAllString(string(text), -1), " "))
	unparsed := markup
	if !isAstro && !typedScript().MatchString(attributes) { // JavaScript has its types in comments.
		s.Decls = append(s.Decls, newDecl(code, Everything))
		unparsed += strings.Join(docComment().FindAllString(code, -1), "")
	}
	for _, key := range importedKeys(file, anySpecifier, []byte(unparsed)) {
		s.Imports = append(s.Imports, Binding{Key: key, Local: "import"})
	}
	for i, d := range s.Decls { // In Svelte, $name is the value of the store `name`.
		s.Decls[i].Uses = wordsIn(strings.Join(d.Uses, " ") + " " + strings.ReplaceAll(strings.Join(d.Uses, " "), "$", ""))
	}
	return &s.File
}

// addMarkup declares what a component's markup adds to its type, beside a text that is exposed in any case, and to its script's.
func (s *script) addMarkup(markup, exposed string) {
	for _, rule := range markupRules {
		if rule.has().MatchString(markup) {
			exposed += " " + strings.Join(rule.exposes().FindAllString(markup, -1), " ")
		}
	}
	referred := strings.Join(referredTag().FindAllString(markup, -1), " ")
	s.Decls = append(s.Decls, markupDecl(exposed, "default"), markupDecl(referred, "useTemplateRef"))
	for _, m := range snippetHead().FindAllStringSubmatch(markup, -1) {
		s.Decls = append(s.Decls, newDecl(m[0], m[1]))
	}
}

// markupDecl declares a name by some markup, in which <item-list> may be ItemList.
func markupDecl(markup, name string) Decl {
	capital := func(start string) string { return strings.ToUpper(start[1:]) }
	tags := strings.Join(lowerTag().FindAllString(markup, -1), " ")
	return newDecl(markup+" "+tagPart().ReplaceAllStringFunc(tags, capital)+" "+name, name)
}
