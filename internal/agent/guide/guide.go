// Package guide keeps a project's guides out of an agent's context until one matters.
//
// A guide is a Markdown file whose front matter has a description and triggers. A Library indexes
// the triggers, so that the cost of a match follows the size of the activity and not the number of guides.
package guide

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"squiggle/internal/lang"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
)

// Folder is where a workspace keeps its guides.
const Folder = ".squiggle/guides"

const skillName = "SKILL.md"

// Limits of one guide.
const (
	maxSize        = 1 << 20
	maxDescription = 300 // bytes that are shown
	maxTriggers    = 1000
	maxTrigger     = 500 // bytes
)

// A Guide is what the front matter of one file says. It is immutable.
type Guide struct {
	Path string
	// Description is one clipped line.
	Description string
	// Triggers are as they were written. A skill that has none is given its folder.
	Triggers []Trigger

	patterns []pattern
	excluded []string // globs
	unknown  []value  // keys
	// implied is the folder that a skill or an instruction file with no triggers fires for.
	implied string
	// An instruction file has a kind, and a folder that it is about.
	kind, folder string
}

// A Trigger is one entry of a guide's lists.
type Trigger struct {
	Kind Kind
	Text string
	Line int
}

// A Kind of trigger. A later one is more specific.
type Kind int

// The kinds.
const (
	Paths Kind = iota
	Keywords
	Commands
	Errors
	kinds
)

var kindNames = [kinds]string{"paths", "keywords", "commands", "errors"}

func (k Kind) String() string { return kindNames[k] }

// A Problem is a fault in a guide.
type Problem struct {
	Path       string
	Line       int
	Fact, Help string
}

func (p *Problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Fact) }

func problem(line int, help, format string, args ...any) *Problem {
	return &Problem{Line: max(line, 1), Fact: words.Line(fmt.Sprintf(format, args...), 200), Help: help}
}

// Is reports whether a file is at a place for guides.
func Is(name string) bool {
	if strings.HasPrefix(name, Folder+"/") {
		return slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name)))
	}
	return path.Base(name) == skillName && !lang.IsForeign(name) || isInstructions(name)
}

// isSkill also holds for instruction files, which are as little ours.
func isSkill(name string) bool { return !strings.HasPrefix(name, Folder+"/") }

func isInstructions(name string) bool {
	kind, _ := instructionKind(name)
	return kind != "" && isSkill(name)
}

// Parse reads the file at a path of the workspace. With neither result, the file is no guide
// and no fault: a README among the guides, or a skill that is left to the host.
func Parse(name string, raw []byte) (*Guide, *Problem) {
	if isInstructions(name) {
		return parseInstructions(name, raw), nil
	}
	g, fault := parse(name, raw)
	if fault != nil {
		fault.Path = name
	}
	return g, fault
}

func parse(name string, raw []byte) (*Guide, *Problem) {
	text, _, err := textfile.Decode(raw)
	if err != nil {
		return nil, problem(1, "save it as UTF-8", "it is not text")
	}
	fields, fault := frontMatter(string(text))
	if fault == noFrontMatter {
		if strings.EqualFold(path.Base(name), "README.md") {
			return nil, nil
		}
		return nil, new(*fault)
	} else if fault != nil {
		return nil, fault
	}
	g := &Guide{Path: name}
	for _, f := range fields {
		if fault := g.take(f); fault != nil {
			return nil, fault
		}
	}
	if g.Description == "" {
		return nil, problem(1, "add `description:` with one sentence that says what the reader must know", "it has no description")
	}
	if len(g.patterns) > 0 {
		return g, nil
	}
	if !isSkill(name) {
		return nil, problem(1, "add paths, commands, keywords or errors", "it has no trigger, so it would never fire")
	}
	g.implied, _ = skillScope(name)
	if g.implied == "." {
		return nil, nil
	}
	g.Triggers = append(g.Triggers, Trigger{Paths, g.implied + "/**", 1})
	g.patterns = []pattern{{Paths, Escape(g.implied) + "/**"}}
	return g, nil
}

// misnamed are the keys that users write for ours. Any other key is someone else's business.
var misnamed = map[string]Kind{
	"path": Paths, "globs": Paths, "glob": Paths, "files": Paths, "applyto": Paths,
	"keyword": Keywords, "command": Commands, "error": Errors,
}

func (g *Guide) take(f field) *Problem {
	if f.key == "description" {
		if g.Description != "" {
			return problem(f.line, "keep one", "it has two descriptions")
		}
		v := f.value()
		if strings.HasPrefix(v.raw, "[") && !strings.Contains(v.raw, "]") {
			return unclosedList(v.line)
		}
		text, fault := v.text(proseComment)
		g.Description = strings.Clone(words.Line(text, maxDescription))
		return fault
	}
	kind := Kind(slices.Index(kindNames[:], f.key))
	if meant, isMisnamed := misnamed[f.key]; isMisnamed && !isSkill(g.Path) {
		return problem(f.line, fmt.Sprintf("write `%s:`", meant), "%s is not a trigger", f.key)
	} else if kind < 0 {
		if !isSkill(g.Path) && f.key != "name" && f.key != "title" {
			g.unknown = append(g.unknown, value{strings.Clone(f.key), f.line})
		}
		return nil
	}
	items, fault := f.value().list(kind == Paths || kind == Keywords)
	if fault != nil {
		return fault
	}
	for _, it := range items {
		t := Trigger{kind, strings.Clone(it.raw), it.line}
		if len(t.Text) > maxTrigger {
			return problem(t.Line, "keep the part that tells it from others", "a trigger is longer than %d bytes", maxTrigger)
		}
		if fault := g.compile(t); fault != nil {
			return fault
		}
		g.Triggers = append(g.Triggers, t)
		if len(g.patterns)+len(g.excluded) > maxTriggers {
			return problem(t.Line, "use wider patterns, or split the guide", "it has more than %d triggers", maxTriggers)
		}
	}
	return nil
}

// skillScope gives the folder that a skill is about, and the host's folder that it is in, if any.
// Those are "api" and ".claude" for api/.claude/skills/deploy/SKILL.md.
func skillScope(name string) (folder, host string) {
	own := path.Dir(name)
	if path.Base(path.Dir(own)) != "skills" {
		return own, ""
	}
	above := path.Dir(path.Dir(own))
	switch base := path.Base(above); {
	case above == ".":
		return own, ""
	case strings.HasPrefix(base, "."):
		return path.Dir(above), base
	}
	return above, ""
}

// Pointer is the line that a model gets. shown spells the guide's path.
func (g *Guide) Pointer(shown string) message.Message {
	return message.Message{Code: message.Guide, Text: "guide " + words.Path(shown) + ": " + g.Description}
}
