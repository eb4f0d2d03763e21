package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"squiggle/internal/lang"
)

const (
	reflogDepth = 500
	// markDepth entries tell a place in the log from one that looks the same,
	// as when a script switches to and fro within a second.
	markDepth = 8
)

// A reflog is the latest part of HEAD's log, newest first. An entry is "commit time message".
type reflog []string

func (r *repository) reflog() reflog {
	out, err := r.run("log", "--walk-reflogs", "--no-show-signature", "--max-count="+strconv.Itoa(reflogDepth),
		"--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	if err != nil || out == "" { // as before the first commit
		return nil
	}
	return strings.Split(strings.ToValidUTF8(strings.TrimSuffix(out, "\n"), "?"), "\n")
}

// mark returns enough of the log to find its present top again.
func (l reflog) mark() reflog { return l[:min(len(l), markDepth)] }

// since returns the entries that are newer than a mark.
func (l reflog) since(mark reflog) reflog {
	for i := range l {
		if n := min(len(l)-i, len(mark)); n > 0 && slices.Equal(l[i:i+n], mark[:n]) {
			return l[:i]
		}
	}
	if len(mark) == 0 || len(l) == reflogDepth {
		return l
	}
	return nil // the log was rewritten, so nothing can be told from it
}

// A move takes HEAD from one commit to another.
type move struct {
	from, to string
	// imports says that it brought existing work, where a commit records new work.
	imports bool
}

const importingCommands lang.List = "checkout switch pull merge rebase reset clone initial"

// moves reads entries as moves from a start, joining neighbours of one kind.
func (l reflog) moves(start string) []move {
	var moves []move
	for _, entry := range slices.Backward(l) {
		commit, rest, _ := strings.Cut(entry, " ")
		_, message, _ := strings.Cut(rest, " ")
		command, _, _ := strings.Cut(message, " ")
		imports := importingCommands.Has(strings.TrimSuffix(command, ":"))
		if n := len(moves); n > 0 && moves[n-1].imports == imports {
			moves[n-1].to = commit
		} else {
			moves = append(moves, move{start, commit, imports})
		}
		start = commit
	}
	return slices.DeleteFunc(moves, func(m move) bool { return m.from == m.to })
}

// A commit is the zero value where there is none.
type commit struct {
	id      string
	time    time.Time // to the second
	parents int
}

func (r *repository) head() commit {
	out, _ := r.run("log", "--no-show-signature", "--max-count=1", "--format=%H %ct %P", "HEAD", "--") // fails before the first commit
	fields := strings.Fields(out)
	if len(fields) < 2 {
		return commit{}
	}
	return commit{fields[0], time.Unix(0, parseTime(fields[1])), len(fields) - 2}
}

// madeSince reports whether a commit records new work. One that was fetched meanwhile has a new object, but an earlier date.
func (r *repository) madeSince(c commit, since time.Time) bool {
	const clockTick = 10 * time.Millisecond // by which a file's time can lag
	written := stampAt(filepath.Join(r.commonDir, "objects", c.id[:2], c.id[2:])).Mtime
	return c.parents <= 1 && !c.time.Before(since.Truncate(time.Second)) && written >= since.Add(-clockTick).UnixNano()
}

// advance gives HEAD's moves since the last call. Where the reflog is off, or a tool bypasses it, that is one move from end to end.
func (g *gitState) advance() []move {
	mark, from, since := g.synced, g.syncedHead, g.syncedAt
	g.syncedHead, g.syncedAt = g.head, time.Now()
	if len(g.log) > 0 {
		g.synced = g.log.mark()
	}
	if logged := g.log.since(mark); len(logged) > 0 {
		start := g.repo.emptyTree
		if len(mark) > 0 {
			start, _, _ = strings.Cut(mark[0], " ")
		}
		return logged.moves(start)
	}
	if from.id == g.head.id || from.id == "" || g.head.id == "" {
		return nil
	}
	return []move{{from.id, g.head.id, !g.repo.madeSince(g.head, since)}}
}

// attribute sets ByGit on the changes since the last call.
func (g *gitState) attribute(changes []Change) {
	moves, earlier := g.advance(), g.syncedIndex
	g.syncedIndex = g.index
	for i, c := range changes { // a sparse checkout takes files away and brings them back
		was, is := earlier.files[c.Path], g.index.files[c.Path]
		changes[i].ByGit = c.After == nil && is.sparse && !was.sparse || c.Before == nil && was.sparse && g.index.holds(c.After, is.oid)
	}
	if len(changes) == 0 || !slices.ContainsFunc(moves, func(m move) bool { return m.imports }) {
		return
	}
	imported := g.repo.imported(moves)
	for i, c := range changes {
		name := c.Path
		if target := cmp.Or(c.After, c.Before).content.target; target != "" && imported[name] == nil {
			name = target
		}
		changes[i].ByGit = c.ByGit || slices.ContainsFunc(imported[name], func(b placed) bool {
			if c.After == nil || b.oid == "" {
				return c.After == nil && b.oid == ""
			}
			return b.link && c.After.content.target != "" || g.index.holds(c.After, b.oid)
		})
		changes[i].Mixed = len(imported[name]) > 0 && !changes[i].ByGit
	}
}

// A placed blob is what a move left at a path. Its oid is "" for a deletion.
type placed struct {
	path, oid string
	link      bool
}

// imported lists by path what the moves brought in. A blob that one of them
// committed is new work, even if a later one, such as a rebase, put it back.
func (r *repository) imported(moves []move) map[string][]placed {
	imported, committed := map[string][]placed{}, map[placed]bool{}
	for _, m := range moves {
		for _, b := range r.placedBy(m) {
			if !m.imports {
				committed[b] = true
			} else if !committed[b] {
				imported[b.path] = append(imported[b.path], b)
			}
		}
	}
	return imported
}

// placedBy reads records of the form ":oldmode mode oldoid oid status\0path\0".
func (r *repository) placedBy(m move) []placed {
	// A failure credits git with nothing.
	out, _ := r.run("diff-tree", "-r", "-z", "--raw", "--no-renames", "--end-of-options", m.from, m.to, "--")
	var blobs []placed
	for parts := strings.Split(out, "\x00"); len(parts) >= 2; parts = parts[2:] {
		if fields := strings.Fields(parts[0]); len(fields) == 5 {
			b := placed{path: parts[1], link: fields[1] == linkMode}
			if fields[4] != "D" {
				b.oid = fields[3]
			}
			blobs = append(blobs, b)
		}
	}
	return blobs
}

const linkMode = "120000"

// holds reports whether a version is what git would check out for that blob.
func (x index) holds(f *File, oid string) bool {
	t := f.content.known()
	if e := x.files[f.Path]; t.oid == oid || e.converted && e.oid == oid && e.describes(t.stamp) {
		return true
	}
	text, err := f.Text()
	return err == nil && isBlob(text, oid)
}
