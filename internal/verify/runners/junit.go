package runners

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// JUnit stands for any runner that writes JUnit XML files.
var JUnit = &Runner{Name: "junit", SplitName: splitPath}

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	Line     string       `xml:"line,attr"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	Skipped  []junitFault `xml:"skipped"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// AddJUnit adds the results in a JUnit XML file. Each class is a unit. rewrite is applied to messages.
func (r *Report) AddJUnit(file io.Reader, rewrite func(string) string) error {
	decoder := xml.NewDecoder(file)
	// Names and markup are ASCII in practice, whatever encoding is declared.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for suite := ""; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "testsuite":
			if i := slices.IndexFunc(start.Attr, func(a xml.Attr) bool { return a.Name.Local == "name" }); i >= 0 {
				suite = start.Attr[i].Value
			}
		case "testcase":
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			r.addCase(c, cmp.Or(c.Class, suite), rewrite)
		}
	}
}

func (r *Report) addCase(c junitCase, class string, rewrite func(string) string) {
	r.finish(class)
	faults := append(c.Failures, c.Errors...)
	if len(c.Skipped) > 0 {
		return
	}
	r.Ran++
	if len(faults) == 0 {
		recorder{r, JUnit}.pass(c.Name)
		return
	}
	var n note
	text := rewrite(strings.TrimSpace(faults[0].Text[:min(len(faults[0].Text), maxLine)]))
	first, _, _ := strings.Cut(text, "\n")
	n.addText(cmp.Or(rewrite(faults[0].Message), first))
	for _, m := range anyPlace.FindAllStringSubmatch(text, -1) {
		n.at(m[1], m[2])
	}
	f := n.failure(ID{class, c.Name}, class)
	if c.File != "" {
		n.places = nil
		n.at(rewrite(c.File), c.Line)
		f.Places = append(f.Places, n.places...)
	}
	recorder{r, JUnit}.add(f)
}
