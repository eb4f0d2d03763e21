package atomicwrite

import (
	"bytes"
	"errors"
	"os"
)

// sector is the smallest unit at which a kill or a power cut tears a write.
const sector = 512

// overwrite gives the file a new text through its own inode. What the file grows by is written
// first, so that a full disk is met before any old byte is lost.
func (f *file) overwrite(text []byte, step func()) (err error) {
	out, err := f.root.OpenFile(f.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	info, err := out.Stat()
	if err != nil {
		return err
	}
	shared := min(info.Size(), int64(len(text)))
	if _, err := out.WriteAt(text[shared:], shared); err != nil {
		return errors.Join(err, out.Truncate(info.Size()))
	}
	step()
	if _, err := out.WriteAt(text[:shared], 0); err != nil {
		return err
	}
	step()
	if err := out.Truncate(int64(len(text))); err != nil {
		return err
	}
	return out.Sync()
}

// isTorn reports whether text is what an interrupted overwrite leaves, in either direction: whole
// sectors of Before and of After. It is this strict so that a user's edit is not taken for one.
func (f *file) isTorn(text []byte) bool {
	short, long := f.Before, f.After
	if len(short) > len(long) {
		short, long = long, short
	}
	n := len(text)
	if !f.InPlace || n < len(short) || n > len(long) || n != len(short) && n != len(long) && n%sector != 0 {
		return false
	}
	for from := 0; from < len(short); from += sector {
		to := min(from+sector, len(short))
		if !bytes.Equal(text[from:to], short[from:to]) && !bytes.Equal(text[from:to], long[from:to]) {
			return false
		}
	}
	return bytes.Equal(text[len(short):], long[len(short):n])
}
