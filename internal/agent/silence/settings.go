package silence

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"squiggle/internal/words"
)

// A setting is one thing that a checker's file turns up or down.
type setting struct {
	tool string
	// name is as it is told, such as "strict" or "ignore E501".
	name string
	// scope is the part of the project that it is for, if the file says.
	scope string
}

// levels says how strict each setting is. One that is absent is 0, and so what is
// turned off is negative. A tool that the file has at all has a setting with no name.
type levels map[setting]int

// base is the name of a setting that brings in others, such as a preset.
const base = "\x00base "

func settingNotices(changes []Change) (notices []Notice) {
	type file struct {
		Change
		old, now levels
	}
	var files []file
	left, came := map[setting]bool{}, map[setting]bool{}
	for _, c := range changes {
		read := settingsReader(c.Path)
		if read == nil {
			continue
		}
		old, err := read(c.Before)
		now, err2 := read(c.After)
		if err != nil && c.Before != nil || err2 != nil && c.After != nil {
			continue
		}
		for s := range old {
			left[s] = left[s] || now[s] == 0
		}
		for s := range now {
			came[s] = came[s] || old[s] == 0
		}
		if c.Before != nil && c.After != nil {
			files = append(files, file{c, old, now})
		}
	}
	for _, f := range files {
		byTool := map[string][]string{}
		for _, s := range loosened(f.old, f.now) {
			if moved := f.old[s] == 0 && left[s] || f.now[s] == 0 && came[s]; !moved {
				byTool[s.tool] = append(byTool[s.tool], s.name)
			}
		}
		for _, tool := range slices.Sorted(maps.Keys(byTool)) {
			names := slices.Compact(slices.Sorted(slices.Values(byTool[tool])))
			what := "the settings of " + tool + " were loosened: " + words.Line(words.Some(names, 3), 200)
			notices = append(notices, Notice{f.Path, changedLine(f.Change, names[0]), what, false})
		}
	}
	return notices
}

// loosened gives the settings that went down, some twice. Where a tool was also made stricter, or given
// another base, what is merely added or dropped is part of taking that up, and does not count.
func loosened(old, now levels) (down []setting) {
	reworked := map[string]bool{}
	for s, level := range now {
		if old[s] == 0 && (level > 0 || strings.HasPrefix(s.name, base)) && s.name != "" {
			reworked[s.tool] = true
		}
	}
	for _, s := range slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now)) {
		switch {
		case now[s] >= old[s] || s.name == "" || strings.HasPrefix(s.name, base):
		case now[setting{tool: s.tool}] == 0: // the project no longer uses the tool
		case reworked[s.tool] && (old[s] == 0 || now[s] == 0):
		default:
			down = append(down, s)
		}
	}
	return down
}

// changedLine gives the first new line that has a setting's last word, or else the first line that differs.
func changedLine(c Change, name string) int {
	word := []byte(name[strings.LastIndex(name, " ")+1:])
	old, first := bytes.Split(c.Before, []byte("\n")), 0
	for i, line := range bytes.Split(c.After, []byte("\n")) {
		if first == 0 && (i >= len(old) || !bytes.Equal(old[i], line)) {
			first = i + 1
		}
		same := func(o []byte) bool { return bytes.Equal(bytes.TrimRight(o, ",\r"), bytes.TrimRight(line, ",\r")) }
		if first > 0 && bytes.Contains(line, word) && !slices.ContainsFunc(old, same) {
			return i + 1
		}
	}
	return max(first, 1)
}
