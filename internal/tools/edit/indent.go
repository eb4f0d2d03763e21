package edit

import (
	"slices"
	"strings"
)

// units are the levels of indentation in use, the likeliest first.
var units = []string{"\t", "    ", "  ", "        ", "   "}

// An indentPair is the indentation of one line as it was sent and as the file has it.
type indentPair struct{ sent, file string }

// A mapping turns sent indentation into the file's. With from and to, it swaps one unit for another and
// adds levels; without, it swaps the prefix cut for add. The zero value changes nothing.
type mapping struct {
	from, to string
	levels   int
	cut, add string
}

// shifts reports whether the text was sent at another depth than the file's.
func (m mapping) shifts() bool { return m.levels != 0 || m.cut != m.add }

func (m mapping) apply(indent string) (string, bool) {
	if m.from == "" {
		rest, ok := strings.CutPrefix(indent, m.cut)
		return m.add + rest, ok
	}
	levels, rest := measure(indent, m.from)
	// Spaces that align can be told from spaces that indent only where one side has tabs.
	if levels+m.levels < 0 || strings.Contains(rest, "\t") || rest != "" && m.from != "\t" && m.to != "\t" {
		return "", false
	}
	return strings.Repeat(m.to, levels+m.levels) + rest, true
}

// measure splits indent into whole units and what is left, which aligns.
func measure(indent, unit string) (levels int, rest string) {
	for strings.HasPrefix(indent, unit) {
		levels, indent = levels+1, indent[len(unit):]
	}
	return levels, indent
}

// findMapping returns the mapping that explains every pair and is sure of every wanted indentation.
// unit is the file's own.
func findMapping(pairs []indentPair, wanted []string, unit string) (mapping, bool) {
	if !slices.ContainsFunc(pairs, func(p indentPair) bool { return p.sent != p.file }) {
		return mapping{}, true
	}
	candidates := candidateMappings(pairs[0], unit)
	if len(pairs) == 1 {
		candidates = oneLevelMappings(pairs[0], wanted, unit)
	}
	for _, m := range candidates {
		if m.explains(pairs) && !slices.ContainsFunc(wanted, func(indent string) bool { return !m.sureOf(indent, pairs) }) {
			return m, true
		}
	}
	return mapping{}, false
}

func candidateMappings(p indentPair, unit string) []mapping {
	candidates := shift(p)
	for _, to := range slices.Concat([]string{unit}, units) {
		for _, from := range units {
			if from != to {
				candidates = append(candidates, scale(p, from, to))
			}
		}
	}
	return candidates
}

// oneLevelMappings is for an old_string that shows no step of indentation, so that the sent unit
// has to be read from the new text.
func oneLevelMappings(p indentPair, wanted []string, unit string) []mapping {
	stepless := !slices.ContainsFunc(wanted, func(indent string) bool { return indent != p.sent })
	from := sentUnit(p.sent, wanted)
	m := scale(p, from, unit)
	switch {
	case stepless:
		candidates := candidateMappings(p, unit)
		unshifted := slices.DeleteFunc(slices.Clone(candidates), func(m mapping) bool { return m.shifts() || m.to != unit })
		return slices.Concat(unshifted, candidates, []mapping{{cut: p.sent, add: p.file}})
	case from == unit:
		return shift(p)
	case from == "\t" || unit == "\t":
		return []mapping{m}
	case !m.shifts():
		return append([]mapping{m}, shift(p)...)
	}
	return shift(p)
}

// sentUnit returns the likeliest unit that divides every step away from base.
func sentUnit(base string, wanted []string) string {
	all := append([]string{base}, wanted...)
	if slices.ContainsFunc(all, func(indent string) bool { return strings.HasPrefix(indent, "\t") }) {
		return "\t"
	}
	for _, unit := range units[1:] {
		misfit := func(indent string) bool { return (len(indent)-len(base))%len(unit) != 0 }
		if !slices.ContainsFunc(wanted, misfit) {
			return unit
		}
	}
	return units[1]
}

// shift returns the mapping, if there is one, that only adds or only cuts a prefix.
func shift(p indentPair) []mapping {
	if add, ok := strings.CutSuffix(p.file, p.sent); ok {
		return []mapping{{add: add}}
	}
	if cut, ok := strings.CutSuffix(p.sent, p.file); ok {
		return []mapping{{cut: cut}}
	}
	return nil
}

func scale(p indentPair, from, to string) mapping {
	sent, _ := measure(p.sent, from)
	file, _ := measure(p.file, to)
	return mapping{from: from, to: to, levels: file - sent}
}

// explains also requires that lines sent at different depths are at different depths in the file.
func (m mapping) explains(pairs []indentPair) bool {
	seen := map[string]bool{}
	for _, p := range pairs {
		if got, ok := m.apply(p.sent); !ok || got != p.file || seen[got] {
			return false
		}
		seen[p.file] = true
	}
	return true
}

// sureOf reports whether the pairs leave one answer for an indentation of the new text.
func (m mapping) sureOf(indent string, pairs []indentPair) bool {
	if slices.ContainsFunc(pairs, func(p indentPair) bool { return p.sent == indent }) {
		return true
	}
	got, ok := m.apply(indent)
	switch {
	case !ok:
		return false
	case len(pairs) == 1 && m.shifts() && len(indent) < len(pairs[0].sent):
		return false // one level cannot tell a block sent too shallow from one sent with narrower levels
	case m.from != "":
		_, rest := measure(indent, m.from)
		return rest == ""
	}
	mixed := func(s string) bool { return strings.Contains(s, " \t") || strings.Contains(s, "\t ") }
	return !mixed(got) || mixed(indent)
}

// indentUnit returns one level of indentation as the file has it around m.
func (d *document) indentUnit(m span) string {
	const reach = 300 // lines
	first, last := d.lines(m)
	votes := map[string]int{}
	previous, local := "\n", "" // no indentation follows from the first value of previous
	for i := max(0, first-reach); i < min(d.lineCount(), last+reach); i++ {
		line := d.line(i)
		if trim(line) == "" {
			continue
		}
		indent := indentOf(line)
		if step, ok := strings.CutPrefix(indent, previous); ok {
			votes[step]++
		}
		previous = indent
		if local == "" && i >= first && i <= last {
			local = indent
		}
	}
	choices := units
	if strings.HasPrefix(local, "\t") {
		return "\t"
	} else if len(local) > 1 {
		choices = units[1:]
	}
	return slices.MaxFunc(choices, func(a, b string) int { return votes[a] - votes[b] })
}
