package suite

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An Arm is a host's command and settings. Its words and variables may still hold placeholders.
type Arm struct {
	Name    string
	Command []string
	Setup   [][]string
	Env     map[string]string
	// Files are laid over each task's tree. It may be nil.
	Files fs.FS
	// Settings is the text of squiggle's user-level settings in a trial.
	Settings []byte
	// Folder is that of the suite's file.
	Folder string
}

type armTable struct {
	Name, Files, Settings string
	Command               []string
	Setup                 unstable.RawMessage
	Env                   map[string]string
}

func (s *Suite) addArm(d document, table armTable, folder string) (err error) {
	arm := Arm{Name: table.Name, Command: table.Command, Env: table.Env}
	switch {
	case arm.Name == "":
		return d.problem("the arm has no name").WithHelp("write it as in: %s", suiteExamples["arm.name"])
	case !ValidName(arm.Name):
		return d.problem("%q cannot be an arm's name", arm.Name).WithHelp(nameRule)
	case slices.ContainsFunc(s.Arms, func(other Arm) bool { return strings.EqualFold(other.Name, arm.Name) }):
		return d.problem("two arms are named %q", arm.Name)
	case len(arm.Command) == 0 || arm.Command[0] == "":
		return d.problem("the arm has no command").WithHelp("write it as in: %s", suiteExamples["arm.command"])
	}
	if arm.Setup, err = d.commands("setup", table.Setup); err != nil {
		return err
	}
	for _, argv := range append([][]string{arm.Command}, arm.Setup...) {
		if strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) && !strings.HasPrefix(argv[0], folderMark) {
			argv[0] = folderMark + "/" + argv[0]
		}
		if word, ok := misplacedPrompt(argv); ok {
			return d.problem("%s stands inside %q, where a shell could take the prompt for code", promptMark, word).
				WithHelp("make it a word of its own, or leave it out to get the prompt on standard input")
		}
	}
	if table.Files != "" {
		if arm.Files, err = folderAt(resolve(folder, table.Files)); err != nil {
			return d.problem("files: %v", err)
		}
	}
	if table.Settings != "" {
		if arm.Settings, err = os.ReadFile(resolve(folder, table.Settings)); err != nil {
			return d.problem("settings: %v", err)
		}
	}
	arm.Folder, err = filepath.Abs(folder)
	s.Arms = append(s.Arms, arm)
	return err
}

const (
	promptMark = "{prompt}"
	folderMark = "{suite}"
)

// misplacedPrompt finds a word that would mix the prompt with other text, as a shell's script does.
func misplacedPrompt(argv []string) (string, bool) {
	for _, word := range argv {
		before, after, found := strings.Cut(word, promptMark)
		option := strings.HasPrefix(before, "-") && strings.HasSuffix(before, "=") && !strings.Contains(before, " ")
		if found && (after != "" || before != "" && !option) {
			return word, true
		}
	}
	return "", false
}

// TakesPrompt reports whether the prompt is one of the command's words. If not, it goes to standard input.
func (a Arm) TakesPrompt() bool {
	return slices.ContainsFunc(a.Command, func(word string) bool { return strings.Contains(word, promptMark) })
}

// Fill replaces the placeholders in some words. What is put in is not looked at again.
func (a Arm) Fill(words []string, prompt string) (filled []string) {
	replacer := strings.NewReplacer(promptMark, prompt, folderMark, a.Folder)
	for _, word := range words {
		filled = append(filled, replacer.Replace(word))
	}
	return filled
}

// Environ gives the arm's variables.
func (a Arm) Environ() (env []string) {
	for _, name := range slices.Sorted(maps.Keys(a.Env)) {
		env = append(env, name+"="+strings.ReplaceAll(a.Env[name], folderMark, a.Folder))
	}
	return env
}

// Inputs are the paths beside the suite that the arm's commands name.
func (a Arm) Inputs() []string {
	words := slices.Concat(append([][]string{a.Command}, a.Setup...)...)
	return a.Fill(slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, folderMark) }), "")
}
