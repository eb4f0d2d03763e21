package command

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"squiggle/internal/checkers/declared"
)

var versionNumber = regexp.MustCompile(`(?:^|[\sv])(\d+\.\d+)`)

// tooOld gives an error if a file's project asks for a later version of the tool, whose syntax this one would reject.
func (j *job) tooOld(ctx context.Context, name string) error {
	d := &j.tool.declaration
	for _, source := range d.Minimum {
		marker, pattern, _ := strings.Cut(source, ":")
		_, file, _ := declared.Markers{marker}.Nearest(j.tree, name)
		text, _ := j.tree.Read(file)
		wanted := regexp.MustCompile(pattern).FindStringSubmatch(strings.TrimPrefix(string(text), "\ufeff"))
		if wanted == nil {
			continue
		}
		out, _ := j.exec(ctx, []string{cmp.Or(d.Version, "--version")}) // one that does not say is taken for new enough
		have := versionNumber.FindStringSubmatch(string(out.stdout) + "\n" + string(out.stderr))
		if have != nil && slices.Compare(versionParts(have[1]), versionParts(wanted[1])) < 0 {
			return fmt.Errorf("%s asks for %s %s, and %s is installed", file, d.Command[0], wanted[1], have[1])
		}
		break
	}
	return nil
}

func versionParts(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		parts = append(parts, number(part))
	}
	return parts
}
