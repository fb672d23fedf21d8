package helper

import (
	"slices"
	"testing"
)

// The answers are Python's.

func TestWords(t *testing.T) {
	for line, want := range map[string][]string{
		`a\ b "c\d\"" 'e\' "" x#y`: {"a b", `c\d"`, `e\`, "", "x#y"},
		`"a\\b"`:                   {`a\b`},
		"a\\\nb":                   {"a\nb"},
		" \t":                      nil,
	} {
		if got, err := Words(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{`"open`, `'open`, `end\`} {
		if got, err := Words(line); err == nil {
			t.Errorf("%s: got %q, want an error", line, got)
		}
	}
}

func TestRecode(t *testing.T) {
	for name, pair := range map[string][2]string{
		"latin-1": {"é", "\xe9"}, "iso8859_15": {"é", "\xe9"}, "cp1252": {"€", "\x80"}, "cp437": {"é", "\x82"}, "mac_roman": {"é", "\x8e"},
		"utf-16": {"a", "\xff\xfea\x00"}, "utf_16_be": {"a", "\x00a"}, "utf-8-sig": {"a", "\xef\xbb\xbfa"}, "utf-32": {"a", "\xff\xfe\x00\x00a\x00\x00\x00"},
		"koi8_r": {"я", "\xd1"}, "shift_jis": {"あ", "\x82\xa0"}, "euc_jp": {"あ", "\xa4\xa2"}, "gbk": {"中", "\xd6\xd0"}, "ascii": {"a", "a"},
		"gb2312": {"中", "\xd6\xd0"}, "cp932": {"あ", "\x82\xa0"}, "cp950": {"中", "\xa4\xa4"}, "cp949": {"똠", "\x8c\x63"}, "ks_c_5601-1987": {"한", "\xc7\xd1"},
	} {
		encoded, encodeErr := Recode(pair[0], "", name)
		decoded, decodeErr := Recode(pair[1], name, "utf-8")
		if encoded != pair[1] || decoded != pair[0] {
			t.Errorf("%s: got %q, %v and %q, %v", name, encoded, encodeErr, decoded, decodeErr)
		}
	}
	for _, tc := range [][3]string{{"€", "", "latin-1"}, {"é", "", "ascii"}, {"\xe9", "ascii", ""}, {"a", "utf-16-le", ""}, {"a", "", "klingon"}} {
		if got, err := Recode(tc[0], tc[1], tc[2]); err == nil {
			t.Errorf("%q: got %q, want an error", tc, got)
		}
	}
}
