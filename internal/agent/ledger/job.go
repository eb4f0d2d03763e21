package ledger

import (
	"cmp"
	"maps"
	"slices"

	"squiggle/internal/workspace"
	"squiggle/lint"
)

// A Job is one comparison for an agent.
type Job struct {
	// Tick is its checker's when it began. Last is set if it reaches the present, and nothing is queued behind it, which Finish can change.
	Tick int
	Last bool

	agent   Agent
	checker string
	batch   *batch // nil if the job only follows the open squiggles
	after   *workspace.Snapshot
	origin  Versions
	open    []*Squiggle
	dormant []*dormant
	change  lint.Change
}

// Begin takes the agent's next job for a checker, or nil if it has no such queue.
// Each must be ended, by Finish or Abandon, before the next begins.
func (a Agent) Begin(checker string) (j *Job) {
	a.withQueue(checker, func(_ *agent, q *queue) {
		j = q.begin(a.ledger.now)
		j.agent, j.checker, j.Tick, q.running = a, checker, a.ledger.ticks[checker], j
	})
	return j
}

func (q *queue) begin(now *workspace.Snapshot) *Job {
	if !q.blocked() {
		// What was told once and is nobody's is forgotten, unless a repeated check would find it again.
		q.Open = slices.DeleteFunc(q.Open, func(s *Squiggle) bool { return s.Told && !s.blamed() && !s.InSession })
	}
	j := &Job{after: now, origin: maps.Clone(q.Origin), open: slices.Clone(q.Open)}
	if len(q.Batches) > 0 {
		j.batch, q.Batches = q.Batches[0], q.Batches[1:]
		j.after = cmp.Or(j.batch.until, now)
	}
	j.change.Generated = maps.Clone(q.Generated)
	j.Last = j.after == now && len(q.Batches) == 0
	for _, s := range q.Open {
		j.change.Known = append(j.change.Known, s.Finding)
	}
	// Even the agent's own writing can bring back what others took away, as `git apply` does.
	j.dormant, j.change.Seek = q.wokenBy(max(q.Disturbed, byOthers)), q.Disturbed != undisturbed
	for _, d := range j.dormant {
		j.change.Dormant = append(j.change.Dormant, d.Mark)
	}
	if q.openAt != nil {
		j.change.KnownAt = q.openAt
	}
	return j
}

// Predict gives the job that Begin would, or nil, once an edit tool of the agent's is known to have made some changes.
// It records nothing, and the job is not to be ended.
func (a Agent) Predict(checker string, now *workspace.Snapshot, edits []workspace.Change) (j *Job) {
	a.withQueue(checker, func(_ *agent, q *queue) {
		twin := *q
		twin.Open, twin.Origin, twin.Batches = slices.Clone(q.Open), maps.Clone(q.Origin), slices.Clone(q.Batches)
		for i, b := range twin.Batches {
			twin.Batches[i] = new(*b)
			twin.Batches[i].Earlier = maps.Clone(b.Earlier)
		}
		for _, change := range edits {
			twin.enqueue(change, uncertainty{}, nil)
		}
		j = twin.begin(now)
	})
	return j
}

// Same reports whether two jobs make the same comparison.
func (j *Job) Same(other *Job) bool {
	a, b := cmp.Or(j.batch, new(batch)), cmp.Or(other.batch, new(batch))
	return j.after == other.after && maps.Equal(j.origin, other.origin) &&
		maps.Equal(a.Earlier, b.Earlier) && a.Shell == b.Shell && a.Stash == b.Stash && slices.Equal(a.OpenBefore, b.OpenBefore) &&
		j.change.KnownAt == other.change.KnownAt && slices.Equal(j.change.Known, other.change.Known) &&
		j.change.Seek == other.change.Seek && slices.Equal(j.change.Dormant, other.change.Dormant)
}

// Paths lists the changed files that the job checks.
func (j *Job) Paths() []string {
	if j.batch == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(j.batch.Earlier))
}

// Change describes the comparison to make. It may read files.
func (j *Job) Change() lint.Change {
	c := j.change
	c.Before, c.After, c.Paths = j.after, j.after, j.Paths()
	c.Touched = slices.AppendSeq(make([]string, 0, len(j.origin)), maps.Keys(j.origin))
	if j.batch == nil {
		return c
	}
	c.Before, c.OpenBefore = j.after.With(j.batch.Earlier), j.batch.OpenBefore
	origin := maps.Clone(j.origin)
	for _, path := range c.Paths {
		if _, has := origin[path]; !has {
			origin.Keep(path, j.batch.Earlier[path])
			c.Touched = append(c.Touched, path)
		}
	}
	if !maps.Equal(origin, j.batch.Earlier) {
		c.Origin = j.after.Later(origin)
		for _, path := range c.Paths {
			if j.batch.Stash || j.batch.Shell && sameText(origin[path], j.after.File(path)) {
				c.Restored = append(c.Restored, path)
			}
		}
	}
	return c
}

// Fail ends a job whose checker broke down.
func (j *Job) Fail(reason string) {
	out := lint.Outcome{Known: slices.Clone(j.change.Known), Notes: []string{"changes were not checked: " + reason}}
	for i := range out.Known {
		out.Known[i].Hidden = true
	}
	for _, path := range j.Paths() {
		out.Skipped = append(out.Skipped, lint.Skip{Path: path, Reason: "the checker failed"})
	}
	j.Finish(out)
}

// Finish records a job's outcome, unless its queue has gone to another agent meanwhile.
func (j *Job) Finish(out lint.Outcome) {
	out.Skipped = slices.DeleteFunc(slices.Clone(out.Skipped), j.needsNoCheck)
	out.New = slices.DeleteFunc(slices.Clone(out.New), func(f lint.Finding) bool { return j.after.Nested(f.Path) })
	j.agent.withQueue(j.checker, func(a *agent, q *queue) {
		if q.running != j {
			return
		}
		a.update(q, j, out)
		q.cover(j, out.Skipped)
		q.retryBlocked(j, j.agent.ledger.now)
		if !q.blocked() && len(out.Dormant) == len(j.dormant) && j.Last && j.Tick == j.agent.ledger.ticks[j.checker] {
			q.Disturbed = undisturbed
		}
		if !q.blocked() && j.batch != nil && j.batch.Uncertain { // as for any change that is someone else's
			for path := range j.batch.Earlier {
				delete(q.Origin, path)
			}
		}
		q.running = nil
		if j.uncovers(q.Setup, out) && q.queueWhole() {
			j.Last = false
		}
		q.Setup = cmp.Or(out.Setup, q.Setup)
	})
}

// uncovers reports whether errors may have come out in the agent's earlier changes, which any later step's baseline has too:
// there has been an install, or a generator has fixed an error.
func (j *Job) uncovers(last lint.Setup, out lint.Outcome) bool {
	if last == (lint.Setup{}) || out.Setup == (lint.Setup{}) || j.batch != nil && maps.Equal(j.origin, j.batch.Earlier) {
		return false
	}
	fixed := slices.ContainsFunc(out.Known, func(f lint.Finding) bool { return f.Fixed })
	return out.Setup.Installed != last.Installed || fixed && out.Setup != last
}

// needsNoCheck holds for a skip that is no gap, as that of a file which is back as it was, or which another workspace
// answers for. It may read files.
func (j *Job) needsNoCheck(skip lint.Skip) bool {
	if skip.LintOnly || skip.Retry {
		return skip.LintOnly
	}
	now := j.after.Listed(skip.Path)
	origin, touched := j.origin[skip.Path]
	return touched && (origin == now || sameText(origin, now)) || j.after.Nested(skip.Path)
}

// update puts to rest the squiggles that a job found gone, and opens those that are new or back.
func (a *agent) update(q *queue, j *Job, out lint.Outcome) {
	wokenBy := byGit
	if j.change.Seek {
		wokenBy = byOthers
	}
	var gone []*dormant
	earlier := len(q.Displaced)
	moving := slices.ContainsFunc(out.New, func(f lint.Finding) bool { return f.Missing != "" })
	for i, s := range j.open {
		s.Finding = out.Known[i]
		if s.Fixed && s.blamed() {
			gone = append(gone, &dormant{s.Mark, wokenBy})
		}
		switch {
		case !s.Fixed || !s.Told || !s.blamed() || s.Echo:
		case !j.change.Seek && j.batch != nil && (s.Fate == lint.Cut || s.Fate == lint.Kept && moving && s.Missing == ""):
			q.Displaced = append(q.Displaced, Digest(s.Code, s.Message))
		default:
			a.countFixed(1)
		}
	}
	q.Open = slices.DeleteFunc(q.Open, func(s *Squiggle) bool { return s.Fixed })
	inherited := len(q.Open) > 0 && !slices.Contains(j.open, q.Open[len(q.Open)-1]) // from a subagent, meanwhile
	for i, f := range out.Dormant {
		j.dormant[i].Mark = f.Mark
		if !f.Fixed {
			q.Open = append(q.Open, &Squiggle{Finding: f, Step: a.Steps})
			q.Dormant = slices.DeleteFunc(q.Dormant, func(d *dormant) bool { return d == j.dormant[i] })
		}
	}
	q.addDormant(gone)
	for _, f := range out.New {
		i := slices.Index(q.Displaced[:earlier], Digest(f.Code, f.Message))
		if i >= 0 {
			q.Displaced, earlier = slices.Delete(q.Displaced, i, i+1), earlier-1
		}
		q.Open = append(q.Open, &Squiggle{Finding: f, uncertainty: j.batch.uncertainty, Step: a.Steps, Told: i >= 0})
	}
	if j.batch != nil && !slices.ContainsFunc(q.Open, func(s *Squiggle) bool { return s.Missing != "" || s.Hidden }) {
		a.countFixed(earlier)
		q.Displaced = q.Displaced[earlier:]
	}
	q.openAt = j.after
	if inherited || len(q.Open)+len(q.Dormant) == 0 {
		q.openAt = nil
	}
	a.Notes = append(a.Notes, out.Notes...)
}

func (a *agent) countFixed(n int) { a.Fixed, a.Gate.Caught = a.Fixed+n, a.Gate.Caught+n }

// retryBlocked keeps a job's earlier versions as the baseline, until a check gets through to all that is worth a retry.
func (q *queue) retryBlocked(j *Job, now *workspace.Snapshot) {
	// Keeping an uncertain batch would make the agent's own next changes uncertain too.
	if j.batch == nil || !q.blocked() || j.batch.Uncertain && len(q.Batches) > 0 {
		return
	}
	if j.batch.OpenBefore == nil {
		j.batch.OpenBefore = []lint.Finding{}
		for i, s := range j.open {
			if s.blamed() {
				j.batch.OpenBefore = append(j.batch.OpenBefore, j.change.Known[i])
			}
		}
	}
	q.abandon(j, now)
}

// Abandon puts a job's changes back, to be checked with the agent's next ones.
func (j *Job) Abandon() {
	j.agent.withQueue(j.checker, func(_ *agent, q *queue) { q.abandon(j, j.agent.ledger.now) })
}

func (q *queue) abandon(j *Job, now *workspace.Snapshot) {
	if j == nil || q.running != j {
		return
	}
	q.running = nil
	if j.batch == nil {
		return
	}
	if len(q.Batches) == 0 {
		q.Batches = []*batch{{Shell: j.batch.Shell}}
	}
	next := q.Batches[0]
	mixed := false // with someone else's changes to the same files
	for path := range j.batch.Earlier {
		from, again := next.Earlier[path]
		if !again {
			from = cmp.Or(next.until, now).Listed(path)
		}
		mixed = mixed || version(from) != version(j.after.Listed(path))
	}
	next.absorb(j.batch, mixed)
}

func version(f *workspace.File) uint64 {
	if f == nil {
		return 0
	}
	return f.Version
}
