package web

import (
	"path"
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk"
)

// split cuts a URL into its scheme, its user and host, and the rest.
func split(url string) (scheme, authority, rest string) {
	scheme, authority, ok := strings.Cut(url, "://")
	if rest, local := strings.CutPrefix(url, "file:/"); local && !strings.HasPrefix(rest, "/") {
		return "file", "", "/" + rest
	}
	if !ok || strings.ContainsAny(scheme, "/?#") {
		return "", "", url
	}
	if i := strings.IndexAny(authority, "/?#"); i >= 0 {
		authority, rest = authority[:i], authority[i:]
	}
	return strings.ToLower(scheme), authority, rest
}

// Scheme returns a URL's scheme in lower case, or "" if it has none.
func Scheme(url string) string {
	scheme, _, _ := split(url)
	return scheme
}

// hostname returns a server's name in lower case, without its port.
func hostname(authority string) string {
	if i := strings.LastIndexByte(authority, ':'); i > strings.LastIndexByte(authority, ']') {
		authority = authority[:i]
	}
	return strings.ToLower(authority)
}

// sameServer reports whether a password for from may go to to: that is the same
// server, and no less private.
func sameServer(from, to string) bool {
	before, here, _ := split(from)
	after, there, _ := split(to)
	return strings.EqualFold(here, there) && (before == after || after == "https")
}

// printable encodes the spaces, controls and bytes beyond ASCII in a URL.
func printable(url string) string {
	var out strings.Builder
	for _, c := range []byte(url) {
		if c > ' ' && c < 0x7f {
			out.WriteByte(c)
		} else {
			out.WriteString(strings.ToUpper(sdk.Sprintf("%%%02x", int(c))))
		}
	}
	return out.String()
}

// cutQuery separates a path from its query and fragment.
func cutQuery(rest string) (path, query string) {
	if i := strings.IndexAny(rest, "?#"); i >= 0 {
		return rest[:i], rest[i:]
	}
	return rest, ""
}

// Path returns a URL's path, as it is written.
func Path(url string) string {
	_, _, rest := split(url)
	path, _ := cutQuery(rest)
	return path
}

// Basename returns the last name in a URL's path.
func Basename(url string) string {
	name := Path(url)
	return name[strings.LastIndexByte(name, '/')+1:]
}

// Resolve returns the URL that a reference on the page at base stands for.
func Resolve(base, reference string) string {
	if scheme, _, _ := split(reference); scheme != "" {
		return reference
	}
	scheme, authority, rest := split(base)
	if strings.HasPrefix(reference, "//") {
		return scheme + ":" + reference
	}
	from, _ := cutQuery(rest)
	to, query := cutQuery(reference)
	switch {
	case to == "":
		to = from
	case to[0] != '/':
		folder := strings.HasSuffix(to, "/") || path.Base(to) == "." || path.Base(to) == ".."
		if to = path.Join("/", from[:strings.LastIndexByte(from, '/')+1], to); folder && to != "/" {
			to += "/"
		}
	}
	return scheme + "://" + authority + to + query
}

// Escape encodes text for a form.
func Escape(text string) string {
	var out strings.Builder
	for _, c := range []byte(text) {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', strings.IndexByte("_.-~", c) >= 0:
			out.WriteByte(c)
		case c == ' ':
			out.WriteByte('+')
		default:
			out.WriteString(strings.ToUpper(sdk.Sprintf("%%%02x", int(c))))
		}
	}
	return out.String()
}

// Unescape decodes each %XX.
func Unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

// WithoutLogin returns a URL without its user and password.
func WithoutLogin(url string) string {
	scheme, authority, rest := split(url)
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return scheme + "://" + authority[at+1:] + rest
	}
	return url
}
