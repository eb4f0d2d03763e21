package advice

import (
	"slices"
	"strings"
	"sync"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
	"squiggle/internal/linemap"
	"squiggle/internal/words"
	"squiggle/lint"
)

// declares matches the line that names a declaration: after a keyword, as a variable at the top level, or as a method with no keyword.
var declares = lazy.Regexp(`^\s*` + modifiers + `*(?:function\*?|defp?|fn|fun|class|interface|type|struct|enum|trait|record) +([\w$]+)` +
	`|^` + modifiers + `*(?:const|let|var|static) +([\w$]+)|^([A-Za-z_]\w*) *(?::[^=]+)?=[^=]` +
	`|^\s*` + modifiers + `*(?:[\w<>\[\],.?:*& ]+[ *&])?([\w$]+)(?:<[^(]*>)?\((?:[^;]*\)[^;=]*\{.*|[\w\s,:<>\[\]]*)$`)

const modifiers = `(?:(?:export|default|declare|pub(?:\([a-z ]+\))?|public|private|protected|internal|static|abstract|final|sealed|` +
	`partial|async|unsafe|override|open|data|inline|suspend|readonly|extern|const) +)`

// call matches a call over several lines, which starts as a method with no keyword does.
var call = lazy.Regexp(`^(?:(?:return|await|new|throw|yield|raise) )*[\w$]+(?:<[^(]*>)?\(.*\)[;,]?$`)

const notNames lang.List = "if for while switch catch return with match foreach using lock super this function await assert print"

// Form gives the declaration that starts at a line, on one line and without the body of a function or class. It is "" if that is long.
func Form(lines []string, line int) string {
	const longest = 240
	form, _ := header(lines, line, longest)
	if len(form) > longest {
		return ""
	}
	return form
}

// header stops once it has more than most bytes.
func header(lines []string, line, most int) (text string, hasBody bool) {
	isClass := strings.Contains(" "+linemap.At(lines, line), " class ")
	for depth := 0; line <= len(lines) && len(text) <= most; line++ {
		whole := linemap.At(lines, line)
		for _, r := range whole[:min(len(whole), most+1)] {
			if r == '{' && depth == 0 && (isClass || strings.Contains(text, ")")) {
				return strings.Join(strings.Fields(text), " "), true
			}
			depth += strings.Count("([{", string(r)) - strings.Count(")]}", string(r))
			text += string(r)
		}
		if text += " "; depth <= 0 {
			break
		}
	}
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ":"), false
}

// A declaration is known by its form, so that one whose body alone has changed is the same.
type declaration struct{ name, form string }

func declarationsIn(lines []string) map[declaration]int {
	found := map[declaration]int{}
	for i, line := range lines {
		name := firstGroup(declares(), line[:min(len(line), 300)])
		if name == "" || notNames.Has(name) {
			continue
		}
		if form, hasBody := header(lines, i+1, 4000); hasBody || !call().MatchString(form) {
			found[declaration{name, form}] = i + 1
		}
	}
	return found
}

// causesOf lists the declarations that a change has altered or removed, and gives the lines of its files.
func causesOf(change lint.Change) (causes []lint.Cause, files map[string]*linemap.Map) {
	const mostFiles = 20
	files = map[string]*linemap.Map{}
	var gone, added []lint.Cause
	for _, path := range change.Paths {
		if lang.Of(path).Kind != lang.Code || len(files) == mostFiles {
			continue
		}
		old, _ := change.Before.Read(path) // an absent file has no declarations
		now, _ := change.After.Read(path)
		m := linemap.New(linemap.Split(old), linemap.Split(now))
		before, after := declarationsIn(m.Old), declarationsIn(m.New)
		for d := range before {
			if after[d] == 0 {
				gone = append(gone, lint.Cause{Name: d.name, Path: path})
			}
		}
		for d, line := range after {
			if before[d] == 0 {
				added = append(added, lint.Cause{Name: d.name, Path: path, Line: line, Col: append(words.Offsets(m.New[line-1], d.name), 0)[0] + 1})
			}
		}
		files[path] = m
	}
	slices.SortFunc(added, func(a, b lint.Cause) int { return a.Line - b.Line })
	for _, c := range gone {
		if i := slices.IndexFunc(added, func(a lint.Cause) bool { return a.Name == c.Name && a.Path == c.Path }); i >= 0 {
			c = added[i]
		}
		if !slices.Contains(causes, c) {
			causes = append(causes, c)
		}
	}
	return causes, files
}

// addCauses gives a type error the one changed declaration that its message names, or else that its line does.
// A line that the change wrote may be wrong on its own. The Go engine knows its causes.
func addCauses(change lint.Change, findings []lint.Finding) {
	known := sync.OnceValues(func() ([]lint.Cause, map[string]*linemap.Map) { return causesOf(change) })
	texts := map[string][]string{}
	for i, f := range findings {
		if f.Kind != lint.Type || f.Cause.Name != "" || lang.Go.Has(f.Path) {
			continue
		}
		causes, changed := known()
		namedIn := func(text string) []lint.Cause {
			return slices.DeleteFunc(slices.Clone(causes), func(c lint.Cause) bool {
				renamed := c.Path != f.Path && !lint.Has(change.After, c.Path) && !lint.Has(change.Before, f.Path)
				return len(words.Offsets(text, c.Name)) == 0 || c.Path == f.Path && c.Line == f.Line || renamed
			})
		}
		found, written := namedIn(f.Message), false
		if m := changed[f.Path]; m != nil {
			_, written = m.Written(f.Line)
		}
		if len(found) == 0 && len(causes) > 0 && !written {
			if texts[f.Path] == nil {
				text, _ := change.After.Read(f.Path)
				texts[f.Path] = linemap.Split(text)
			}
			line := linemap.At(texts[f.Path], f.Line)
			// A line may declare a name like one that is gone elsewhere.
			found = slices.DeleteFunc(namedIn(line), func(c lint.Cause) bool { return c.Line == 0 && c.Name == firstGroup(declares(), line) })
		}
		if len(found) == 1 {
			findings[i].Cause = found[0]
		}
	}
}
