package command

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"squiggle/internal/fspath"
	"squiggle/internal/workspace/scratch"
	"squiggle/lint"
)

// maxTries is how often a job runs while the files that it reads keep changing.
const maxTries = 3

// A job is one check of one project in one tree.
type job struct {
	*checker

	tree  lint.Tree
	dir   string   // the project's folder
	files []string // in order
	// program is absolute, or else relative to root.
	program string
	// setup identifies the program and the packages installed for it.
	setup string

	// root is where the tool finds the tree: the workspace or its scratch copy.
	root string
	// stdin, if not nil, is the text of the only file.
	stdin []byte
}

// newJob gives neither a job nor an error for an optional tool that is not installed.
func (c *checker) newJob(tree lint.Tree, dir string) (*job, error) {
	t := c.tool
	j := &job{checker: c, tree: tree, dir: dir, program: t.Command[0], root: tree.Root()}
	if !strings.Contains(filepath.ToSlash(j.program), "/") {
		var missing error
		if !t.Optional || t.expected.Above(tree, path.Join(dir, "_")) {
			missing = t.Missing()
		}
		found, err := c.site.Require(dir, j.program, missing)
		if found == "" {
			return nil, err
		}
		j.program = found
	} else if !c.site.MayRun(j.executable()) {
		return nil, lint.Untrusted(j.program)
	}
	paths := []string{j.executable()}
	if t.installed != nil {
		paths = append(paths, t.installed(j)...)
	}
	for _, name := range t.preparation.writes {
		paths = append(paths, inWorkspace(tree, path.Join(dir, name)))
	}
	for _, name := range paths {
		j.setup += fmt.Sprintln(name, stampOf(name))
	}
	return j, nil
}

// run runs a job where the tool will see the job's tree, and makes sure that it did.
func (j *job) run(ctx context.Context) (report, error) {
	inputs := j.tool.inputs(j)
	absent := slices.DeleteFunc(lint.Diff(j.tree, j.site.Present()), func(name string) bool {
		return !j.tool.dependsOn(name) && !slices.Contains(j.files, name)
	})
	if j.tool.Copy {
		return j.inCopy(ctx, slices.Concat(inputs, absent))
	}
	for range maxTries {
		stamps, differing := j.observe(without(inputs, absent))
		absent = append(absent, differing...)
		found, err := j.runWithout(ctx, inputs, absent)
		moved := j.moved(stamps)
		if len(moved) == 0 || ctx.Err() != nil {
			return found, err
		}
		absent = append(absent, moved...)
	}
	return report{}, scratch.ErrChanged
}

// runWithout runs a job, given the files whose right versions are absent from the disk.
func (j *job) runWithout(ctx context.Context, inputs, absent []string) (report, error) {
	j.root, j.stdin = j.tree.Root(), nil
	switch {
	case len(absent) == 0:
		return j.tool.run(ctx, j)
	case j.tool.stdin && len(absent) == 1 && slices.Equal(absent, j.files):
		text, err := j.tree.Read(absent[0])
		if err != nil {
			return report{}, fmt.Errorf("%w: %w", scratch.ErrChanged, err)
		}
		j.stdin = append([]byte{}, text...)
		return j.tool.run(ctx, j)
	}
	// A program that walks folders may pass over links, and one that loads its
	// settings through a link takes the workspace for the project.
	copies := slices.Concat(absent, j.files)
	if j.tool.scope == projectScope {
		copies = append(copies, inputs...)
	}
	return j.inCopy(ctx, append(copies, lint.Matching(j.tree, lint.Parents(copies...), j.tool.setting)...))
}

// inCopy runs a job in a scratch copy, in which some files are real and the rest are links.
func (j *job) inCopy(ctx context.Context, files []string) (report, error) {
	o := scratch.Options{Dir: j.own("mirror"), Tree: j.tree, Secrets: j.site.SecretNames(), Files: files, Date: j.tool.date}
	if j.tool.noLinks != nil {
		o.Files = append(files, j.tool.noLinks(j.tree, lint.Parents(files...))...)
	}
	if j.tool.Copy {
		o.Current = func(file, name string) bool {
			_, ok := j.disk.holds(file, j.tree, name)
			return ok
		}
	}
	copied, err := scratch.Make(ctx, j.site, o)
	if err != nil {
		return report{}, err
	}
	defer copied.Close()
	j.root = copied.Root
	return j.tool.run(ctx, j)
}

func without(list, unwanted []string) []string {
	set := map[string]bool{}
	for _, name := range unwanted {
		set[name] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return set[name] })
}

// own gives a path in the tool's part of the site's cache.
func (j *job) own(name string) string {
	return filepath.Join(j.site.Cache, "command", url.QueryEscape(j.tool.Name)+".d", name)
}

// cache is the folder that the program can write. Only an adapter can know that projects may share one.
func (j *job) cache() string {
	if j.tool.Adapter == "" {
		return filepath.Join(j.own("cache"), url.QueryEscape(j.dir)+".d")
	}
	return j.own("cache")
}

// holds reports whether a file is below the project's folder.
func (j *job) holds(name string) bool { return j.dir == "." || strings.HasPrefix(name, j.dir+"/") }

// abs gives the path at which the tool finds a file of the tree.
func (j *job) abs(name string) string { return filepath.Join(j.root, filepath.FromSlash(name)) }

func (j *job) executable() string {
	if filepath.IsAbs(j.program) {
		return j.program
	}
	return j.abs(j.program)
}

// argument names a file or folder from the project's folder, so that it cannot be taken for an option.
func (j *job) argument(name string) string {
	rel, _ := filepath.Rel(j.abs(j.dir), j.abs(name))
	if rel != "" && strings.ContainsRune("-@+", rune(rel[0])) {
		return "." + string(filepath.Separator) + rel
	}
	return rel
}

// resolve finds the file of the tree that a tool means by a path.
func (j *job) resolve(printed string) (string, bool) {
	printed = filepath.FromSlash(printed)
	if !filepath.IsAbs(printed) {
		printed = filepath.Join(j.abs(j.dir), printed)
	}
	for _, root := range []string{j.root, j.tree.Root()} {
		if name, ok := fspath.Rel(root, filepath.Clean(printed)); ok {
			return name, lint.Has(j.tree, name)
		}
	}
	return "", false
}

// cleanText makes a tool's text one line that is the same wherever the tool ran.
func (j *job) cleanText(text string) string {
	const slash = string(os.PathSeparator)
	return oneLine(strings.NewReplacer(j.root+slash, "", j.tree.Root()+slash, "", j.root, j.tree.Root()).Replace(text))
}
