package textfile

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"
)

var samples = []struct {
	raw, text string
	charset   charset
}{
	{"", "", plainUTF8},
	{"señor\r\n", "señor\r\n", plainUTF8},
	{"\xef\xbb\xbfk\n", "k\n", plainUTF8},
	{"\xff\xfek\x00\r\x00\n\x00", "k\r\n", utf16LE},
	{"\xfe\xff\x00k\xd8\x3d\xde\x00", "k😀", utf16BE},
	{"k\x00=\x00\xe9\x00\r\x00\n\x00", "k=é\r\n", utf16LE},
	{"\x00k\x00=\x00v\x00\n", "k=v\n", utf16BE},
	{"se\xf1or\n", "señor\n", latin1},
	{"señor \xf1\n", "señor \U0010FEF1\n", strayUTF8},
	{"\xef\xbb\xbf\xf1", "\U0010FEF1", strayUTF8},
	{"\U0010FEF1\xf1", "ô\u008f»±ñ", latin1},
}

func TestDecode(t *testing.T) {
	for _, s := range samples {
		text, enc, err := Decode([]byte(s.raw))
		if err != nil || string(text) != s.text || enc.charset != s.charset {
			t.Errorf("Decode(%q) = %q, %v, %v; want %q, %v", s.raw, text, enc, err, s.text, s.charset)
		}
	}
}

func TestBinary(t *testing.T) {
	for _, raw := range []string{
		"a\x00b", "\x89\x01\x02\x03\x04", "\xff\xfe\x00\x00k\x00\x00\x00",
		"\xff\xfek", "\xff\xfe\x3d\xd8", "\xff\xfe\x3d\xd8k\x00",
		"a\x00b\x00", "one\x00two\x00six\x00ten\x00one\x00two\x00six\x00ten\x00", "a\x00\x01\x00b\x00\n\x00", "k\x00\x00\x00\n\x00\x00\x00",
	} {
		if _, _, err := Decode([]byte(raw)); !errors.Is(err, ErrBinary) {
			t.Errorf("Decode(%q): %v, want ErrBinary", raw, err)
		}
	}
}

func TestPlainTextIsNotCopied(t *testing.T) {
	raw := []byte("señor")
	if text, _, _ := Decode(raw); &text[0] != &raw[0] {
		t.Error("Decode copied plain UTF-8")
	}
}

func TestEncodeNamesWhatDoesNotFit(t *testing.T) {
	_, enc, _ := Decode([]byte("se\xf1or"))
	if _, err := enc.Encode([]byte("5 €")); err == nil || !strings.Contains(err.Error(), "Latin-1 cannot hold U+20AC") {
		t.Errorf("got %v", err)
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, s := range samples {
		f.Add([]byte(s.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		text, enc, err := Decode(raw)
		if err != nil {
			return
		}
		if StartsBinary(raw[:min(len(raw), 1<<10)]) {
			t.Fatalf("%q is text, and starts as binary", raw)
		}
		back, err := enc.Encode(text)
		if err != nil || !bytes.Equal(back, raw) || !utf8.Valid(text) {
			t.Fatalf("%q as %v is %q, and back %q, %v", raw, enc, text, back, err)
		}
	})
}
