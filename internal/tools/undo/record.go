package undo

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"squiggle/internal/words"
	"squiggle/internal/workspace"
)

// Bounds on the new texts of one record that are stored at once, in case someone overwrites them.
// The others are on disk, and are stored by the undo that would remove them.
const (
	maxNewTexts    = 1000
	maxNewTextSize = 4 << 20
)

// maxSummed is the size above which a new file is not even read, so that undo leaves it.
const maxSummed = 2 << 30

// Record queues the changes that a call made between two snapshots.
func (j *Journal) Record(call Call, before, after *workspace.Snapshot, changes []workspace.Change) {
	at := j.now()
	j.enqueue(func() error {
		r := recorder{Journal: j, room: j.limits.bytes / 2, newTexts: maxNewTexts}
		var list []*change
		for _, c := range changes {
			if call.Command && c.Ignored() { // its output, or else a matter for Keep
				continue
			}
			described := r.describe(c)
			described.Folders = foldersWith(c, before, after)
			if described.Lost && c.After == nil && !j.isSecret(c.Path, c.Before.Text) {
				described.Before = r.movedSum(c.Before, changes)
				described.Lost = described.Before == ""
			}
			list = append(list, described)
		}
		if len(list) == 0 {
			return nil
		}
		return j.append(record{Time: at, Call: call, Changes: list})
	})
}

// Prompted queues the news that the user has sent a prompt. text is called later, and must give no secret.
func (j *Journal) Prompted(session string, text func() string) {
	at := j.now()
	j.enqueue(func() error {
		return j.append(record{Time: at, Call: Call{Session: session}, Prompt: prompt{at, words.Line(text(), maxQuoted)}})
	})
}

// Began queues the news that a command is about to run, so that undo does not pass over it in silence. line is like Prompted's text.
func (j *Journal) Began(call Call, line func() string) {
	at := j.now()
	j.enqueue(func() error { return j.append(record{Time: at, Call: call, Line: words.Line(line(), maxQuoted)}) })
}

// maxQuoted is how many bytes of a prompt or command are kept.
const maxQuoted = 80

// Unsure queues the news that files changed during a call, and are not known to be its work.
func (j *Journal) Unsure(call Call, changes []workspace.Change) {
	r := record{Time: j.now(), Call: call}
	if i := slices.IndexFunc(changes, func(c workspace.Change) bool { return !c.Ignored() }); i >= 0 {
		r.Unsure = name(changes[i].Path)
		j.enqueue(func() error { return j.append(r) })
	}
}

func isLink(f *workspace.File) bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// A recorder stores the texts of one record.
type recorder struct {
	*Journal
	room     int64
	newTexts int
}

// describe stores a change's texts. If the earlier one cannot be, the change is still recorded:
// otherwise the next undo would take back an older step than the user means.
func (r *recorder) describe(c workspace.Change) *change {
	if isLink(c.Before) || c.Before == nil && isLink(c.After) {
		return describeLink(c)
	}
	d := &change{Path: name(c.Path)}
	if isLink(c.After) {
		c.After = nil // the file is gone, and undo will find the link in its way
	}
	chmod := c.Before != nil && c.After != nil && c.Before.Version == c.After.Version
	if c.Before != nil && !chmod {
		d.Before = r.put(c.Before, d)
		d.Lost = d.Before == ""
	}
	if c.Before != nil {
		d.Mode = c.Before.Mode
	}
	if c.After == nil {
		return d
	}
	d.AfterMode = &c.After.Mode
	r.newTexts--
	if r.newTexts >= 0 && c.After.Size <= maxNewTextSize && !chmod {
		d.After = r.put(c.After, d)
	}
	switch {
	case d.After != "":
	case d.Lost && c.After.Size > maxNewTextSize: // as a long log, which is not worth reading at each step
		d.After = unknownSum
	default:
		d.After = r.sum(c.After)
	}
	if chmod {
		d.Before = d.After
	}
	return d
}

// put stores a version's text for a change, and gives its sum, or "" if it is not to be had or kept.
func (r *recorder) put(f *workspace.File, c *change) string {
	if f.Size > min(r.room, maxText) || r.isSecret(f.Path, f.Text) {
		return ""
	}
	text, err := f.Text()
	if err != nil {
		return ""
	}
	sum, err := r.store.texts.Put(text)
	if err == nil {
		c.Size, r.room = c.Size+f.Size, r.room-f.Size
	}
	return sum
}

// sum also reads a file that is too large for the workspace to, if that is still on disk.
func (r *recorder) sum(f *workspace.File) string {
	if sum, err := f.Sum(); err == nil {
		return sum
	}
	return r.sumOnDisk(name(f.Path), f.Size, f.ModTime)
}

// sumOnDisk gives a file's sum, if it still has the size and time that were seen.
func (j *Journal) sumOnDisk(path name, size int64, modTime time.Time) string {
	if size > maxSummed {
		return unknownSum
	}
	sum, readErr := copySum(io.Discard, j.abs(path))
	info, err := os.Lstat(j.abs(path))
	if readErr != nil || err != nil || info.Size() != size || !info.ModTime().Equal(modTime) {
		return unknownSum
	}
	return sum
}

// movedSum gives the sum of a file that went, if just one that came has its size and time, as after a move. Otherwise it is "".
func (r *recorder) movedSum(gone *workspace.File, changes []workspace.Change) string {
	var twins []*workspace.File
	for _, c := range changes {
		if c.After != nil && c.After.Size == gone.Size && c.After.ModTime.Equal(gone.ModTime) {
			twins = append(twins, c.After)
		}
	}
	if len(twins) != 1 {
		return ""
	}
	return strings.TrimPrefix(r.sum(twins[0]), unknownSum)
}

// describeLink describes a change to a link. A snapshot sees through links, so it may be only the target that changed.
func describeLink(c workspace.Change) *change {
	d := &change{Path: name(c.Path), Link: true}
	if c.Before != nil {
		d.Before, _ = c.Before.Sum() // without it, the link is taken to have changed
	}
	if c.After != nil {
		if sum, _ := c.After.Sum(); sum == d.Before {
			d.Before = "" // it leads to another file with the same text
		}
	}
	d.Lost = c.Before != nil && d.Before == ""
	return d
}

// foldersWith counts the folders above a file that came or went with it. A snapshot does not know ignored ones.
func foldersWith(c workspace.Change, before, after *workspace.Snapshot) (n int) {
	without := before
	if c.After == nil {
		without = after
	}
	if c.Before != nil && c.After != nil || c.Ignored() {
		return 0
	}
	for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
		if _, there := slices.BinarySearch(without.Folders(), dir); there {
			break
		}
		n++
	}
	return n
}
