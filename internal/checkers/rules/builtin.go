package rules

import (
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/lazy"
)

var (
	conflictRule = Rule{
		ID:      "merge-conflict",
		Message: "unresolved merge conflict",
		Help:    "keep what is right of both sides, and remove the marker lines",
	}
	placeholderRule = Rule{
		ID:      "placeholder",
		Message: "this comment stands in for code, but it was written to the file as it is",
		Help:    "put back the code that it stands for, and remove the comment",
	}
)

// conflicts finds the start of each whole set of markers that is not quoted as a sample.
func conflicts(src *source) (offsets []int) {
	if !strings.Contains(src.text, "<<<<<<<") {
		return nil
	}
	start, divided := -1, false
	var fence fence
	markdown := lang.Markdown.Has(src.path)
	for offset, line := range src.lines {
		switch {
		case start < 0 && markdown && fence.holds(line):
		case isMarker(line, "<<<<<<<") && line != "<<<<<<< SEARCH": // an edit format that prompts describe
			start, divided = offset, false
		case line == "=======":
			divided = start >= 0
		case isMarker(line, ">>>>>>>"):
			if divided {
				offsets = append(offsets, start)
			}
			start, divided = -1, false
		}
	}
	if len(offsets) == 0 {
		return nil
	}
	tokens := src.tokens()
	return slices.DeleteFunc(offsets, func(offset int) bool {
		t := tokenAt(tokens, offset)
		return t.Kind == lang.String && !t.Unclosed
	})
}

// isMarker requires the label that git always writes.
func isMarker(line, marker string) bool {
	label, ok := strings.CutPrefix(line, marker+" ")
	return ok && strings.TrimSpace(label) != ""
}

// tokenAt finds the token that holds an offset.
func tokenAt(tokens []lang.Token, offset int) lang.Token {
	i, _ := slices.BinarySearchFunc(tokens, offset+1, func(t lang.Token, offset int) int { return t.Offset - offset })
	if i == 0 || offset >= tokens[i-1].End() {
		return lang.Token{}
	}
	return tokens[i-1]
}

// A fence is the line that opened the code block that a document is in, if it is in one.
type fence string

var fenceLine = lazy.Regexp("^\\s*(```+|~~~+)")

// holds follows a document by one line, and reports whether that is part of a code block.
func (f *fence) holds(line string) bool {
	m := fenceLine().FindStringSubmatch(line)
	switch {
	case m == nil:
	case *f == "":
		*f = fence(m[1])
	case strings.HasPrefix(m[1], string(*f)) && strings.TrimSpace(line) == m[1]:
		*f = ""
	}
	return *f != ""
}

const (
	ellipsis = `(?:\.{3,}|…)`
	codeNoun = `(?:file|code|contents?|implementations?|functions?|methods?|class(?:es)?|components?|module|script|imports|logic|` +
		`tests|cases|routes|handlers|fields|props|properties|styles|config|configuration|definitions|body|template|jsx|html|css)`
	restOf    = `(?:the )?(?:rest|remainder) of (?:the |your |this )?(?:\S+ ){0,2}?` + codeNoun
	earlier   = `(?:keep |all |the |your )*(?:existing|previous|original|remaining|unchanged) (?:\S+ ){0,2}?` + codeNoun
	siblings  = `(?:all |the )*(?:other|existing|previous|remaining) (?:\S+ )?(?:code|functions|methods|imports|tests|routes|handlers)`
	unchanged = `(?: (?:remains?|stays?|is|are|left|kept))? \(?(?:unchanged|unmodified|(?:exactly )?the same(?: as before)?|` +
		`same as before|as before|as[- ]is)\)?`
	elided = `(?: (?:goes |go )?here| omitted(?: for brevity)?)`
)

// placeholder matches the whole text of a comment, so that one which says any more is left alone.
// Words that an honest comment could also consist of need an ellipsis beside them.
var placeholder = lazy.Regexp(`^(?:` +
	`(?:` + ellipsis + ` ?)?[(\[]?(?:(?:` + restOf + `|` + siblings + `)` + unchanged + `|` +
	restOf + elided + `)[)\]]?(?:\.| ?` + ellipsis + `)?` +
	`|` + ellipsis + ` ?[(\[]?` + earlier + unchanged + `[)\]]?(?: ?` + ellipsis + `)?` +
	`|` + ellipsis + ` ?[(\[]?(?:` + restOf + `|` + earlier + `|(?:the )?(?:rest|everything else)` +
	unchanged + `)` + elided + `?[)\]]?(?: \([^)]*\))?(?: ?` + ellipsis + `)?` +
	`|(?:` + restOf + `|` + earlier + `)` + elided + `? ?` + ellipsis +
	`)$`)

// commentLine picks the text from a line that holds only a comment, in any common notation.
var commentLine = lazy.Regexp(`^\s*(?:(?://|#|--) ?(.*)|\{?/\*(.*)\*/\}?|<!--(.*)-->)\s*$`)

// placeholders finds the comments with which a model abbreviates a file that it rewrites.
func placeholders(src *source) (offsets []int) {
	if lang.Of(src.path).Syntax == nil {
		return nil
	}
	for offset, line := range src.lines {
		if text := strings.TrimLeft(line, " \t"); isPlaceholder(text) {
			offsets = append(offsets, offset+len(line)-len(strings.TrimPrefix(text, "{")))
		}
	}
	if len(offsets) == 0 {
		return nil
	}
	tokens := src.tokens()
	return slices.DeleteFunc(offsets, func(offset int) bool {
		t := tokenAt(tokens, offset)
		return t.Kind == lang.String || t.Kind == lang.Comment && t.Offset != offset || continuesComment(src, offset)
	})
}

func isPlaceholder(line string) bool {
	const longest = 160
	if line == "" || len(line) > longest || !strings.Contains("/#-{<", line[:1]) || !mayAbbreviate(strings.ToLower(line)) {
		return false
	}
	m := commentLine().FindStringSubmatch(line)
	return m != nil && placeholder().MatchString(strings.ToLower(oneLine(m[1]+m[2]+m[3])))
}

var abbreviations = []string{"...", "…", "rest of", "remainder of", "unchanged", "unmodified", "same", "as before", "as is", "as-is"}

// mayAbbreviate spares nearly all comments the regular expressions.
func mayAbbreviate(line string) bool {
	return slices.ContainsFunc(abbreviations, func(word string) bool { return strings.Contains(line, word) })
}

var lineComment = lazy.Regexp(`^(?://|# |--)`)

// continuesComment reports whether the line comment at an offset continues another,
// as the end of a sentence or a line of an example does.
func continuesComment(src *source, offset int) bool {
	n := src.at(offset).Line
	_, above := src.line(n - 1)
	above = strings.TrimSpace(above)
	return n > 1 && lineComment().MatchString(above) && !isPlaceholder(above)
}
