package observe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"squiggle/internal/access"
	"squiggle/internal/agent/guide"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
	"squiggle/internal/agent/request"
	"squiggle/internal/agent/tracker"
	"squiggle/internal/background"
	"squiggle/internal/message"
	"squiggle/internal/shell"
	"squiggle/internal/trace"
	"squiggle/internal/wire"
	"squiggle/internal/workspace"
)

const (
	guidesAtOnce = 3
	// loadedInline is how many guides a hook reads itself, in some tens of milliseconds.
	// A daemon reads more in the background, and what they would have fired is told afterwards.
	loadedInline = 2000
	// mostWithoutDaemon bounds the reading where every event starts afresh.
	mostWithoutDaemon = 10_000
)

// Guides points agents to the guides that their work fires.
type Guides struct {
	noop
	library    *guide.Library
	records    *records[guideRecord]
	background *background.Group
	resident   bool
	loading    atomic.Bool
	policy     atomic.Pointer[access.Policy] // of the last load
}

type guideRecord struct {
	// Activity is what the agent has done since it could last be pointed to guides.
	guide.Activity
	// Answered has the calls that were answered one by one, before their host was known to send batches.
	Answered []string `json:"answered,omitempty"`
	// Guided has the guides that have fired, or been named as broken, since the last compaction.
	Guided map[string]bool `json:"guided,omitempty"`
}

// OpenGuides starts from the workspace as it is before the first sync.
func OpenGuides(stateDir string, start *workspace.Snapshot, group *background.Group, resident bool) *Guides {
	records := openRecords[guideRecord](stateDir, "guides.1.json")
	return &Guides{library: guide.Open(start), records: records, background: group, resident: resident}
}

// Changed implements Observer.
func (g *Guides) Changed(u tracker.Update) {
	paths := map[ledger.Key][]string{}
	for _, c := range u.Changes {
		g.library.Update(c.Path, c.After)
		if c.Certain && !c.Ignored() { // not what a build writes
			paths[c.Agent] = append(paths[c.Agent], c.Path)
		}
	}
	for agent, list := range paths {
		if !g.library.Empty() {
			g.records.update(agent, func(record *guideRecord) { record.Add(guide.Activity{Paths: list}) })
		}
	}
}

// Finish implements Observer.
func (g *Guides) Finish(r *request.Request, now *workspace.Snapshot) {
	if r.Kind == "" {
		return
	}
	g.records.prune(r)
	if r.Event.Start == wire.Compacted {
		g.records.update(r.Agent.Key, func(record *guideRecord) { record.Guided = nil })
	}
	if g.policy.Swap(r.Policy) != r.Policy {
		g.library.Reconsider()
	}
	if g.library.Empty() {
		return
	}
	if n := g.library.Unread(); !g.resident && n > mostWithoutDaemon {
		r.Agent.Note(fmt.Sprintf("no guide fires here: there are %d, and more than %d need the daemon", n, mostWithoutDaemon))
		return
	}
	speaks := r.Reports && r.Kind != wire.TaskDone || r.Reply.Hold
	ready := (speaks || g.resident) && g.load(r)
	if !speaks && r.Kind != wire.AfterCall {
		return
	}
	activities := map[string]guide.Activity{}
	for _, call := range r.Calls {
		activities[call.ID] = activityOf(r, call)
	}
	var due guideRecord
	g.records.update(r.Agent.Key, func(record *guideRecord) {
		record.Add(guide.Activity{Prompts: []string{r.Event.Prompt}, Errors: []string{r.Reply.Model.Render()}})
		for _, call := range record.unanswered(r, speaks) {
			record.Add(activities[call.ID])
		}
		due = guideRecord{Activity: record.Activity, Guided: maps.Clone(record.Guided)}
	})
	if speaks && ready {
		g.point(r, now, due)
	}
}

// Close implements Observer.
func (g *Guides) Close() error { return g.records.Close() }

// unanswered gives the calls of an event that no earlier reply has covered.
func (record *guideRecord) unanswered(r *request.Request, speaks bool) []request.Call {
	calls := slices.Clone(r.Calls)
	switch {
	case r.Kind == wire.AfterBatch:
		calls = slices.DeleteFunc(calls, func(call request.Call) bool { return slices.Contains(record.Answered, call.ID) })
		record.Answered = nil
	case speaks:
		for _, call := range calls {
			const longestBatch = 32
			record.Answered = append(record.Answered[max(0, len(record.Answered)-longestBatch):], call.ID)
		}
	}
	return calls
}

// load reports whether all guides have been read.
func (g *Guides) load(r *request.Request) bool {
	if !g.resident || g.library.Unread() <= loadedInline {
		g.library.Load(context.Background(), r.Hides)
		return true
	}
	if g.loading.CompareAndSwap(false, true) {
		g.background.Go(func(ctx context.Context) {
			defer g.loading.Store(false)
			g.library.Load(ctx, r.Hides)
		})
	}
	return false
}

func activityOf(r *request.Request, call request.Call) guide.Activity {
	shown := slices.DeleteFunc(guide.Reads(call.Line, cmp.Or(call.Dir, r.Caller.Cwd)), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.IsDir()
	})
	activity := guide.Activity{Paths: slices.Concat(call.Files, r.InWorkspace(shown...)), Commands: []*shell.Line{call.Line}}
	activity.Paths = slices.DeleteFunc(activity.Paths, func(path string) bool { return path == "." })
	if call.Command == "" && call.Grep == nil && call.Shows == nil && !call.Own && !strings.HasPrefix(call.Tool, "mcp") {
		activity.Opened = call.Files
	}
	// A model often pipes errors into tail, which succeeds.
	if call.Failed || call.Line.HidesStatus() && call.Line.MergesErrors() {
		activity.Errors = []string{call.Output}
	}
	return activity
}

func (g *Guides) markGuided(r *request.Request, key string) {
	g.records.update(r.Agent.Key, func(record *guideRecord) {
		if record.Guided == nil {
			record.Guided = map[string]bool{}
		}
		record.Guided[key] = true
	})
}

// point tells what a record's activity fires. If that does not all fit, the activity waits for the next reply.
func (g *Guides) point(r *request.Request, now *workspace.Snapshot, due guideRecord) {
	tell := func(key string, m message.Message) (dealtWith bool) {
		if size := (message.List{m}).Size(); size > r.Room() {
			return size > report.HookBudget // what never fits is not waited for
		}
		r.Tell(m)
		g.markGuided(r, key)
		return true
	}
	start, _ := r.Rel(r.Caller.Project)
	session := guide.Session{Loads: r.Caller.Abilities().Loads, Start: start, Has: func(name string) bool { return now.Listed(name) != nil }}
	loaded := g.library.Loaded(session, due.Opened)
	for _, shown := range loaded {
		if !due.Guided[shown.Path] {
			g.markGuided(r, shown.Path)
		}
	}
	for _, fired := range g.library.Match(due.Activity, guidesAtOnce, func(g *guide.Guide) bool {
		return !due.Guided[g.Path] && !slices.Contains(due.Paths, g.Path) && !slices.Contains(loaded, g) && session.Needs(g) && r.MayRead(g.Path)
	}) {
		if !tell(fired.Path, fired.Pointer(r.Show(fired.Path))) {
			return
		}
		r.Remark(trace.Guide, fired.Path, fired.Description)
	}
	for _, path := range due.Paths { // a broken guide is named to the agent that has it in hand
		if fault := g.library.Broken(path); fault != nil && !due.Guided[fault.Error()] && r.MayRead(path) {
			if !tell(fault.Error(), fault.Message(r.Show(path), "this guide is skipped")) {
				return
			}
			break
		}
	}
	g.records.update(r.Agent.Key, func(record *guideRecord) { record.Activity = guide.Activity{} })
}
