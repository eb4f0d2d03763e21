package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"squiggle/internal/checkers/rules"
	"squiggle/internal/textfile"
)

// formatVersion is the newest form of the file that this build knows.
const formatVersion = 1

// A file is what one settings file says, before trust is considered.
type file struct {
	name            string
	rules           []rules.Rule
	checkers        []Checker
	servers         []Server
	verify          []Verify
	guard           Guard
	choices         []choice
	noTrace, noMend bool
	problems        []problem
}

// A problem is a sentence without its place and its full stop.
type problem struct {
	line int
	text string
}

var (
	topKeys = []string{"version", "disable"}
	// entryKinds are the tables that repeat, and sections those that do not.
	entryKinds = []string{"rule", "checker", "server", "verify", "guard.command"}
	sections   = []string{"guard", "limits", "trace", "edit", "tests"}
)

func parse(in input) *file {
	f := &file{name: in.name}
	text, _, err := textfile.Decode([]byte(in.raw))
	if err != nil {
		in.failure = "it is not text"
	}
	if in.failure != "" {
		f.report(1, "the file is left out, because it cannot be read: "+in.failure)
		return f
	}
	var tables []table
	tables, f.problems = readTables(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	for _, t := range tables {
		f.readTable(t)
	}
	return f
}

func (f *file) report(line int, text string) { f.problems = append(f.problems, problem{line, text}) }

func (f *file) reportf(line int, format string, args ...any) {
	f.report(line, fmt.Sprintf(format, args...))
}

func (f *file) sentence(line int, text string) string {
	const longest = 400
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest/2]) + "…" + string(runes[len(runes)-longest/2:])
	}
	return Visible(fmt.Sprintf("%s:%d: %s.", f.name, line, text))
}

// sentences gives the problems in order of line, and counts those that are too many to read.
func (f *file) sentences() (list []string) {
	const most = 10
	slices.SortStableFunc(f.problems, func(a, b problem) int { return a.line - b.line })
	for i, p := range f.problems {
		if i == most && len(f.problems) > most+1 {
			return append(list, f.sentence(p.line,
				fmt.Sprintf("%d more problems start here, and will be shown as the others are fixed", len(f.problems)-i)))
		}
		list = append(list, f.sentence(p.line, p.text))
	}
	return list
}

func (f *file) readTable(t table) {
	switch {
	case sectionKeys[t.name] != nil:
		for _, field := range t.fields {
			f.readKey(t.name, field)
		}
	case !slices.Contains(entryKinds, t.name):
		f.reportf(t.line, "unknown table %q is left out; %s", t.name, suggest(t.name, slices.Concat(entryKinds, sections)))
	case !t.repeat:
		f.reportf(t.line, "this %s is left out; write [[%s]], with double brackets", t.name, t.name)
	case t.name == "rule":
		f.readRule(t)
	case t.name == "checker":
		f.readChecker(t)
	case t.name == "server":
		f.readServer(t)
	case t.name == "verify":
		f.readVerify(t)
	default:
		f.readCommandRule(t)
	}
}

// list gives the strings of a key. of says what they should be.
func (f *file) list(field field, of string) []field {
	items, ok := stringsOf(field)
	if !ok {
		f.report(field.Line, field.Key+" is left out, because it must be a list of "+of)
	}
	return items
}

// stringsOf gives the items of a list of strings. One string stands for a list of itself.
func stringsOf(f field) ([]field, bool) {
	if f.Kind == unstable.String {
		return []field{f}, true
	}
	if f.Kind == unstable.Array && allOf(f.Items, unstable.String) {
		return f.Items, true
	}
	return nil, false
}

func allOf(items []field, kind unstable.Kind) bool {
	return !slices.ContainsFunc(items, func(item field) bool { return item.Kind != kind })
}

// Visible escapes the characters that a terminal would act on, hide or reorder.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
