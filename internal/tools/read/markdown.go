package read

import (
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

var (
	hashHeading = lazy.Regexp(`^ {0,3}(#{1,6})[ \t]+(.*?)(?:[ \t]+#+)?$`)
	underline   = lazy.Regexp(`^ {0,3}(=+|-+)$`)
	fenceStart  = lazy.Regexp("^[ \t]*(?:(`{3,})[^`]*$|(~{3,}))")
	// notParagraph matches lines under which dashes are a rule and not an underline.
	notParagraph = lazy.Regexp(`^($|    |\t| *([-*+] |\d+[.)] |[>|#<]|[-=]+$))`)
)

// outlineMarkdown finds headings. Each extends to the next one that is not below it.
func outlineMarkdown(text []byte) outline {
	o := outline{noun: "heading"}
	lines := prose(string(text))
	type section struct{ index, level int }
	var open []section
	for i := range lines {
		level, title := headingAt(lines, i)
		if title == "" {
			continue
		}
		for ; len(open) > 0 && open[len(open)-1].level >= level; open = open[:len(open)-1] {
			o.decls[open[len(open)-1].index].extent.last = i
		}
		open = append(open, section{len(o.decls), level})
		o.decls = append(o.decls, decl{
			name: title, summary: strings.Repeat("#", level) + " " + title,
			line: i + 1, extent: span{i + 1, len(lines)},
		})
	}
	return o
}

func headingAt(lines []string, i int) (level int, title string) {
	if m := hashHeading().FindStringSubmatch(lines[i]); m != nil {
		return len(m[1]), m[2]
	}
	if i+1 == len(lines) || !underline().MatchString(lines[i+1]) || notParagraph().MatchString(lines[i]) {
		return 0, ""
	}
	if strings.HasSuffix(lines[i+1], "=") {
		return 1, strings.TrimSpace(lines[i])
	}
	return 2, strings.TrimSpace(lines[i])
}

// prose returns the lines of text without trailing blanks, and with front matter and fenced code emptied.
func prose(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, " \t\r\n"))
	}
	if len(lines) > 0 && lines[0] == "---" {
		clear(lines[:slices.Index(lines[1:], "---")+2])
	}
	fence := ""
	for i, line := range lines {
		if fence != "" {
			if rest, ok := strings.CutPrefix(strings.TrimSpace(line), fence); ok && strings.Trim(rest, fence[:1]) == "" {
				fence = ""
			}
			lines[i] = ""
		} else if m := fenceStart().FindStringSubmatch(line); m != nil {
			fence, lines[i] = m[1]+m[2], ""
		}
	}
	return lines
}
