package read

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"squiggle/internal/fspath"
	"squiggle/internal/message"
	"squiggle/internal/textfile"
	"squiggle/internal/words"
)

const maxFileSize = 64 << 20

// load returns the text of a regular file.
func load(real, shown string) ([]byte, error) {
	// Merely opening a device can have an effect, so look first.
	info, err := os.Stat(real)
	if err != nil {
		return nil, explain(err, shown)
	}
	if err := refusal(info, shown); err != nil {
		return nil, err
	}
	// A pipe may have taken the file's place since, and must not block.
	f, err := os.OpenFile(real, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, explain(err, shown)
	}
	defer f.Close()
	raw := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := raw.ReadFrom(io.LimitReader(f, maxFileSize)); err != nil {
		return nil, explain(err, shown)
	}
	text, _, err := textfile.Decode(raw.Bytes())
	if err != nil {
		return nil, message.New("%s is a binary file of %s, and only text can be shown", shown, words.Count(raw.Len(), "byte")).
			WithHelp("use a tool that knows its format")
	}
	return text, nil
}

// refusal says why a file is not to be read, or returns nil.
func refusal(info fs.FileInfo, shown string) error {
	kind := "a special file"
	switch mode := info.Mode(); {
	case mode.IsRegular() && info.Size() > maxFileSize:
		return message.New("%s has %d MiB, and the most that can be read is %d MiB", shown, info.Size()>>20, maxFileSize>>20).
			WithHelp("take a part of it in the shell, with head, tail or grep")
	case mode.IsRegular():
		return nil
	case mode&fs.ModeNamedPipe != 0:
		kind = "a named pipe"
	case mode&fs.ModeDevice != 0:
		kind = "a device"
	case mode&fs.ModeSocket != 0:
		kind = "a socket"
	}
	return fmt.Errorf("%s is %s, and only regular files can be read", shown, kind)
}

// explain words an error of the system without the real path.
func explain(err error, shown string) error {
	switch {
	case fspath.IsAbsent(err):
		return fmt.Errorf("%s: %w", shown, fs.ErrNotExist)
	case errors.Is(err, syscall.ELOOP):
		return message.New("%s leads into a loop of symbolic links", shown).WithHelp("`ls -l` shows where each link points")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s cannot be read: %w", shown, err)
}
