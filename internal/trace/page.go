package trace

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// WritePage writes the trace as one HTML page that needs nothing else. The trace is in it only as
// JSON, which the script puts into text nodes, and the page's policy allows no other script and no request.
func (t *Trace) WritePage(out io.Writer) error {
	// A browser hashes the text after it has made all line ends alike.
	style, script := strings.ReplaceAll(pageCSS, "\r\n", "\n"), strings.ReplaceAll(pageJS, "\r\n", "\n")
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'; " +
		"style-src " + hash(style) + "; script-src " + hash(script)
	filler := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", encoded(timelineOf(t).page()))
	_, err := filler.WriteString(out, pageHTML)
	return err
}

// These types are declared again at the top of page.js. Times are in Unix milliseconds.
type (
	pageData struct {
		Title     string         `json:"title"`
		About     []string       `json:"about"`
		Figures   []pageFigure   `json:"figures"`
		Agents    []string       `json:"agents"`
		Rows      []pageRow      `json:"rows"`
		Squiggles []pageSquiggle `json:"squiggles"`
		Unchecked []Gap          `json:"unchecked"`
	}
	pageFigure struct {
		Value string `json:"value"`
		Name  string `json:"name"`
		Tone  string `json:"tone"`
	}
	pageRow struct {
		Time  int64      `json:"time"`
		Agent int        `json:"agent"`
		Step  int        `json:"step"`
		Sort  string     `json:"sort"` // prompt, edit, command, tool or other
		Label string     `json:"label"`
		Title string     `json:"title"`
		Open  int        `json:"open"` // errors, after it
		Tags  []pageTag  `json:"tags,omitempty"`
		Parts []pagePart `json:"parts,omitempty"`
	}
	pageTag struct {
		Text string `json:"text"`
		Tone string `json:"tone"`
	}
	pagePart struct {
		Form  string `json:"form"` // text, told or diff
		Label string `json:"label"`
		Text  string `json:"text"`
	}
	pageSquiggle struct {
		Place   string `json:"place"`
		Message string `json:"message"`
		Agent   int    `json:"agent"`
		Opened  int    `json:"opened"` // the index of a row
		Fixed   int    `json:"fixed"`  // or -1
		Steps   int    `json:"steps"`
		Told    bool   `json:"told"`
	}
)

// The tones of tags and figures.
const (
	bad  = "bad"
	warn = "warn"
	good = "good"
)

func (s *timeline) page() pageData {
	sum := s.Summary()
	data := pageData{
		Title:   cmp.Or(oneLine(sum.Prompt, 140), "Session "+shortID(s.Session)),
		Figures: figuresOf(sum), Agents: []string{"main"}, Rows: []pageRow{}, Squiggles: []pageSquiggle{}, Unchecked: []Gap{},
	}
	for _, gap := range s.NotChecked() {
		data.Unchecked = append(data.Unchecked, Gap{oneLine(gap.Path, 400), oneLine(gap.Reason, 400)})
	}
	for _, text := range slices.Concat([]string{s.Host}, s.Roots, []string{"session " + s.Session, s.Gaps()}) {
		if text != "" {
			data.About = append(data.About, oneLine(text, 200))
		}
	}
	numbers := map[string]int{"": 0}
	agent := func(id string) int {
		if _, ok := numbers[id]; !ok {
			numbers[id], data.Agents = len(numbers), append(data.Agents, shortID(id))
		}
		return numbers[id]
	}
	groups, of := s.groups()
	for _, m := range groups {
		row := s.row(m)
		row.Agent = agent(m.agent)
		data.Rows = append(data.Rows, row)
	}
	for _, life := range s.lifetimes {
		shown := pageSquiggle{oneLine(life.Place(), 400), oneLine(life.Message, 1000), agent(life.Agent), of[life.Opened], -1, life.Steps,
			life.Told >= 0}
		if shown.Opened < 0 {
			continue
		}
		data.Rows[shown.Opened].Open++
		if life.Fixed >= 0 {
			shown.Fixed = max(shown.Opened, of[life.Fixed])
			data.Rows[shown.Fixed].Open--
		}
		data.Squiggles = append(data.Squiggles, shown)
	}
	for i := 1; i < len(data.Rows); i++ {
		data.Rows[i].Open += data.Rows[i-1].Open
	}
	return data
}

func figuresOf(s Summary) []pageFigure {
	count := func(n int, name, tone string) pageFigure {
		if n == 0 {
			tone = ""
		}
		return pageFigure{strconv.Itoa(n), name, tone}
	}
	return []pageFigure{
		count(s.Steps, "steps in "+formatDuration(s.Ended.Sub(s.Began)), ""), count(s.Files, "files changed", ""),
		count(s.Caught, "errors caught", ""), count(s.Fixed, "fixed", good), count(s.Open, "left open", bad),
		count(s.NotChecked, "not checked", warn),
		count(s.MissedEdits, "edits missed", warn), count(s.Denials, "calls denied", warn), count(s.Loops, "loops", warn),
		{formatDuration(s.Spent), "time added", ""}, count(s.Chars, "characters added", ""),
	}
}
