package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/message"
	"squiggle/internal/words"
)

const (
	// budget is the most bytes in an answer, apart from the lines that say how to go on.
	budget = 9500

	defaultLines = 100
	defaultFiles = 200

	// A flood is over floodFactor pages of results. It gets a breakdown and only a taste of them.
	floodFactor = 2
	floodTaste  = 20
	floodGroups = 12
)

// A page is the part of an answer that holds results.
type page struct {
	strings.Builder
	room, limit, shown int
}

// add appends one result, if it fits. The first always does, so that paging gets somewhere.
func (p *page) add(text string) bool {
	if p.shown == p.limit || p.shown > 0 && p.Len()+len(text) > p.room {
		return false
	}
	p.WriteString(text)
	p.shown++
	return true
}

// print words a result that has hits.
func (s searcher) print(r request, res result) (string, error) {
	total, unit, limit := len(res.hits), "file", defaultFiles
	byLine := r.pattern != nil && r.Output == outputLines
	if byLine {
		total, unit, limit = res.lines, "matching line", defaultLines
	}
	if r.Offset >= total {
		return "", message.New("offset %d is past the end: the search finds %s", r.Offset, words.Count(total, unit)).
			WithHelp("offset is the number of results to skip; leave it out to start over")
	}
	m := message.Message{Text: headline(r, res), Notes: s.announce(res.omissions)}
	if total > floodFactor*limit && r.Limit == 0 && r.Offset == 0 {
		m.Text, limit = m.Text+s.breakdown(res.hits), floodTaste
	}
	p := &page{room: budget - len(m.Error()), limit: cmp.Or(r.Limit, limit)}
	if byLine {
		m.Notes = append(m.Notes, s.printLines(p, r, res.hits)...)
	} else {
		s.printFiles(p, r, res.hits)
	}
	if next := r.Offset + p.shown; next < total {
		m = m.WithNote("shown are %ss %d-%d of %d", unit, r.Offset+1, next, total).
			WithHelp("offset: %d goes on; path, glob or a longer pattern narrows the search", next)
	}
	m.Text += p.String()
	return m.Error(), nil
}

func headline(r request, res result) string {
	switch {
	case r.pattern == nil:
		return words.Count(len(res.hits), "file")
	case r.Output == outputCount:
		// Scripts read this line, so its form does not vary.
		return fmt.Sprintf("%d matching lines in %d files", res.lines, len(res.hits))
	}
	return words.Count(res.lines, "matching line") + " in " + words.Count(len(res.hits), "file")
}

func (s searcher) printFiles(p *page, r request, hits []hit) {
	for _, h := range hits[r.Offset:] {
		row := "\n" + s.show(h.file.path)
		if r.Output == outputCount && r.pattern != nil {
			row += fmt.Sprintf(": %d", h.lines)
		}
		if !p.add(row) {
			return
		}
	}
}

// breakdown counts results by what lies directly under the deepest folder that holds them all.
func (s searcher) breakdown(hits []hit) string {
	top := parent(hits[0].file.path)
	for top != "" && !strings.HasPrefix(hits[len(hits)-1].file.path, top+"/") {
		top = parent(top)
	}
	counts := map[string]int{}
	for _, h := range hits {
		group := h.file.path
		for parent(group) != top {
			group = parent(group)
		}
		if group != h.file.path {
			group += "/"
		}
		counts[group] += max(h.lines, 1)
	}
	groups := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	if len(groups) == 1 || counts[groups[0]] == 1 {
		return ""
	}
	var out strings.Builder
	out.WriteString(", by place:")
	rest := 0
	for i, group := range groups {
		if i < floodGroups {
			fmt.Fprintf(&out, "\n  %d in %s", counts[group], s.place(group))
		} else {
			rest += counts[group]
		}
	}
	if rest > 0 {
		fmt.Fprintf(&out, "\n  %d in %s", rest, words.Count(len(groups)-floodGroups, "other place"))
	}
	return out.String()
}

// place shows a path, and keeps the slash at the end of a folder's.
func (s searcher) place(path string) string {
	if dir, ok := strings.CutSuffix(path, "/"); ok {
		return s.show(cmp.Or(dir, ".")) + "/"
	}
	return s.show(path)
}

// quote repeats the start of an argument in a message, with backslashes as they were sent.
func quote(argument string) string {
	return "`" + strings.ReplaceAll(words.Window([]byte(argument), 0, 100), "\n", `\n`) + "`"
}
