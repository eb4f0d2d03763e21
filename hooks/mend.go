package hooks

import (
	"context"
	"io"
	"path/filepath"

	"squiggle/internal/fspath"
	"squiggle/internal/wire"
)

// mendEvent is no host's. It is what register.ts sends for an Edit whose text Claude Code did not find.
const mendEvent = "SquiggleMend"

// answerMend writes the texts with which the edit will apply, or nothing, which is also what any failure comes to.
func (v *visit) answerMend(out io.Writer) {
	root := v.locate()
	if !filepath.IsAbs(v.mend.Path) {
		v.mend.Path = filepath.Join(v.caller.Cwd, v.mend.Path)
	}
	if holder, ok := fspath.Holding(filepath.Dir(fspath.Real(v.mend.Path)), v.caller.Project); ok {
		root = holder
	}
	request := v.request(root)
	request.Mend = v.mend
	answer, err := wire.Ask(context.Background(), request)
	defer answer.Delivered()
	if err != nil || answer.Mended == nil {
		return
	}
	_, _ = out.Write(marshal(struct { // unheard, the edit stays a miss
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
		Told string `json:"told"`
	}{answer.Mended.Old, answer.Mended.New, answer.Output()}))
}
