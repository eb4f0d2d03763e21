package scratch

import (
	"encoding/binary"
	"os"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// linkFolder makes a junction, which needs no privilege. Only a symbolic link can lead to another machine.
func linkFolder(target, link string) error {
	if strings.HasPrefix(target, `\\`) {
		return os.Symlink(target, link)
	}
	if err := os.Mkdir(link, 0o755); err != nil {
		return err
	}
	if err := setReparsePoint(link, mountPoint(target)); err != nil {
		_ = os.Remove(link)
		return &os.LinkError{Op: "junction", Old: target, New: link, Err: err}
	}
	return nil
}

// mountPoint gives a REPARSE_DATA_BUFFER: the offset and length of the kernel's name and of the shown one, and then both.
func mountPoint(target string) []byte {
	kernel, shown := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	body := []uint16{0, uint16(2 * len(kernel)), uint16(2*len(kernel) + 2), uint16(2 * len(shown))}
	body = append(append(append(append(body, kernel...), 0), shown...), 0)
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	data, _ = binary.Append(data, binary.LittleEndian, append([]uint16{uint16(2 * len(body)), 0}, body...))
	return data
}

func setReparsePoint(dir string, data []byte) error {
	f, err := os.OpenFile(dir, os.O_WRONLY|windows.O_FILE_FLAG_OPEN_REPARSE_POINT|windows.O_FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return windows.DeviceIoControl(windows.Handle(f.Fd()), windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)),
		nil, 0, new(uint32), nil)
}
