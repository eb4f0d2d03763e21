package lsp

import "testing"

func TestMapper(t *testing.T) {
	m := newMapper([]byte("\uFEFFa😀b\r\né\xffc\rd"))
	for _, c := range []struct {
		at                position
		offset, line, col int
	}{
		{position{0, 0}, 3, 1, 4},
		{position{0, 3}, 8, 1, 9},
		{position{1, 2}, 14, 2, 4},
		{position{2, 1}, 17, 2, 7},
	} {
		line, col := m.lineColAt(c.offset)
		if m.offset(c.at) != c.offset || m.position(c.offset) != c.at || line != c.line || col != c.col || offsetAt(m.text, line, col) != c.offset {
			t.Errorf("%+v: got offset %d, position %v, %d:%d", c, m.offset(c.at), m.position(c.offset), line, col)
		}
	}
	if line, end := m.offset(position{0, 99}), m.offset(position{9, 0}); line != 9 || end != 17 {
		t.Errorf("places out of range are at %d and %d, want 9 and 17", line, end)
	}
}
