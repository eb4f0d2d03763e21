package service

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"squiggle/internal/access"
	"squiggle/internal/agent/guide"
	"squiggle/internal/agent/ledger"
	"squiggle/internal/agent/report"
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

// A library keeps the workspace's guides current.
type library struct {
	service *Service
	guides  *guide.Library
	loading atomic.Bool                   // in the background
	policy  atomic.Pointer[access.Policy] // of the last load
	untold  *occasions                    // needs mu
}

func openLibrary(s *Service) *library { return &library{service: s, untold: openOccasions(s.options)} }

// changed hears of all changes, and of those among them whose agent is known. It is called with mu held.
func (l *library) changed(changes []workspace.Change, owned []ledger.Owned) {
	if l.guides == nil { // the service is opening
		l.guides = guide.Open(l.service.now)
	}
	for _, c := range changes {
		l.guides.Update(c.Path, c.After)
	}
	if len(owned) == 0 || l.guides.Empty() {
		return
	}
	paths := map[*ledger.Agent][]string{}
	for _, o := range owned {
		if (o.After == nil || !o.After.Ignored) && (o.Before == nil || !o.Before.Ignored) { // not what a build writes
			paths[o.Agent] = append(paths[o.Agent], o.Path)
		}
	}
	for agent, list := range paths {
		l.untold.of(agent).Add(guide.Occasion{Paths: list})
	}
	l.untold.save(l.service.ledger)
}

// guides points an agent to those that an event fires. batches says whether its
// host tells the end of a batch, and told is what the reply has so far.
func (r *request) guides(agent *ledger.Agent, e wire.Event, batches bool, told string) string {
	l := r.library
	if e.Start == wire.Compacted {
		r.locked(func() { agent.Guided = nil })
	}
	if l.policy.Swap(r.policy) != r.policy {
		l.guides.Reconsider()
	}
	if l.guides.Empty() {
		return ""
	}
	speaks := e.Kind == wire.Prompt || e.Kind == wire.AfterBatch || e.Kind == wire.AfterCall && !batches ||
		e.Kind == wire.TurnStop && told != "" // which is held
	if n := l.guides.Unread(); !r.options.Resident && n > mostWithoutDaemon {
		r.locked(func() {
			note := fmt.Sprintf("no guide fires here: there are %d, and more than %d need the daemon", n, mostWithoutDaemon)
			if !slices.Contains(agent.Notes, note) {
				agent.Notes = append(agent.Notes, note)
			}
		})
		return ""
	}
	ready := (speaks || r.options.Resident) && r.loadGuides()
	if !speaks && e.Kind != wire.AfterCall {
		return ""
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	defer l.untold.save(r.ledger)
	untold := l.untold.of(agent)
	untold.Add(guide.Occasion{Prompts: []string{e.Prompt}, Errors: []string{told}})
	for _, call := range untold.unanswered(e, speaks) {
		untold.Add(r.occasionOf(call))
	}
	if !speaks || !ready {
		return ""
	}
	occasion := untold.Occasion
	text, whole := r.point(agent, occasion, report.HookBudget-len(told)-1)
	if whole {
		untold.Occasion = guide.Occasion{}
	}
	r.retract = append(r.retract, func() { l.untold.of(agent).Add(occasion) })
	return text
}

// loadGuides reports whether all guides have been read.
func (r *request) loadGuides() bool {
	l := r.library
	load := func() { l.guides.Load(r.Service.ctx, hiddenBy(r.policy, r.abs)) }
	if !r.options.Resident || l.guides.Unread() <= loadedInline {
		load()
		return true
	}
	if l.loading.CompareAndSwap(false, true) {
		r.background.Go(func() {
			var err error
			defer r.survive(&err)
			defer l.loading.Store(false)
			load()
		})
	}
	return false
}

// hiddenBy tells the files that a policy keeps from being read, by their own names or through links.
func hiddenBy(policy *access.Policy, abs func(string) string) func(*workspace.File) bool {
	return func(f *workspace.File) bool {
		if f.Mode&fs.ModeSymlink == 0 {
			return policy.Hidden(f.Path)
		}
		_, err := policy.Read(abs(f.Path))
		return err != nil
	}
}

func (r *request) occasionOf(call wire.Call) guide.Occasion {
	shown := slices.DeleteFunc(guide.Reads(call.Command, cmp.Or(call.Dir, r.Caller.Cwd)), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.IsDir()
	})
	o := guide.Occasion{Paths: r.inWorkspace(slices.Concat(call.Paths, shown)), Commands: []string{call.Command}}
	o.Paths = slices.DeleteFunc(o.Paths, func(path string) bool { return path == "." })
	// A model often pipes errors into tail, which succeeds.
	if call.Failed || hidesStatus(call.Command) && strings.Contains(call.Command, "2>&1") {
		o.Errors = []string{call.Output}
	}
	return o
}

// point words what an occasion fires in room bytes, and reports whether all of it fitted. It needs mu.
func (r *request) point(agent *ledger.Agent, o guide.Occasion, room int) (text string, whole bool) {
	say := func(key, line string) bool {
		if len(text)+len(line)+1 > room {
			return len(line) >= report.HookBudget // what never fits is not waited for
		}
		if agent.Guided == nil {
			agent.Guided = map[string]bool{}
		}
		agent.Guided[key], text = true, report.Join(text, line)
		r.retract = append(r.retract, func() { delete(agent.Guided, key) })
		return true
	}
	start, _ := r.rel(r.Caller.Project)
	for _, g := range r.library.guides.Match(o, guidesAtOnce, func(g *guide.Guide) bool {
		return !agent.Guided[g.Path] && !slices.Contains(o.Paths, g.Path) && !g.LoadedBy(r.Caller.Host, start) && r.mayRead(g.Path)
	}) {
		if !say(g.Path, g.Pointer(r.show(g.Path))) {
			return text, false
		}
		r.remarks = append(r.remarks, remark{guided, g.Path, g.Description})
	}
	for _, path := range o.Paths { // a broken guide is named to the agent that has it in hand
		if fault := r.library.guides.Broken(path); fault != nil && !agent.Guided[fault.Error()] && r.mayRead(path) {
			whole = say(fault.Error(), "squiggle: "+fault.Message(r.show(path), "this guide is skipped"))
			return text, whole
		}
	}
	return text, true
}

func (r *request) mayRead(path string) bool {
	_, err := r.policy.Read(r.abs(path))
	return err == nil
}
