package rules

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func parseHCL(src *source) *syntaxError {
	_, failures := hclsyntax.ParseConfig([]byte(src.text), "", hcl.InitialPos)
	for _, failure := range failures {
		if failure.Severity != hcl.DiagError || failure.Subject == nil {
			continue
		}
		offset := failure.Subject.Start.Byte
		if _, line := src.line(failure.Subject.Start.Line); strings.Contains(line, "{{") || strings.Contains(line, "{%") {
			return template
		}
		if src.ext() == ".hcl" && strings.Contains(failure.Detail, "must not be quoted") {
			return &syntaxError{message: "it seems to be in HCL 1, which is not read", passedOver: true}
		}
		// A position in the message would make an old error that moved look new.
		detail, _, _ := strings.Cut(failure.Detail, " at :")
		detail, _, _ = strings.Cut(detail, ". ")
		return &syntaxError{offset: offset, message: failure.Summary + ": " + detail}
	}
	return nil
}
