package jmespath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
)

// The kinds of token that are not punctuation, which is its own kind.
const (
	nameToken    = "name"
	quotedToken  = "quoted name"
	numberToken  = "number"
	literalToken = "literal"
	endToken     = "end"
)

type token struct {
	kind  string
	value any
	at    int
}

const (
	digits  = "0123456789"
	letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func lex(query string) ([]token, error) {
	var tokens []token
	for rest := query; ; {
		rest = strings.TrimLeft(rest, " \t\r\n")
		at := len(query) - len(rest)
		if rest == "" {
			return append(tokens, token{kind: endToken, at: at}), nil
		}
		t, size, err := scan(rest)
		if err != nil {
			return nil, fmt.Errorf("column %d: %w", at+1, err)
		}
		t.at = at
		tokens, rest = append(tokens, t), rest[size:]
	}
}

func scan(s string) (t token, size int, err error) {
	run := func(set string) int { return len(s) - len(strings.TrimLeft(s[1:], set)) }
	switch first := s[:1]; {
	case strings.ContainsAny(first, letters):
		size = run(letters + digits)
		return token{kind: nameToken, value: s[:size]}, size, nil
	case strings.ContainsAny(first, "-"+digits):
		size = run(digits)
		n, err := strconv.Atoi(s[:size])
		if err != nil {
			return t, 0, fmt.Errorf("%q is not an index; put a name with a hyphen in double quotes", s[:size])
		}
		return token{kind: numberToken, value: n}, size, nil
	case strings.ContainsAny(first, "\"'`"):
		return scanQuoted(s)
	}
	for mark := range strings.FieldsSeq("[] [? || && == != <= >= . * , : @ & | ! < > ( ) [ ] { }") {
		if strings.HasPrefix(s, mark) {
			return token{kind: mark}, len(mark), nil
		}
	}
	return t, 0, fmt.Errorf("unexpected %.1q", s)
}

func scanQuoted(s string) (t token, size int, err error) {
	quote, end := s[:1], 1
	for ; end < len(s) && s[end] != s[0]; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	if end >= len(s) {
		return t, 0, errors.New("a " + quote + " is never closed")
	}
	inside := strings.ReplaceAll(s[1:end], `\`+quote, quote)
	switch t.kind = literalToken; quote {
	case "'":
		t.value = inside
	case `"`:
		t.kind = quotedToken
		t.value, err = pyjson.Decode([]byte(s[:end+1]))
	default:
		// The older form `text`, without JSON's quotes, is all over real playbooks.
		if t.value, err = pyjson.Decode([]byte(inside)); err != nil {
			t.value, err = pyjson.Decode([]byte(`"` + strings.TrimLeft(inside, " \t\r\n") + `"`))
		}
	}
	return t, end + 1, err
}
