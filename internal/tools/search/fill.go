package search

import "context"

// startFill follows a search. Remembering a file takes several times as long as searching it, so no
// answer waits for that. It takes over from an earlier fill, whose table may be out of date.
func (x *Index) startFill() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.stopFill()
	ctx, cancel := context.WithCancel(context.Background())
	t := x.latest
	x.stopFill = cancel
	x.fills.Go(func() { t.fill(ctx) })
}

// fill remembers the files that searches have had to read. It leaves the other processors to the agent.
func (t *table) fill(ctx context.Context) {
	l := &loader{root: t.snapshot.Root(), limit: maxFileSize}
	defer l.close()
	for _, f := range t.listed {
		if !f.wanted.Load() {
			continue
		}
		if ctx.Err() != nil {
			return
		}
		f.wanted.Store(false)
		if f.isKnownBinary() {
			if r, err := l.read(f.path, nil); err == nil {
				f.rememberBinary(r)
			}
		} else if r, text, err := l.decode(f); err == nil {
			f.rememberText(r, text)
		}
	}
}
