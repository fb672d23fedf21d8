// Package web makes HTTP requests from the target, through its curl or wget. Fill
// in a [Request] and call its Do.
//
// The program makes one exchange at a time, and redirects are followed here, so
// that they mean the same whichever it is. Addresses, headers and passwords reach
// it by a pipe or in a private file, never as arguments.
package web

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// A Request with nothing but a URL is a GET that checks certificates and
// follows redirects.
type Request struct {
	URL, Method string
	Headers     []abi.Header
	Body        *abi.Content
	BodyPath    string // a file on the target, in place of Body
	Output      string // a scratch file on the target for the response's body, in place of [Response.Body]
	OnlyJSON    bool   // the body of a success is wanted only if its type may be JSON

	User, Password string
	ForceBasic     bool // send them unasked
	Agent          string
	Timeout        int // seconds of silence; 0 for 30
	Since          time.Time
	Fresh          bool     // ask caches to stand aside
	Redirects      string   // all, safe, none, or "" for GET, HEAD and POST
	Unredirected   []string // the headers that stay behind at a redirect

	Insecure, NoProxy, NoNetrc, Compressed bool
	CA, Certificate, Key, Socket           string
	Ciphers                                []string

	proxy string // for the exchange at hand
}

// A Response is the end of a request.
type Response struct {
	URL     string
	Status  int    // -1 if there was no whole answer
	Message string // what happened, as Ansible words it
	Headers []abi.Header
	Cookies Jar
	Body    string

	Redirected bool
}

// Header returns the values of the named field, joined by commas.
func (r *Response) Header(name string) string { return header(r.Headers, name) }

func header(headers []abi.Header, name string) string {
	var values []string
	for _, h := range headers {
		if strings.EqualFold(h.Name, name) {
			values = append(values, h.Value)
		}
	}
	return strings.Join(values, ", ")
}

// Default adds a header, unless the request has one of that name.
func (q *Request) Default(name, value string) {
	if !slices.ContainsFunc(q.Headers, func(h abi.Header) bool { return strings.EqualFold(h.Name, name) }) {
		q.Headers = append(slices.Clip(q.Headers), abi.Header{Name: name, Value: value})
	}
}

func (q *Request) drop(names ...string) {
	q.Headers = slices.DeleteFunc(slices.Clone(q.Headers), func(h abi.Header) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(h.Name, name) })
	})
}

const maxRedirects = 10

// Do makes the request. Any status, and a server that cannot be reached, is a
// response; an error means that the target could not try.
func (q Request) Do(h *sdk.Host) (*Response, error) {
	if err := q.prepare(); err != nil {
		return nil, err
	}
	var environment proxies
	if !q.NoProxy && q.Socket == "" {
		var err error
		if environment, err = readProxies(h); err != nil {
			return nil, err
		}
	}
	var jar Jar
	for hop := 0; ; hop++ {
		sent := q
		sent.proxy = environment.choose(q.URL)
		if cookies := jar.forURL(q.URL); len(cookies) > 0 {
			sent.Default("Cookie", cookies.String())
		}
		if q.ForceBasic && q.User != "" {
			sent.drop("Authorization")
			sent.Default("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(q.User+":"+q.Password)))
			sent.User = ""
		}
		r, err := sent.exchange(h)
		if err != nil {
			return nil, err
		}
		jar = jar.take(r, h.Now)
		if r.Cookies, r.Redirected = jar, hop > 0; hop == maxRedirects || !q.follow(r) {
			return r, nil
		}
	}
}

func (q *Request) prepare() error {
	q.URL = strings.TrimSpace(q.URL)
	scheme, authority, _ := split(q.URL)
	if !slices.Contains([]string{"http", "https", "ftp", "file"}, scheme) {
		return sdk.Errorf("unknown url type: '%s'", q.URL).Fix("start it with http://, https://, ftp:// or file://")
	}
	if scheme == "ftp" { // only the URL can name its user
		q.User, q.Password, q.ForceBasic, q.NoNetrc = "", "", false, true
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		if q.URL = WithoutLogin(q.URL); q.User == "" {
			user, password, _ := strings.Cut(authority[:at], ":")
			q.User, q.Password = Unescape(user), Unescape(password)
		}
	}
	if q.Method == "" {
		q.Method = "GET"
	}
	if q.Timeout <= 0 {
		q.Timeout = 30
	}
	texts := q.URL + q.Method + q.User + q.Password + q.Agent
	for _, h := range q.Headers {
		texts += h.Name + h.Value
	}
	if strings.ContainsAny(texts, "\r\n\x00") {
		return sdk.Errorf("the URL, a header or a credential has a line break in it").Fix("pass the value through the trim filter")
	}
	return nil
}

// follow turns q into the request that r redirects to, if that is allowed.
func (q *Request) follow(r *Response) bool {
	location, reads := r.Header("Location"), q.Method == "GET" || q.Method == "HEAD"
	switch {
	case location == "" || !slices.Contains([]int{301, 302, 303, 307, 308}, r.Status):
		return false
	case q.Redirects == "none", q.Redirects == "safe" && !reads:
		return false
	case q.Redirects == "" && !reads && (q.Method != "POST" || r.Status > 303):
		return false
	}
	next := printable(Resolve(q.URL, location))
	if scheme, _, _ := split(next); scheme != "http" && scheme != "https" && scheme != "ftp" {
		return false // a server must not choose a file of the target's
	}
	// With ForceBasic, the password is a header like any other.
	staysBehind := q.ForceBasic && slices.ContainsFunc(q.Unredirected, func(name string) bool { return strings.EqualFold(name, "Authorization") })
	if staysBehind || !sameServer(q.URL, next) {
		q.User, q.Password = "", ""
	}
	q.URL = next
	q.drop(q.Unredirected...)
	if r.Status <= 303 {
		q.Body, q.BodyPath = nil, ""
		q.drop("Content-Type", "Content-Length", "Transfer-Encoding")
		if !reads && (r.Status != 301 || q.Method == "POST") {
			q.Method = "GET"
		}
	}
	return true
}

// parseHead reads the last response among those that a program printed. An
// earlier one is a proxy's, or a demand for a password.
func (r *Response) parseHead(head string) (reason string) {
	for line := range strings.Lines(head) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "HTTP/") {
			words := append(strings.SplitN(line, " ", 3), "", "")
			r.Status, _ = strconv.Atoi(words[1])
			r.Headers, reason = nil, words[2]
		} else if name, value, ok := strings.Cut(line, ":"); ok && r.Status != 0 {
			r.Headers = append(r.Headers, abi.Header{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	return reason
}

// Filename returns the name that a response suggests for its body, or else
// otherwise. It has no slash, so a server cannot choose the directory.
func (r *Response) Filename(otherwise string) string {
	for _, name := range []string{Parameter(r.Header("Content-Disposition"), "filename"), otherwise} {
		if name = name[strings.LastIndexByte(name, '/')+1:]; name != "" && name != "." && name != ".." {
			return name
		}
	}
	return "index.html"
}

// Parameter returns a parameter of a header's value, such as its charset.
func Parameter(value, name string) string {
	quoted, escaped := false, false
	for _, part := range strings.FieldsFunc(value, func(r rune) bool {
		quoted, escaped = quoted != (r == '"' && !escaped), r == '\\' && !escaped
		return r == ';' && !quoted
	}) {
		if key, text, _ := strings.Cut(part, "="); strings.EqualFold(strings.TrimSpace(key), name) {
			if text = strings.TrimSpace(text); len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
				return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(text[1 : len(text)-1])
			}
			return text
		}
	}
	return ""
}
