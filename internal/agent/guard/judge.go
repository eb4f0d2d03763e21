package guard

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"squiggle/internal/agent/guard/repo"
	"squiggle/internal/lazy"
	"squiggle/internal/shell"
)

// A judge hears what one line does, and gives its verdict.
type judge struct {
	*places
	ctx   context.Context
	scope Scope

	deep          bool // work out what git and find would print
	skippedOutput bool // such output was left unknown
	wantsDepth    bool // an unknown word names something that matters

	carriedUnknown bool // files with unknown names were moved or copied, and may be those that go later

	tree     tree
	gitSteps []gitStep
	repos    map[string]*repo.Repo
	sorted   map[statusKey][]repo.Entry
	lookups  []func() // wait for the end of the line, which may yet save what they would find

	dropsStash bool
	printed    map[string]gitCall // archives, and diffs of uncommitted changes, by outputName

	findings []finding
	losses   []*loss
	targets  []target
}

func newJudge(ctx context.Context, s Scope) *judge {
	return &judge{places: newPlaces(s), ctx: ctx, scope: s, tree: newTree(),
		repos: map[string]*repo.Repo{}, sorted: map[statusKey][]repo.Entry{}, printed: map[string]gitCall{}}
}

func (j *judge) Run(c *shell.Command) shell.Stream {
	j.applyRules(c, c.Forms...)
	j.runScript(c)
	out := shell.Opaque
	if p, ok := programs[c.Args[0]]; ok {
		out = p.follow(j, c)
	}
	if !shell.Known(out.Text) {
		out.Sources = slices.Clip(c.Stdin.Sources)
		for _, arg := range c.Args[1:min(len(c.Args), 64)] {
			out.Sources = append(out.Sources, c.Path(arg))
		}
	}
	return out
}

// runScript follows a script that the line itself wrote.
func (j *judge) runScript(c *shell.Command) {
	if len(j.tree.written) == 0 {
		return
	}
	args := c.Forms[len(c.Forms)-1]
	if shell.Among(c.Args[0], "sh bash zsh dash source .") {
		args = shell.ParseLeading(args[1:], "-o").Operands
	} else if args[0] == c.Args[0] && shell.DialectOf(args[0]) == shell.Bash {
		return
	}
	if len(args) > 0 {
		if script, ok := j.tree.written[followed(c.Path(args[0]))]; ok && !otherLanguage().MatchString(script.Text) {
			c.Script(shell.DialectOf(args[0]), c.Dir, script.Text, args[1:])
		}
	}
}

var (
	otherLanguage = lazy.Regexp(`^#!.*(python|node|perl|ruby|php|deno|bun)`)
	// destructive finds, in text that is not shell, the words of commands that lose work.
	destructive = lazy.Regexp(`(?m)(^|[;&|({]|\b(then|do|else|sudo|xargs))\s*` +
		`(rm|shred|(?i:remove-item|del|rd|rmdir)|git\s+(reset|clean|checkout|restore|push|stash|branch))\s`)
)

func (j *judge) follow(line *shell.Line) {
	home := cmp.Or(j.scope.Home, shell.Unknown)
	env := slices.Concat([]string{"HOME=" + home, "LOCALAPPDATA=" + home + "/AppData/Local", "TMPDIR=" + j.temps[0]}, j.scope.Env)
	err := line.Follow(j.ctx, j, cmp.Or(j.scope.Cwd, j.root), env)
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok && !destructive().MatchString(bad.Rest) {
		return
	}
	if err != nil {
		j.hold(unjudged(err))
	}
}

func (j *judge) hold(v finding) {
	if !slices.Contains(j.findings[max(len(j.findings)-maxReasons, 0):], v) {
		j.findings = append(j.findings, v)
	}
}

func (j *judge) later(lookup func()) { j.lookups = append(j.lookups, lookup) }

// needsOutput reports whether to work out an output that takes git or a walk.
func (j *judge) needsOutput() bool {
	j.skippedOutput = true
	return j.deep
}

func (j *judge) repo(root string) *repo.Repo {
	if j.repos[root] == nil {
		j.repos[root] = repo.Open(j.ctx, root)
	}
	return j.repos[root]
}

func (j *judge) conclude() Judgement {
	if v := summary(j.findings...); v.Decision == Deny {
		return Judgement{Verdict: v}
	}
	var failure error
	for i := 0; i < len(j.lookups) && failure == nil; i++ {
		j.lookups[i]()
		failure = j.ctx.Err()
	}
	for _, l := range j.losses {
		if j.dropSaved(l) {
			j.askLoss(l)
		}
	}
	risks := j.atRisk()
	for _, r := range j.repos {
		failure = cmp.Or(failure, r.Err())
	}
	if failure != nil && len(j.findings) == 0 {
		j.hold(unjudged(failure))
	}
	return Judgement{summary(j.findings...), risks}
}
