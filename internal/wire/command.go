package wire

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
)

// AddedToPath names the variable that is set in a shell which has squiggle on PATH only because a hook put it there.
const AddedToPath = "SQUIGGLE_ADDED_TO_PATH"

// OnPath gives the squiggle that is first on PATH, or "" if there is none or it is another program of that name, as Batik has.
func OnPath() string {
	found, err := exec.LookPath("squiggle")
	if err != nil {
		return ""
	}
	target := fspath.Real(found)
	_, err = exec.LookPath(filepath.Join(filepath.Dir(target), "squiggle-hook"))
	fromNpm := filepath.Ext(target) == ".cjs" || filepath.Ext(target) == ".cmd"
	if err != nil && !fromNpm {
		return ""
	}
	return found
}

// Command is how the user's own shell starts squiggle: by its name, or by its path if it is not on PATH.
func Command() string {
	if OnPath() != "" && os.Getenv(AddedToPath) == "" {
		return "squiggle"
	}
	path := filepath.ToSlash(Program())
	switch {
	case !strings.ContainsAny(path, " \t\n'\"`\\$&|;<>()[]{}*?#!"):
		return path
	case runtime.GOOS == "windows":
		return QuotePowerShell(path)
	}
	return QuoteSh(path)
}

// QuoteSh makes one word of a text, for a POSIX shell.
func QuoteSh(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// QuotePowerShell gives the start of a line that runs a program.
func QuotePowerShell(program string) string {
	return "& '" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(program) + "'"
}

// Runnable spells the commands that a text names, as in `squiggle trust`, with Command.
func Runnable(text string) string {
	const named = "`squiggle "
	if !strings.Contains(text, named) {
		return text
	}
	return strings.ReplaceAll(text, named, "`"+Command()+" ")
}

// MakeRunnable applies Runnable to a reply's messages, but for those that quote a file.
func (r Reply) MakeRunnable() {
	for _, list := range []message.List{r.Model, r.User, r.Reason} {
		for i := range list {
			m := &list[i]
			if m.Code == message.MissedEdit || m.Code == message.Guide {
				continue
			}
			m.Text, m.Help = Runnable(m.Text), Runnable(m.Help)
			for j, note := range m.Notes {
				m.Notes[j] = Runnable(note)
			}
		}
	}
}
