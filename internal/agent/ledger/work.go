package ledger

import (
	"cmp"
	"maps"
	"slices"

	"squiggle/internal/workspace"
	"squiggle/lint"
)

// Work is a set of an agent's changes that is checked as one: the workspace is
// compared with itself as it would be without them.
type Work struct {
	Earlier   Versions `json:"earlier"`
	Uncertain bool     `json:"uncertain,omitempty"`
	// Shell is set if a command, and not an edit tool, made the last change.
	Shell bool `json:"shell,omitempty"`
	// Stash is set if one of the changes went to or came from git's stash, which writes nothing anew.
	Stash bool `json:"stash,omitempty"`
	// Owed has the squiggles that were open at its start, once it has outlasted a check that may have found them fixed.
	// It is nil only until then.
	Owed []lint.Finding `json:"owed,omitzero"`
	// until is the workspace just before someone else changed one of the files.
	// While it is nil, the work runs up to the present and can grow.
	until *workspace.Snapshot
}

// queueKept bounds a queue. Past it, works are merged and become uncertain.
const queueKept = 8

// owe queues a change of the agent's. by is the call that made it, or nil.
func (l *Lane) owe(change workspace.Change, uncertain bool, by *Claim) {
	i := slices.IndexFunc(l.Queue, func(w *Work) bool { return w.until == nil && w.Uncertain == uncertain })
	if i < 0 {
		i, l.Queue = len(l.Queue), append(l.Queue, &Work{Uncertain: uncertain})
	}
	w := l.Queue[i]
	w.Earlier.Keep(change.Path, change.Before)
	w.Shell = by != nil && len(by.Paths) == 0
	w.Stash = w.Stash || w.Shell && (by.Stashes || by.Pops)
	l.Origin.Keep(change.Path, change.Before)
	if len(l.Queue) > queueKept {
		l.Queue[1].absorb(l.Queue[0], true)
		l.Queue = l.Queue[1:]
	}
}

// Suspect queues changes whose start was not seen, so that they are reported once and held against nobody.
func (a *Agent) Suspect(changes []workspace.Change, checkers Concerned) {
	for _, c := range changes {
		for _, name := range checkers(c.Path) {
			a.Lane(name).owe(c, true, nil)
		}
	}
}

// seal ends the agent's growing works at before, if a change to a file would get mixed into one that apart says it is no part of.
func (l *Lane) seal(before *workspace.Snapshot, path string, apart func(*Work) bool) {
	if slices.ContainsFunc(l.Queue, func(w *Work) bool { _, has := w.Earlier[path]; return has && w.until == nil && apart(w) }) {
		for _, w := range l.Queue {
			w.until = cmp.Or(w.until, before)
		}
	}
}

// absorb makes w start where an earlier work did.
func (w *Work) absorb(earlier *Work, uncertain bool) {
	if w.Earlier == nil {
		w.Earlier = Versions{}
	}
	maps.Copy(w.Earlier, earlier.Earlier)
	w.Owed, w.Stash = earlier.Owed, w.Stash || earlier.Stash
	w.Uncertain = w.Uncertain || earlier.Uncertain || uncertain
}

// Unchecked lists the files in the queue.
func (l *Lane) Unchecked() []string {
	var paths []string
	for _, w := range l.Queue {
		paths = slices.AppendSeq(paths, maps.Keys(w.Earlier))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// A Job is one comparison for an agent. It can run with the ledger unlocked.
type Job struct {
	lane   *Lane
	work   *Work // nil if the job only follows the open squiggles
	after  *workspace.Snapshot
	origin Versions
	open   []*Squiggle
	change lint.Change
	// Last is set if the job reaches the present, and nothing is queued behind it.
	Last bool
}

// Begin takes the agent's next job. Each must be ended, by Finish or Abandon, before the next begins.
func (l *Lane) Begin(now *workspace.Snapshot) *Job {
	if len(l.Blocked) == 0 {
		// What was told once and is nobody's is forgotten, unless a repeated check would find it again.
		l.Open = slices.DeleteFunc(l.Open, func(s *Squiggle) bool { return s.Told && !s.blamed() })
	}
	j := &Job{lane: l, after: now, origin: maps.Clone(l.Origin), open: slices.Clone(l.Open)}
	if len(l.Queue) > 0 {
		j.work, l.Queue = l.Queue[0], l.Queue[1:]
		if j.work.until != nil {
			j.after = j.work.until
		}
	}
	j.Last = j.after == now && len(l.Queue) == 0
	for _, s := range l.Open {
		j.change.Known = append(j.change.Known, s.Finding)
	}
	if l.OpenAt != nil {
		j.change.KnownAt = l.OpenAt
	}
	return j
}

// Peek gives the job that Begin would once an edit tool of the agent's is known to have made some changes.
// It leaves the lane as it is, and the job is not to be ended.
func (l *Lane) Peek(now *workspace.Snapshot, edits []workspace.Change) *Job {
	twin := *l
	twin.Open, twin.Origin, twin.Queue = slices.Clone(l.Open), maps.Clone(l.Origin), slices.Clone(l.Queue)
	for i, w := range twin.Queue {
		twin.Queue[i] = new(*w)
		twin.Queue[i].Earlier = maps.Clone(w.Earlier)
	}
	for _, change := range edits {
		twin.owe(change, false, nil)
	}
	return twin.Begin(now)
}

// Same reports whether two jobs make the same comparison.
func (j *Job) Same(other *Job) bool {
	a, b := cmp.Or(j.work, new(Work)), cmp.Or(other.work, new(Work))
	return j.after == other.after && maps.Equal(j.origin, other.origin) && maps.Equal(a.Earlier, b.Earlier) && a.Shell == b.Shell && a.Stash == b.Stash &&
		slices.Equal(a.Owed, b.Owed) && j.change.KnownAt == other.change.KnownAt && slices.Equal(j.change.Known, other.change.Known)
}

// Paths lists the changed files that the job checks.
func (j *Job) Paths() []string {
	if j.work == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(j.work.Earlier))
}

// Change describes the comparison to make.
func (j *Job) Change() lint.Change {
	c := j.change
	c.Before, c.After, c.Paths, c.Touched = j.after, j.after, j.Paths(), slices.AppendSeq(make([]string, 0, len(j.origin)), maps.Keys(j.origin))
	if j.work == nil {
		return c
	}
	c.Before, c.Owed = j.after.With(j.work.Earlier), j.work.Owed
	origin := maps.Clone(j.origin)
	for _, path := range c.Paths {
		if _, has := origin[path]; !has {
			origin.Keep(path, j.work.Earlier[path])
			c.Touched = append(c.Touched, path)
		}
	}
	if !maps.Equal(origin, j.work.Earlier) {
		c.Origin = j.after.Later(origin)
		for _, path := range c.Paths {
			if j.work.Stash || j.work.Shell && sameText(origin[path], j.after.File(path)) {
				c.Restored = append(c.Restored, path)
			}
		}
	}
	return c
}

func sameText(a, b *workspace.File) bool {
	if a == nil || b == nil || a.Size != b.Size {
		return false
	}
	sumA, errA := a.Sum()
	sumB, errB := b.Sum()
	return errA == nil && errB == nil && sumA == sumB
}

// Failed is the outcome of a job whose checker broke down.
func (j *Job) Failed(reason string) lint.Outcome {
	out := lint.Outcome{Known: slices.Clone(j.change.Known), Notes: []string{"changes were not checked: " + reason}}
	for i := range out.Known {
		out.Known[i].Hidden = true
	}
	for _, path := range j.Paths() {
		out.Skipped = append(out.Skipped, lint.Skip{Path: path, Reason: "the checker failed"})
	}
	return out
}

// Finish records a job's outcome.
func (a *Agent) Finish(j *Job, out lint.Outcome, now *workspace.Snapshot) {
	l := j.lane
	for i, s := range j.open {
		if s.Finding = out.Known[i]; s.Fixed && s.Told && s.blamed() && !s.Echo {
			a.Fixed++
		}
	}
	l.Open = slices.DeleteFunc(l.Open, func(s *Squiggle) bool { return s.Fixed })
	if l.OpenAt = j.after; len(l.Open) > 0 && !slices.Contains(j.open, l.Open[len(l.Open)-1]) {
		l.OpenAt = nil // a subagent's have joined meanwhile
	}
	for _, f := range out.New {
		l.Open = append(l.Open, &Squiggle{Finding: f, Uncertain: j.work.Uncertain, Step: a.Steps})
	}
	if len(l.Open) == 0 {
		l.OpenAt = nil
	}
	if j.work != nil && !j.work.Uncertain && len(l.Open) > 0 {
		for path := range j.work.Earlier {
			// A later text of a faulty file may well have the same fault.
			if file := j.after.File(path); file != nil && !file.Ignored && (len(out.New) > 0 || len(a.Faulty[path]) > 0) {
				if sum, err := file.Sum(); err == nil {
					a.noteFaulty(path, sum)
				}
			}
		}
	}
	a.Notes = append(a.Notes, out.Notes...)

	// What is blocked is superseded by each check. Until one gets through, the earlier versions stay the baseline.
	retry := func(s lint.Skip) bool { return s.Retry }
	l.Skipped = append(slices.DeleteFunc(l.Skipped, retry), out.Skipped...)
	l.Blocked = slices.DeleteFunc(slices.Clone(out.Skipped), func(s lint.Skip) bool { return !s.Retry })
	// Keeping an uncertain work would make the agent's own next changes uncertain too.
	if j.work != nil && len(l.Blocked) > 0 && (!j.work.Uncertain || len(l.Queue) == 0) {
		if j.work.Owed == nil {
			j.work.Owed = []lint.Finding{}
			for i, s := range j.open {
				if s.blamed() {
					j.work.Owed = append(j.work.Owed, j.change.Known[i])
				}
			}
		}
		l.Abandon(j, now)
	}
}

// Abandon puts a job's changes back, to be checked with the agent's next ones.
func (l *Lane) Abandon(j *Job, now *workspace.Snapshot) {
	if j.work == nil {
		return
	}
	if len(l.Queue) == 0 {
		l.Queue = []*Work{{Shell: j.work.Shell}}
	}
	next, end := l.Queue[0], now
	if next.until != nil {
		end = next.until
	}
	mixed := false // with someone else's changes to the same files
	for path := range j.work.Earlier {
		from, again := next.Earlier[path]
		if !again {
			from = end.File(path)
		}
		mixed = mixed || version(from) != version(j.after.File(path))
	}
	next.absorb(j.work, mixed)
}

func version(f *workspace.File) uint64 {
	if f == nil {
		return 0
	}
	return f.Version
}
