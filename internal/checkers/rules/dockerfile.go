package rules

import (
	"errors"
	"strings"

	"squiggle/internal/lazy"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

var (
	dockerfileTemplate = lazy.Regexp(`(?m)^\s*(?:\{\{|\{%|<%|%%|@\w+@|\$\{)`)
	dockerfilePosition = lazy.Regexp(`^dockerfile parse error on line \d+: `)
)

func parseDockerfile(src *source) *syntaxError {
	file, err := parser.Parse(strings.NewReader(src.text))
	if err == nil {
		_, _, err = instructions.Parse(file.AST, nil)
	}
	if err == nil || strings.Contains(err.Error(), "file with no instructions") {
		return nil
	}
	message := dockerfilePosition().ReplaceAllString(err.Error(), "")
	frontend, _, _, named := parser.DetectSyntax([]byte(src.text))
	switch {
	case dockerfileTemplate().MatchString(src.text):
		return template
	// Each builder and each release has flags of its own.
	case named && !strings.Contains(frontend, "docker/dockerfile"),
		strings.HasPrefix(message, "unknown flag") && !strings.Contains(message, "did you mean"):
		return &syntaxError{message: "it may be for a builder that takes more than squiggle knows: " + message, passedOver: true}
	}
	f := &syntaxError{message: message}
	if located, ok := errors.AsType[*parser.LocationError](err); ok && len(located.Locations) > 0 && len(located.Locations[0]) > 0 {
		f.offset, _ = src.line(located.Locations[0][0].Start.Line)
	}
	return f
}
