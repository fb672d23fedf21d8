package filter

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/filter/internal/input"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

const urlParts = "fragment, hostname, netloc, password, path, port, query, scheme or username"

type urlsplit struct{ part string }

func (f *urlsplit) Declare(s *sdk.Spec) {
	s.Doc("The parts of a URL, or one of them.")
	s.String(&f.part, "query", "The one part to return: "+urlParts+".")
}

func (f *urlsplit) Apply(v any) (any, error) {
	rest, err := input.Text(v)
	if err != nil {
		return nil, err
	}
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r <= ' ' })
	for _, unsafe := range []string{"\t", "\r", "\n"} {
		rest = strings.ReplaceAll(rest, unsafe, "")
	}
	scheme, rest := cutScheme(rest)
	rest, fragment, _ := strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	netloc := ""
	if after, ok := strings.CutPrefix(path, "//"); ok {
		netloc, _, _ = strings.Cut(after, "/")
		path = after[len(netloc):]
	}
	username, password, hostPort := cutUser(netloc)
	hostname, port, err := cutPort(hostPort)
	parts := abi.DictOf("fragment", fragment, "hostname", hostname, "netloc", netloc, "password", password,
		"path", path, "port", port, "query", query, "scheme", scheme, "username", username)
	if f.part == "" {
		return parts, err
	}
	if part, ok := parts.Get(f.part); ok {
		return part, err
	}
	return nil, sdk.Errorf("unknown URL component %q: use %s", f.part, urlParts)
}

func cutScheme(url string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(url, ":")
	foreign := func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) && !strings.ContainsRune("+-.", r) }
	if !found || !isLetter(url[0]) || strings.ContainsFunc(scheme, foreign) {
		return "", url
	}
	return strings.ToLower(scheme), rest
}

// cutUser gives nil for a part that is absent, as cutPort does.
func cutUser(netloc string) (username, password any, hostPort string) {
	at := strings.LastIndexByte(netloc, '@')
	if at < 0 {
		return nil, nil, netloc
	}
	name, secret, found := strings.Cut(netloc[:at], ":")
	if found {
		password = secret
	}
	return name, password, netloc[at+1:]
}

func cutPort(hostPort string) (hostname, port any, err error) {
	host, digits, _ := strings.Cut(hostPort, ":")
	if strings.ContainsAny(hostPort, "[]") {
		inside, after, closed := strings.Cut(hostPort[1:], "]")
		if hostPort[0] != '[' || !closed || after != "" && after[0] != ':' || !strings.Contains(inside, ":") {
			return nil, nil, sdk.Errorf("the URL's host has brackets, but is not an IPv6 address in them")
		}
		host, digits = inside, strings.TrimPrefix(after, ":")
	}
	if name, _, _ := strings.Cut(host, "%"); host != "" {
		hostname = strings.ToLower(name) + host[len(name):] // an IPv6 zone keeps its case
	}
	if digits == "" {
		return hostname, nil, nil
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return nil, nil, sdk.Errorf("the URL's port is not a number from 0 to 65535")
	}
	return hostname, int(n), nil
}

type urlencode struct{}

func (urlencode) Declare(s *sdk.Spec) {
	s.Doc("Text escaped for a URL's path, or a dict or list of pairs as a query.")
}

func (urlencode) Apply(v any) (any, error) {
	pairs, ok := v.(abi.Dict)
	if items, isList := v.([]any); isList {
		for _, item := range items {
			pair, _ := item.([]any)
			if len(pair) != 2 {
				return nil, sdk.Errorf("each item of the list must be a pair")
			}
			pairs = append(pairs, abi.Pair{Key: pair[0], Value: pair[1]})
		}
	} else if !ok {
		return percentEncode(v, false)
	}
	fields := make([]string, len(pairs))
	for i, pair := range pairs {
		key, err := percentEncode(pair.Key, true)
		if err != nil {
			return nil, err
		}
		text, err := percentEncode(pair.Value, true)
		if err != nil {
			return nil, err
		}
		fields[i] = key + "=" + text
	}
	return strings.Join(fields, "&"), nil
}

func percentEncode(v any, inQuery bool) (string, error) {
	const hex = "0123456789ABCDEF"
	text, err := input.Printed(v)
	var out []byte
	for _, c := range []byte(text) {
		switch {
		case isAlphanumeric(c) || strings.IndexByte("_.-~", c) >= 0 || c == '/' && !inQuery:
			out = append(out, c)
		case c == ' ' && inQuery:
			out = append(out, '+')
		default:
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out), err
}

type urldecode struct{}

func (urldecode) Declare(s *sdk.Spec) {
	s.Doc("The text that a URL's escapes stand for. A + is a space.")
}

func (urldecode) Apply(v any) (any, error) {
	text, err := input.Text(v)
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string([]rune(string(out))), err // what is not UTF-8 becomes U+FFFD
}
