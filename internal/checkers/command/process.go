package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"squiggle/internal/lazy"
	"squiggle/internal/priority"
	"squiggle/lint"
)

const (
	maxOutput = 32 << 20 // bytes on each stream
	// maxArguments is the bytes of file names in one command. Windows allows the least: 8191 through a .cmd file.
	maxArguments = 6000
)

// An output is what a process that ended by itself left behind.
type output struct {
	stdout, stderr []byte
	status         int
}

// A parser reads a tool's output. It fails if that is not what a completed check prints.
type parser func(output) (report, error)

// errBadOutput is a parser's error when it has nothing to add to the output itself.
var errBadOutput = errors.New("unexpected output")

// check runs the program and gives its normalized report.
func (j *job) check(ctx context.Context, parse parser, args []string) (report, error) {
	out, err := j.exec(ctx, args)
	if err != nil {
		return report{}, err
	}
	found, err := parse(out)
	if err != nil {
		return report{}, j.failure(out)
	}
	return j.normalize(found), nil
}

func (j *job) arguments(files []string) (args []string) {
	for _, name := range files {
		args = append(args, j.argument(name))
	}
	return args
}

// inBatches checks as many files at a time as fit in a command.
func inBatches(files []string, check func([]string) (report, error)) (all report, err error) {
	for len(files) > 0 {
		n, size := 1, len(files[0])
		for ; n < len(files) && size+len(files[n]) < maxArguments; n++ {
			size += len(files[n]) + len(` ""`)
		}
		found, err := check(files[:n])
		if err != nil {
			return report{}, err
		}
		all.merge(found)
		files = files[n:]
	}
	return all, nil
}

// exec runs the program in the project's folder. A status other than zero is not an error.
func (j *job) exec(ctx context.Context, args []string, env ...string) (output, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, j.deadline, fmt.Errorf("%s was stopped after %v", j.tool.Name, j.deadline))
	defer cancel()
	cmd, release, err := j.launch(ctx, append([]string{j.executable()}, args...), env)
	if err != nil {
		return output{}, err
	}
	defer release()

	flood := func() { stop(fmt.Errorf("%s was stopped after printing %d MB", j.tool.Name, maxOutput>>20)) }
	stdout, stderr := &bounded{full: flood}, &bounded{full: flood}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = cmp.Or(cmd.WaitDelay, time.Second) // a child left behind may hold the pipes
	if j.stdin != nil {
		cmd.Stdin = bytes.NewReader(j.stdin)
	}
	if err = cmd.Start(); err == nil {
		priority.Lower(ctx, cmd.Process.Pid)
		err = cmd.Wait()
	}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return output{}, context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay), errors.As(err, &exit) && exit.Exited():
		return output{stdout.data, stderr.data, cmd.ProcessState.ExitCode()}, nil
	}
	return output{}, fmt.Errorf("%s failed: %s", j.tool.Name, j.cleanText(err.Error()))
}

func (j *job) launch(ctx context.Context, argv, env []string) (cmd *exec.Cmd, release func(), err error) {
	p, err := j.tool.Prepare(j.site, lint.Program{Argv: argv, Dir: j.abs(j.dir), Env: append(env, "NO_COLOR=1")}, j.cache())
	if err != nil {
		return nil, nil, err
	}
	if j.tool.Copy {
		p.Writable = append(p.Writable, j.root)
	}
	return j.site.Launch(ctx, p)
}

// A bounded writer keeps up to maxOutput bytes, and calls full if there are more.
type bounded struct {
	data []byte
	full func()
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxOutput {
		b.full()
	} else {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}

var (
	ansiEscape = lazy.Regexp("\x1b\\[[0-9;]*[A-Za-z]")
	// preamble matches the lines that tools print before they say what went wrong.
	preamble = lazy.Regexp(`^(ruff failed$|level=warning|warning:|Note: Using |Elapsed time: |Used memory: |\(node:\d+\) |` +
		`\(Use .node --trace|.* ━+$)`)
)

// failure describes a run that gave no result, with the first line that it printed.
func (j *job) failure(out output) error {
	what := fmt.Sprintf("%s exited with status %d", j.tool.Name, out.status)
	if out.status == 0 {
		what = j.tool.Name + " printed something unexpected"
	}
	var quote string
	for line := range strings.Lines(string(out.stderr) + "\n" + string(out.stdout)) {
		line = j.cleanText(ansiEscape().ReplaceAllString(line, ""))
		if line != "" && !preamble().MatchString(line) {
			quote = line
			break
		}
		quote = cmp.Or(quote, line)
	}
	if quote == "" {
		return errors.New(what)
	}
	if p := j.tool.preparation; p.failure != nil && (p.failure().Match(out.stderr) || p.failure().Match(out.stdout)) {
		quote += "; " + p.remedy
	}
	return fmt.Errorf("%s: %s", what, quote)
}
