package filter

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type base64Options struct {
	encoding string
	urlsafe  bool
}

func (o *base64Options) declare(s *sdk.Spec) {
	s.String(&o.encoding, "encoding", "The text's encoding, such as utf-16-le.").Default("utf-8")
	s.Bool(&o.urlsafe, "urlsafe", "Use - and _ for + and /.")
}

func recode(data, from, to string) (string, error) {
	if from == to {
		return data, nil
	}
	op := abi.Recode{Data: data, From: from, To: to}
	err := sdk.Help(&op)
	return op.Recoded, err
}

type b64encode struct{ base64Options }

func (f *b64encode) Declare(s *sdk.Spec) {
	s.Doc("Text in base 64.")
	f.declare(s)
}

func (f *b64encode) Apply(v any) (any, error) {
	text, err := input.Printed(v)
	if err == nil {
		text, err = recode(text, "utf-8", f.encoding)
	}
	if f.urlsafe {
		return base64.URLEncoding.EncodeToString([]byte(text)), err
	}
	return base64.StdEncoding.EncodeToString([]byte(text)), err
}

type b64decode struct{ base64Options }

func (f *b64decode) Declare(s *sdk.Spec) {
	s.Doc("The text that base 64 stands for. Characters outside its alphabet are passed over.")
	f.declare(s)
}

func (f *b64decode) Apply(v any) (any, error) {
	text, err := input.Printed(v)
	if err != nil {
		return nil, err
	}
	if data, err := base64.StdEncoding.DecodeString(text); err == nil { // as most input is, and quicker than sifting it
		return recode(string(data), f.encoding, "utf-8")
	}
	digits, padding := make([]byte, 0, len(text)), 0
	for i := range len(text) {
		switch c := text[i]; {
		case isAlphanumeric(c) || c == '+' || c == '/':
			digits, padding = append(digits, c), 0
		case f.urlsafe && c == '-':
			digits, padding = append(digits, '+'), 0
		case f.urlsafe && c == '_':
			digits, padding = append(digits, '/'), 0
		case c == '=':
			padding++
		}
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, digits)
	if err != nil || padding < -len(digits)&3 {
		return nil, sdk.Errorf("the input is not base 64: it is cut short, or lacks its closing = signs")
	}
	return recode(string(data), f.encoding, "utf-8")
}

func isAlphanumeric(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func digest(algorithm string, v any) (string, error) {
	text, err := input.Printed(v)
	if err != nil {
		return "", err
	}
	op := abi.Hash{Algorithm: algorithm, Data: text}
	err = sdk.Help(&op)
	return op.Hex, err
}

type hash struct{ algorithm string }

func (f *hash) Declare(s *sdk.Spec) {
	s.Doc("A digest of the input, in hexadecimal.")
	s.String(&f.algorithm, "hashtype", "The algorithm, such as sha256.").Default("sha1")
}

func (f *hash) Apply(v any) (any, error) { return digest(strings.ToLower(f.algorithm), v) }

type sha1 struct{}

func (sha1) Declare(s *sdk.Spec)      { s.Doc("The SHA-1 digest of the input, in hexadecimal.") }
func (sha1) Apply(v any) (any, error) { return digest("sha1", v) }

type md5 struct{}

func (md5) Declare(s *sdk.Spec)      { s.Doc("The MD5 digest of the input, in hexadecimal.") }
func (md5) Apply(v any) (any, error) { return digest("md5", v) }

type toUUID struct{ namespace string }

func (f *toUUID) Declare(s *sdk.Spec) {
	s.Doc("The version 5 UUID that the input names.")
	s.String(&f.namespace, "namespace", "A UUID to derive it from.").Default("361e6d51-faec-444a-9079-341386da8e2e")
}

func (f *toUUID) Apply(v any) (any, error) {
	digits := strings.ReplaceAll(strings.Trim(strings.TrimPrefix(f.namespace, "urn:uuid:"), "{}"), "-", "")
	var namespace []byte
	for ; len(digits) >= 2; digits = digits[2:] {
		b, err := strconv.ParseUint(digits[:2], 16, 8)
		if err != nil {
			break
		}
		namespace = append(namespace, byte(b))
	}
	if len(namespace) != 16 || digits != "" {
		return nil, sdk.Errorf("the namespace %q is not a UUID", f.namespace)
	}
	name, err := input.Printed(v)
	sum := sdk.SHA1(string(namespace) + name)
	variant := strings.IndexByte("0123456789abcdef", sum[16]) % 4
	return sum[:8] + "-" + sum[8:12] + "-5" + sum[13:16] + "-" + "89ab"[variant:variant+1] + sum[17:20] + "-" + sum[20:32], err
}

type quote struct{}

func (quote) Declare(s *sdk.Spec) { s.Doc("The input as one word for a POSIX shell.") }

func (quote) Apply(v any) (any, error) {
	if v == nil {
		v = ""
	}
	text, err := input.Printed(v)
	return sdk.Quote(text), err
}
