package guard

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"squiggle/internal/fspath"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
	"squiggle/internal/wire"
	"squiggle/internal/words"
)

// Grep judges a host's own search of a folder or a file, within two seconds.
func Grep(ctx context.Context, scope Scope, path string, in wire.Grep) Verdict {
	if in.NamesOnly {
		return Verdict{}
	}
	return inTime(ctx, func(ctx context.Context) Judgement {
		j, s, top := newJudge(ctx, scope), hostSearch(in), followed(path)
		s.dir = top
		if fspath.IsDir(top) {
			j.searchSecrets("this", s, top)
		} else if err := j.policy.Marks(path).Secret; err != nil && s.finds(top) {
			j.hold(denial(err))
		}
		return j.conclude()
	}).Verdict
}

func hostSearch(in wire.Grep) search {
	expr := in.Pattern
	if in.Literal {
		expr = regexp.QuoteMeta(expr)
	}
	if in.IgnoreCase {
		expr = "(?i)" + expr
	}
	if in.Multiline {
		expr = "(?s)" + expr
	}
	s := search{pattern: compilePattern(expr), multiline: in.Multiline}
	s.hidden, s.ignored, s.globsWin, s.ignoreFiles, s.types = true, in.Ignored, in.Ripgrep, in.Ripgrep, strings.Fields(in.Type)
	for _, text := range in.Globs {
		s.addGlob(text, in.AnyCase)
	}
	s.without = func(files []string) string {
		names := strings.ReplaceAll(strings.Join(baseNames(files), ","), " ", "?") // a host splits globs at spaces
		if strings.Contains(names, ",") {
			names = "{" + names + "}"
		}
		return strings.ReplaceAll(in.Without, "{}", names)
	}
	return s
}

// outsideTime bounds the look for secrets in a folder outside the workspace, which can be the whole disk.
const outsideTime = 400 * time.Millisecond

// searchSecrets denies a search of a folder if it would print a line of a secret. subject names the search in a message.
func (j *judge) searchSecrets(subject string, s search, top string) {
	if s.pattern == nil || !shell.Known(top) {
		return
	}
	secrets, err := j.secretsUnder(top)
	switch printed := j.printedBy(s, top, secrets); {
	case len(printed) > 0:
		which := "which is secret and is never read"
		if len(printed) > 1 {
			which = "and of " + words.Count(len(printed)-1, "other secret file")
		}
		j.hold(finding{Deny, subject + " would print lines of " + j.show(printed[0]) + ", " + which, s.without(printed)})
	case err != nil:
		j.hold(finding{Ask, subject + " may print a secret: " + j.show(top) + " could not be listed in time",
			"search a smaller folder, or use search_code"})
	}
}

// secretsUnder fails only if the part that is in the workspace was not listed in full.
func (j *judge) secretsUnder(top string) (secrets []string, err error) {
	if fspath.Within(top, j.root) {
		return j.policy.SecretFilesIn(j.ctx, top)
	}
	if fspath.Within(j.root, top) {
		secrets, err = j.policy.SecretFiles(j.ctx)
	}
	ctx, cancel := context.WithTimeout(j.ctx, outsideTime)
	defer cancel()
	more, _ := j.policy.SecretFilesIn(ctx, top)
	return append(secrets, slices.DeleteFunc(more, func(file string) bool { return fspath.Within(file, j.root) })...), err
}

// printedBy keeps the files of which a search of the folder top prints a line. It calls git only if one has a match.
func (j *judge) printedBy(s search, top string, files []string) []string {
	unlessIgnored, all := map[string][]string{}, []string(nil)
	files = slices.DeleteFunc(files, func(file string) bool {
		names, reached := s.reaches(top, file)
		if !reached || !s.links && !isRegular(file) || !s.finds(file) || s.listed != nil && !s.listed.Keeps(file) {
			return true
		}
		unlessIgnored[file], all = names, append(all, names...)
		return false
	})
	ignored := j.ignoredAmong(s.selection, all)
	return slices.DeleteFunc(files, func(file string) bool {
		if s.tracked {
			root, ok := fspath.Holding(top, "")
			return !ok || !j.repo(root).Tracks(file)
		}
		return slices.ContainsFunc(unlessIgnored[file], func(name string) bool { return ignored[name] })
	})
}

// isRegular is false for a link.
func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// maxLeftOut bounds the names in a help line. The next refusal names more.
const maxLeftOut = 12

// oddInName matches what a glob or a shell would not take as itself.
var oddInName = lazy.Regexp(`[^\pL\pN ._@+=-]`)

// baseNames gives a glob for each different name of some files.
func baseNames(files []string) (names []string) {
	for _, file := range files {
		if name := oddInName().ReplaceAllString(filepath.Base(file), "?"); !slices.Contains(names, name) && len(names) < maxLeftOut {
			names = append(names, name)
		}
	}
	return names
}

// eachQuoted repeats an option for each name, which is put in quotes after a mark.
func eachQuoted(option, mark string, names []string) string {
	return option + "'" + mark + strings.Join(names, "' "+option+"'"+mark) + "'"
}
