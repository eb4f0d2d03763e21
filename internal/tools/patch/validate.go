package patch

import (
	"slices"
	"strings"
)

// A Kind is what is wrong with a hunk.
type Kind int

// With the first five, Codex refuses the patch. With the others it applies it, perhaps not as was meant.
const (
	NoFile     Kind = iota + 1 // which only the caller can see
	NoAnchor                   // the anchor is not a line of the file, from Problem.From on
	NoLines                    // the old lines are nowhere in the file
	TooEarly                   // the old lines are at Places, which is before Problem.From
	NotAtEnd                   // the old lines are at Places, and do not end the file
	Ambiguous                  // the hunk fits at each of Places, and goes to the first
	FallsToEnd                 // the hunk has no old lines, so it goes to the end of the file and not below its anchor at Places
)

// Refused reports whether Codex will refuse the patch.
func (k Kind) Refused() bool { return k < Ambiguous }

// A Problem is something wrong with a hunk. Hunks and lines count from 0.
type Problem struct {
	Kind   Kind
	Hunk   int
	From   int // where the search for the hunk starts
	Places []int
}

// maxPlaces is how many places of a hunk are tried.
const maxPlaces = 20

// A placement is a hunk at a line.
type placement struct {
	Hunk
	at   int
	from int // where the search for its anchor started
}

// Validate gives what will go wrong when Codex applies an update to a text.
// If the patch will be refused, that is the one problem.
func Validate(text string, u Update) []Problem {
	f := newFile(text)
	placed, refusal := f.place(u.Hunks, 0)
	problems := []Problem{refusal}
	if refusal.Kind == 0 {
		problems = f.warnings(u.Hunks, placed)
	}
	if f.work >= maxWork {
		return nil
	}
	return problems
}

// Apply gives the lines that Codex leaves, without their ends. It reports false if Codex refuses.
func Apply(text string, u Update) ([]string, bool) {
	f := newFile(text)
	placed, refusal := f.place(u.Hunks, 0)
	return f.result(placed), refusal.Kind == 0
}

// place puts each hunk at its first match after the one before it.
func (f *file) place(hunks []Hunk, from int) (placed []placement, refusal Problem) {
	for i, h := range hunks {
		p := placement{Hunk: h, at: len(f.lines), from: from}
		if h.Anchor != "" {
			anchors := f.seek([]string{h.Anchor}, from, 1)
			if anchors == nil {
				return nil, Problem{Kind: NoAnchor, Hunk: i, From: from, Places: f.seek([]string{h.Anchor}, 0, 1)}
			}
			from = anchors[0] + 1
		}
		if len(h.Old) > 0 {
			var starts []int
			starts, p.Hunk = f.find(h, from, 1)
			if starts == nil {
				return nil, f.miss(i, h, from)
			}
			p.at, from = starts[0], starts[0]+len(p.Old)
		}
		placed = append(placed, p)
	}
	return placed, Problem{}
}

func (f *file) miss(index int, h Hunk, from int) Problem {
	p := Problem{Kind: NoLines, Hunk: index, From: from}
	if h.AtEnd {
		h.AtEnd = false
		p.Places, _ = f.find(h, from, 1)
		if p.Places != nil {
			p.Kind = NotAtEnd
			return p
		}
	}
	p.Places, _ = f.find(h, 0, maxPlaces)
	if p.Places != nil {
		p.Kind, p.Places = TooEarly, p.Places[len(p.Places)-1:]
	}
	return p
}

// A splice puts lines in place of those from start to end.
type splice struct {
	start, end int
	lines      []string
}

// splices leaves the lines of context as the file has them.
func (p placement) splices() (list []splice) {
	var done pair
	upTo := func(next pair) {
		if next != done {
			list = append(list, splice{p.at + done.old, p.at + next.old, p.New[done.now:next.now]})
		}
		done = pair{next.old + 1, next.now + 1}
	}
	for _, line := range p.context {
		if line.old < len(p.Old) && line.now < len(p.New) {
			upTo(line)
		}
	}
	upTo(pair{len(p.Old), len(p.New)})
	return list
}

func (f *file) result(placed []placement) (lines []string) {
	var splices []splice
	for _, p := range placed {
		splices = append(splices, p.splices()...)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	done := 0
	for _, s := range splices {
		lines, done = append(append(lines, f.lines[min(done, s.start):s.start]...), s.lines...), max(done, s.end)
	}
	f.work += len(f.lines)
	return append(lines, f.lines[done:]...)
}

// warnings finds the hunks that apply, but may not go where they were meant to.
func (f *file) warnings(hunks []Hunk, placed []placement) (problems []Problem) {
	for i, p := range placed {
		if len(hunks[i].Old) > 0 {
			if places := f.rivals(hunks, placed, i); places != nil {
				problems = append(problems, Problem{Kind: Ambiguous, Hunk: i, From: p.from, Places: append([]int{p.at}, places...)})
			}
		} else if p.Anchor != "" {
			anchor := f.seek([]string{p.Anchor}, p.from, 1)
			if len(anchor) > 0 && !f.endsWith(anchor[0]) {
				problems = append(problems, Problem{Kind: FallsToEnd, Hunk: i, From: p.from, Places: anchor})
			}
		}
	}
	return problems
}

// endsWith reports whether a line, with the block that it opens, is the last thing in the file.
func (f *file) endsWith(line int) bool {
	return !slices.ContainsFunc(f.lines[line+1:], func(text string) bool {
		return strings.Trim(text, " \t})];") != "" && text[0] != ' ' && text[0] != '\t'
	})
}

// rivals gives the other places that a hunk could be meant for: those where it fits as well, that leave room
// for the hunks after it, and that give another file. An anchor means the first place below it, so it has rivals
// only if it repeats.
func (f *file) rivals(hunks []Hunk, placed []placement, i int) (places []int) {
	p := placed[i]
	var starts []int
	if p.Anchor == "" {
		starts, _ = f.find(hunks[i], p.from, maxPlaces)
	} else {
		starts = f.belowEachAnchor(p)
	}
	for _, at := range slices.Compact(starts) {
		if at == p.at || f.work >= maxWork {
			continue
		}
		rest, refusal := f.place(hunks[i+1:], at+len(p.Old))
		other := slices.Concat(placed[:i], []placement{{Hunk: p.Hunk, at: at}}, rest)
		if refusal.Kind == 0 && !slices.Equal(f.result(other), f.result(placed)) {
			places = append(places, at)
		}
	}
	return places
}

// belowEachAnchor gives the first match below each copy of the anchor, if it is as good as the one that Codex takes.
func (f *file) belowEachAnchor(p placement) (starts []int) {
	equals, _ := f.find(p.Hunk, p.at, 10*maxPlaces)
	for _, anchor := range f.seek([]string{p.Anchor}, p.from, maxPlaces) {
		if i, _ := slices.BinarySearch(equals, anchor+1); i < len(equals) {
			starts = append(starts, equals[i])
		}
	}
	return starts
}
