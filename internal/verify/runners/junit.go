package runners

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"squiggle/internal/lazy"
)

// JUnit stands for any runner that writes JUnit XML files.
var JUnit = &Runner{Name: "junit", SplitName: splitMethod}

var parameters = lazy.Regexp(`^(\w+)\(.*\)$`)

// splitMethod is splitPath for a name that may have the types of a method's parameters.
func splitMethod(test string) (string, []string) {
	name, cases := splitPath(test)
	return parameters().ReplaceAllString(name, "$1"), cases
}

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
			(&recorder{Report: r, runner: JUnit}).addCase(c, cmp.Or(c.Class, suite), rewrite)
		}
	}
}

func (r *recorder) addCase(c junitCase, class string, rewrite func(string) string) {
	r.finish(class)
	faults := append(c.Failures, c.Errors...)
	if len(c.Skipped) > 0 {
		return
	}
	r.Ran++
	if len(faults) == 0 {
		r.pass(c.Name)
		return
	}
	var n note
	text := rewrite(strings.TrimSpace(faults[0].Text[:min(len(faults[0].Text), maxLine)]))
	first, _, _ := strings.Cut(text, "\n")
	n.addText(cmp.Or(rewrite(faults[0].Message), first))
	for _, m := range anyPlace().FindAllStringSubmatch(text, -1) {
		n.at(m[1], m[2])
	}
	n.places = n.places[:min(len(n.places), maxPlaces-1)]
	n.at(rewrite(c.File), c.Line)
	r.add(n.failure(ID{class, c.Name}, class))
}
