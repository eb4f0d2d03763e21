package edit

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

func encoded(t *testing.T, enc encoding.Encoding, text string) string {
	t.Helper()
	raw, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// Replacing any ASCII character either does what it would do to the true text, or is refused.
func TestNoMultiByteCharacterIsSplit(t *testing.T) {
	for _, c := range []struct {
		enc   encoding.Encoding
		texts []string
	}{
		{japanese.ShiftJIS, []string{"表示", "ソフトの能力", "ｱ表 ｶﾅ 十", "錯"}},
		{japanese.EUCJP, []string{"表示する"}},
		{japanese.ISO2022JP, []string{"表示する"}},
		{simplifiedchinese.GBK, []string{"乗", "臺灣 淺談", "目录乗"}},
		{simplifiedchinese.GB18030, []string{"😀 ñ"}},
		{traditionalchinese.Big5, []string{"功", "許功蓋 程式"}},
		{korean.EUCKR, []string{"똠방각하 갂"}},
	} {
		for _, text := range c.texts {
			text = "// " + text + "\nlimit = 10\n"
			files := memory{"f": encoded(t, c.enc, text)}
			for r := '!'; r <= '~'; r++ {
				plan, err := Prepare(files, []Edit{{Path: "f", Old: string(r), New: "<>", All: true}})
				if err == nil && string(plan.Writes[0].After) != encoded(t, c.enc, strings.ReplaceAll(text, string(r), "<>")) {
					t.Errorf("%v %q: replacing %c gives %q", c.enc, text, r, plan.Writes[0].After)
				}
			}
			plan := prepared(t, files, Edit{Path: "f", Old: "limit = 10", New: "limit = 20"})
			if got := string(plan.Writes[0].After); got != encoded(t, c.enc, strings.Replace(text, "10", "20", 1)) {
				t.Errorf("%v %q: got %q", c.enc, text, got)
			}
		}
	}
}

func TestAnUnknownEncodingIsNamedAsTheCause(t *testing.T) {
	files := memory{"f": encoded(t, japanese.ShiftJIS, "a\n// 表示\n")}
	wantSays(t, refused(t, files, Edit{Path: "f", Old: `\`, New: "/"}), "f:2", "Shift JIS")
	wantSays(t, refused(t, files, Edit{Path: "f", Old: "a", New: "é"}), "ASCII")
	prepared(t, files, Edit{Path: "f", Old: "a\n// \u0095\\\u008e¦\n", New: "// \u0095\\\u008e¦\nb\n"})
}

func TestLatin1StaysEditable(t *testing.T) {
	for _, c := range []struct{ text, old, new string }{
		{"señor\n", "or", "al"},
		{"Müller\n", "ü", "ö"},
		{"ação\n", "ão", "ões"},
		{"über\n", "ber", "bel"},
		{"café", "café", "thé à côté"},
		{"© Zoë, 20°C\n", "C", "F"},
		{"£100\n", "100", "200"},
	} {
		plan := prepared(t, memory{"f": encoded(t, charmap.ISO8859_1, c.text)}, Edit{Path: "f", Old: c.old, New: c.new})
		if got := string(plan.Writes[0].After); got != encoded(t, charmap.ISO8859_1, strings.Replace(c.text, c.old, c.new, 1)) {
			t.Errorf("%q: got %q", c.text, got)
		}
	}
}
