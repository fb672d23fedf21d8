package helper

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/drover-run/drover/sdk/abi"
)

func init() {
	register(func(_ context.Context, op *abi.Recode) (err error) {
		op.Recoded, err = Recode(op.Data, op.From, op.To)
		return err
	})
}

// Recode converts text between encodings that have Python's names. An empty name
// is UTF-8.
func Recode(data, from, to string) (string, error) {
	source, err := findEncoding(from)
	if err != nil {
		return "", err
	}
	target, err := findEncoding(to)
	if err != nil {
		return "", err
	}
	if source != nil {
		if data, err = decode(data, source); err != nil {
			return "", fmt.Errorf("the text is not valid %s", from)
		}
	}
	if target == nil {
		return data, nil
	}
	encoded, err := target.NewEncoder().String(data)
	if err != nil || !utf8.ValidString(data) {
		return "", fmt.Errorf("the text has a character that %s cannot encode", to)
	}
	return encoded, nil
}

// decode refuses bytes for which the decoder would put a replacement character.
func decode(data string, e encoding.Encoding) (string, error) {
	text, err := e.NewDecoder().String(data)
	if err != nil || !strings.ContainsRune(text, utf8.RuneError) {
		return text, err
	}
	if again, err := e.NewEncoder().String(text); err != nil || again != data {
		return "", encoding.ErrInvalidUTF8
	}
	return text, nil
}

// findEncoding returns nil for UTF-8, whose bytes pass as they are.
func findEncoding(name string) (encoding.Encoding, error) {
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	switch plain {
	case "", "utf8", "u8":
		return nil, nil
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	}
	candidates := []string{name, plain, strings.ReplaceAll(name, "_", "-")}
	for python, iana := range map[string]string{
		"ascii": "us-ascii", "utf16": "utf-16", "iso8859": "iso-8859-", "cp125": "windows-125", "koi8": "koi8-",
		"euc": "euc-", "sjis": "shift_jis", "shiftjis": "shift_jis", "macroman": "macintosh", "latin9": "latin-9",
		// Windows' code pages of East Asia, by Python's names and by .NET's.
		"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5", "gb2312": "gbk", "ksc56011987": "euc-kr",
	} {
		if rest, ok := strings.CutPrefix(plain, python); ok {
			candidates = append(candidates, iana+rest)
		}
	}
	for _, candidate := range candidates {
		if e, _ := ianaindex.IANA.Encoding(candidate); e != nil {
			return e, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}
