package search

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

// Hints are bounded by work, so that the same miss gets the same answer. Time is the backstop.
const (
	hintBytes    = 8 << 20 // scanned for one hint
	hintFileSize = 4 << 20
	hintEntries  = 2000 // ignored files and folders looked at
)

var (
	hintTime = 500 * time.Millisecond // for all hints together
	hintScan = scanMode{maxFile: hintFileSize, maxTotal: hintBytes}
)

// explainMiss words a result without hits, and says what would have matched. files are those that
// r's path holds. A hint reports only what it found, so one that is cut short claims nothing.
func (s searcher) explainMiss(ctx context.Context, r request, files []*file, res result) string {
	ctx, cancel := context.WithTimeout(ctx, hintTime)
	defer cancel()
	m := s.missHeadline(r, files)
	m.Notes = append(m.Notes, s.announce(res.omissions)...)
	named := len(files) == 1 && files[0].path == r.Path && !s.hides(files[0])
	if named && len(res.binaryHits)+len(res.binaryUnread) == 0 && (len(res.binaries) > 0 || files[0].isKnownBinary()) {
		m = m.WithNote("that is a binary file, and its bytes do not have it either")
	}
	// A hint has no text of its own: only notes, and the help that goes with them.
	return m.Error() + s.hintVariant(ctx, r, files).Error() + s.hintElsewhere(ctx, r).Error() + s.hintIgnored(ctx, r, res.nested).Error()
}

func (s searcher) missHeadline(r request, files []*file) message.Message {
	where := ""
	if r.Path != "" {
		where = " in " + s.show(r.Path)
	}
	noFile := "no file" + where + " matches the glob " + quote(r.Glob)
	if r.pattern == nil {
		return message.Message{Text: noFile}
	}
	head := "no match for " + quote(r.Pattern) + where
	if r.Output == outputCount {
		head = headline(r, result{})
	}
	if r.Glob == "" {
		return message.Message{Text: head}
	}
	if !slices.ContainsFunc(files, func(f *file) bool { return r.globs.allow(f.path) && !s.hides(f) }) {
		return message.Message{Text: head, Notes: []string{noFile}}
	}
	return message.New("%s with the glob %s", head, quote(r.Glob))
}

// A variant is another query that the caller may have meant.
type variant struct {
	Query
	how, help string
}

// variants returns the likeliest first.
func variants(q Query) (all []variant) {
	try := func(applies bool, how, help string, change func(*Query)) {
		if applies {
			other := q
			change(&other)
			all = append(all, variant{other, how, help})
		}
	}
	text, glob := q.Pattern+q.Glob, strings.TrimPrefix(q.Glob, "./")
	hasCase := !q.IgnoreCase && strings.ToLower(text) != strings.ToUpper(text)
	// Brackets alone do not make a regex: `f()` would find every f.
	likeRegex := !q.Regex && strings.ContainsAny(q.Pattern, `\.*+?|[{^$`) && !strings.Contains(q.Pattern, "||")
	oneGlob := len(splitGlobs(glob)) == 1 && glob[0] != '!'
	plainBars, trimmed := strings.ReplaceAll(q.Pattern, `\|`, "|"), strings.TrimSpace(q.Pattern)
	plainEdges := strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(q.Pattern)
	firstLine, _, manyLines := strings.Cut(trimmed, "\n")

	try(hasCase, "in another case", "send ignore_case: true", func(q *Query) { q.IgnoreCase = true })
	try(likeRegex, "as a regex", "send regex: true", func(q *Query) { q.Regex = true })
	try(likeRegex && hasCase, "as a regex and in another case", "send regex: true and ignore_case: true",
		func(q *Query) { q.Regex, q.IgnoreCase = true, true })
	try(q.Regex && strings.ContainsAny(q.Pattern, `\.*+?|[{^$(`), "as literal text", "leave out regex",
		func(q *Query) { q.Regex = false })
	try(plainBars != q.Pattern && !strings.Contains(plainBars, "||"), `with | in place of \|`, "send that, with regex: true",
		func(q *Query) { q.Pattern, q.Regex = plainBars, true })
	try(plainEdges != q.Pattern, `with \b in place of \< and \>`, "send that, with regex: true",
		func(q *Query) { q.Pattern, q.Regex = plainEdges, true })
	try(trimmed != q.Pattern && trimmed != "", "without the white space at its ends", "leave that out",
		func(q *Query) { q.Pattern = trimmed })
	try(manyLines, "for its first line alone", "search for that line, with context",
		func(q *Query) { q.Pattern = strings.TrimSpace(firstLine) })
	try(oneGlob && strings.Contains(glob, "/"), "with the glob at any depth", "send glob: "+quote("**/"+glob),
		func(q *Query) { q.Glob = "**/" + glob })
	try(oneGlob && !strings.Contains(glob, "*"), "with the glob as part of a path", "send glob: "+quote("**/*"+glob+"*{,/**}"),
		func(q *Query) { q.Glob = "**/*" + glob + "*{,/**}" })
	return all
}

func (s searcher) hintVariant(ctx context.Context, r request, files []*file) message.Message {
	for _, meant := range variants(r.Query) {
		other, err := compile(meant.Query, s.root)
		if err != nil || ctx.Err() != nil {
			continue
		}
		if res := s.scan(ctx, other, s.choose(other, files), hintScan); len(res.hits) > 0 {
			return s.hint(meant.how, other, res, meant.help)
		}
	}
	return message.Message{}
}

func (s searcher) hintElsewhere(ctx context.Context, r request) message.Message {
	look := func(how string, other request, help string) message.Message {
		return s.hint(how, other, s.scan(ctx, other, s.choose(other, under(s.listed, other.Path)), hintScan), help)
	}
	if r.Glob != "" && r.pattern != nil {
		r.globs = globs{}
		if hint := look("outside the glob", r, "widen glob or leave it out"); hint.Help != "" {
			return hint
		}
	}
	if r.Path == "" {
		return message.Message{}
	}
	r.Path = ""
	return look("outside that path", r, "widen path or leave it out")
}

// hintIgnored also names the other repositories that it meets, unless they have been reported.
func (s searcher) hintIgnored(ctx context.Context, r request, reported []string) message.Message {
	if r.IncludeIgnored {
		return message.Message{}
	}
	w, tops := walker{root: s.root, hidden: s.hidden}, s.ignored(r.Path)
	for i, top := range tops {
		// Each gets a share, so that node_modules cannot use up the turn of a small folder beside it.
		w.left = (hintEntries - len(w.files)) / (len(tops) - i)
		w.walk(ctx, top)
	}
	files := s.choose(r, w.files)
	slices.SortStableFunc(files, func(a, b *file) int { return strings.Count(a.path, "/") - strings.Count(b.path, "/") })
	res := s.scan(ctx, r, files[:min(len(files), hintEntries)], hintScan)
	res.partial = res.partial || w.partial || len(files) > hintEntries || len(res.tooLarge) > 0 || ctx.Err() != nil
	m := s.hint("among ignored files", r, res, "send include_ignored: true")
	if len(res.hits) == 0 && res.partial {
		m = m.WithNote("ignored files got only a partial look").WithHelp("include_ignored: true searches them")
	}
	nested := slices.DeleteFunc(w.nested, func(dir string) bool { return slices.Contains(reported, dir) })
	m.Notes = append(s.announce(omissions{nested: nested}), m.Notes...)
	return m
}

// hint words the hits of another search, if there are any. It gives a place but none of the text.
func (s searcher) hint(how string, r request, res result, help string) message.Message {
	if len(res.hits) == 0 {
		return message.Message{}
	}
	first := res.hits[0].file
	amount, place := words.Count(len(res.hits), "file"), s.show(first.path)
	if r.pattern != nil {
		amount = words.Count(res.lines, "matching line")
		l := &loader{root: s.root, limit: hintFileSize}
		defer l.close()
		text, _ := l.text(first)
		for at := range r.pattern.Matcher().Lines(text) {
			place += fmt.Sprintf(":%d", 1+bytes.Count(text[:at], []byte("\n")))
			break
		}
	}
	if res.partial || len(res.tooLarge) > 0 {
		amount = "at least " + amount
	}
	return message.Message{Help: help}.WithNote("%s it finds %s, starting with %s", how, amount, place)
}
