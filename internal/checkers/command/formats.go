package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"squiggle/internal/lazy"
	"squiggle/lint"
)

// maxLine is the length past which a line of output is cut before it is matched.
const maxLine = 8 << 10

// parseGNU reads path:line[:col]: [severity: ]message. A column may follow a dot, and a range is read as its start.
var parseGNU = linesLike(`^(?P<path>(?:[A-Za-z]:)?[^:]+):(?P<line>\d+)(?:[:.](?P<col>\d+))?(?:-[\d.]+)?:\s*` +
	`(?:(?P<severity>(?i:error|warning|note|info|hint|style)):)?(?P<message>.*)$`)

// linesLike makes a parser that takes each matching line, of either stream, for a finding.
// An expression that starts with the flag (?m) is tried on the whole output instead.
func linesLike(expression string) parser {
	re := lazy.Regexp(expression)
	return func(out output) (r report, _ error) {
		for _, match := range matches(re(), string(out.stdout)+"\n"+string(out.stderr)) {
			groups := map[string][]string{}
			for i, name := range re().SubexpNames() {
				if match[i] != "" {
					groups[name] = append(groups[name], match[i])
				}
			}
			group := func(name string) string { return cmp.Or(groups[name]...) }
			f := finding{isNote: belowWarning(group("severity")), isWarning: strings.EqualFold(group("severity"), "warning")}
			f.Path, f.Code = strings.TrimSpace(cmp.Or(group("path"), group("file"))), group("code")
			f.Line, f.Col = number(group("line")), number(cmp.Or(group("col"), group("column")))
			f.Message = strings.Join(groups["message"], ": ")
			r.findings = append(r.findings, f)
		}
		return r, nil
	}
}

func matches(re *regexp.Regexp, text string) (list [][]string) {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, ansiEscape().ReplaceAllString(strings.TrimRight(line[:min(len(line), maxLine)], "\r\n"), ""))
	}
	if strings.HasPrefix(re.String(), "(?m)") {
		return re.FindAllStringSubmatch(strings.Join(lines, "\n")+"\n", -1)
	}
	for _, line := range lines {
		if match := re.FindStringSubmatch(line); match != nil {
			list = append(list, match)
		}
	}
	return list
}

// number reads digits, and gives zero for anything else.
func number(text string) int {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// decode reads the first JSON value that starts a line with open. Wrappers and plugins print around it.
func decode[T any](text []byte, open string) (value T, err error) {
	const maxTries = 20
	tries, offset := 0, 0
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t\ufeff"), []byte(open)) && tries < maxTries {
			var candidate T
			tries++
			if json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text[offset:], []byte("\ufeff")))).Decode(&candidate) == nil {
				return candidate, nil
			}
		}
		offset += len(line)
	}
	return value, errBadOutput
}

type sarifLog struct {
	Runs []struct {
		ColumnKind         string
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		Invocations        []struct{ ExecutionSuccessful *bool }
		Results            []sarifResult
	}
}

type sarifArtifact struct {
	URI, URIBaseID string
	Index          *int
}

type sarifResult struct {
	RuleID, Level, Kind string
	Message             struct{ Text string }
	Suppressions        []struct{ Status string }
	Locations           []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifArtifact
			Region           struct{ StartLine, StartColumn int }
		}
	}
}

func (r sarifResult) belowWarning() bool {
	suppressed := slices.ContainsFunc(r.Suppressions,
		func(s struct{ Status string }) bool { return cmp.Or(s.Status, "accepted") == "accepted" })
	return suppressed || belowWarning(r.Level) || cmp.Or(r.Kind, "fail") != "fail"
}

func parseSARIF(out output) (r report, _ error) {
	log, err := decode[sarifLog](out.stdout, "{")
	if err != nil || log.Runs == nil {
		log, err = decode[sarifLog](out.stderr, "{")
	}
	if (err != nil || log.Runs == nil) && len(bytes.TrimSpace(out.stdout)) > 0 {
		return r, errBadOutput
	}
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if ok := invocation.ExecutionSuccessful; ok != nil && !*ok && len(run.Results) == 0 {
				return report{}, errBadOutput
			}
		}
		u := inUTF16
		if run.ColumnKind == "unicodeCodePoints" {
			u = inRunes
		}
		for _, result := range run.Results {
			if len(result.Locations) == 0 {
				continue
			}
			at := result.Locations[0].PhysicalLocation
			file := at.ArtifactLocation
			if i := file.Index; file.URI == "" && i != nil && *i >= 0 && *i < len(run.Artifacts) {
				file = run.Artifacts[*i].Location
			}
			name := uriPath(file.URI)
			if !path.IsAbs(name) && !strings.HasPrefix(file.URI, "file:") {
				name = path.Join(uriPath(run.OriginalURIBaseIDs[file.URIBaseID].URI), name)
			}
			d := lint.Diagnostic{
				Path: name, Line: at.Region.StartLine, Col: at.Region.StartColumn, Code: result.RuleID, Message: result.Message.Text,
			}
			r.findings = append(r.findings, finding{Diagnostic: d, unit: u, isNote: result.belowWarning(), isWarning: result.Level != "error"})
		}
	}
	return r, nil
}

var drivePath = lazy.Regexp(`^/[A-Za-z]:/`)

// uriPath gives the path in a URI. Many tools write a plain path in its place.
func uriPath(uri string) string {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(uri, "file://localhost"), "file://"), "file:")
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	if drivePath().MatchString(name) {
		return name[1:]
	}
	return name
}
