package web

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// incapable is the status with which the script says that no program can try.
const incapable = 125

// exchange sends one request and reads one response.
func (q *Request) exchange(h *sdk.Host) (*Response, error) {
	run := abi.Exec{Script: q.script(), Stdin: q.Body}
	if err := h.Do(&run); err != nil {
		return nil, err
	}
	complaint := strings.TrimSpace(run.Stderr)
	if run.Status == incapable {
		return nil, sdk.Errorf("%s", complaint).Fix("install curl on the target")
	}
	r := &Response{URL: q.URL}
	head, body, _ := strings.Cut(run.Stdout, "\x00")
	switch reason := r.parseHead(head); {
	case run.Status != 0:
		r.Status, r.Headers, r.Message = -1, nil, "Request failed: <urlopen error "+complaint+">"
	case r.Status >= 300:
		r.Body, r.Message = body, sdk.Sprintf("HTTP Error %d: %s", r.Status, reason)
	default:
		r.Status = cmp.Or(r.Status, 200) // a file, or FTP
		r.Body, r.Message = body, "OK ("+cmp.Or(r.Header("Content-Length"), "unknown")+" bytes)"
	}
	return r, nil
}

// script prints the response's head, a NUL, and the body unless that goes to a file.
func (q *Request) script() string {
	output, input := `"$d/body"`, `"$d/input"`
	if q.Output != "" {
		output = sdk.Quote(files.Operand(q.Output))
	}
	if q.BodyPath != "" {
		input = sdk.Quote(files.Operand(q.BodyPath))
	}
	script := `d=$(mktemp -d) || exit; trap 'rm -rf "$d"' EXIT; trap 'exit 1' HUP INT TERM
refuse() { echo "$1" >&2; exit ` + strconv.Itoa(incapable) + `; }
out=` + output + ` in=` + input + `; true >"$d/head" && true >"$out" || exit
`
	if !q.NoNetrc { // both programs look only in the home folder
		script += `[ ! -r "$NETRC" ] || { cat "$NETRC" >"$d/.netrc" && export HOME="$d"; }` + "\n"
	}
	if q.Body != nil {
		script += `cat >"$in" || exit` + "\n"
	}
	if scheme, _, path := split(q.URL); scheme == "file" {
		script += "cat " + sdk.Quote(Unescape(path)) + ` >"$out" || exit` + "\n"
	} else {
		script += "if command -v curl >/dev/null; then\n" + q.curl() + `
elif ! command -v wget >/dev/null; then refuse 'the target has neither curl nor wget'
elif wget --version 2>/dev/null | grep -q 'GNU Wget '; then
` + q.wget() + "\nelse\n" + q.busybox() + "\nfi\n"
	}
	if !q.Compressed {
		script += `if [ -s "$out" ] && grep -qi '^ *content-encoding: *gzip' "$d/head"; then gzip -dc <"$out" >"$out.plain" && mv -f "$out.plain" "$out" || exit; fi` + "\n"
	}
	script += `cat "$d/head"; printf '\0'`
	if q.Output == "" {
		script += `; cat "$out"`
	}
	return script
}

func (q *Request) sends() bool { return q.Body != nil || q.BodyPath != "" }

// allHeaders returns the request's own headers and those that its options imply.
func (q Request) allHeaders() []abi.Header {
	q.Default("User-Agent", cmp.Or(q.Agent, "ansible-httpget"))
	q.Default("Accept-Encoding", "identity")
	if q.Fresh {
		q.Default("Cache-Control", "no-cache")
	} else if !q.Since.IsZero() {
		q.Default("If-Modified-Since", q.Since.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	}
	return q.Headers
}

// settings is a program's configuration file, as the arguments of a printf.
type settings struct {
	lines []string
	quote func(string) string
}

// set adds a setting, unless value is empty.
func (s *settings) set(name, value string) {
	if value != "" {
		s.lines = append(s.lines, name+" = "+s.quote(value))
	}
}

func (s *settings) flag(line string, on bool) {
	if on {
		s.lines = append(s.lines, line)
	}
}

func (s *settings) write() string {
	return `printf '%s\n' ` + sdk.Quote(s.lines...) + ` >"$d/settings" || exit` + "\n"
}

func (q *Request) curl() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	s := settings{quote: func(text string) string { return `"` + escape.Replace(text) + `"` }}
	s.set("url", q.URL)
	// Without a value, these take back the headers that curl would add.
	for _, name := range []string{"Accept", "Expect"} {
		if header(q.Headers, name) == "" {
			s.set("header", name+":")
		}
	}
	for _, h := range q.allHeaders() {
		if h.Value == "" {
			s.set("header", h.Name+";")
		} else {
			s.set("header", h.Name+": "+h.Value)
		}
	}
	if s.flag("head", q.Method == "HEAD"); q.Method != "HEAD" && (q.Method != "GET" || q.sends()) {
		s.set("request", q.Method)
	}
	if q.User != "" {
		s.set("user", q.User+":"+q.Password)
		s.flag("anyauth", true)
	}
	s.flag("netrc-optional", !q.NoNetrc && q.User == "" && header(q.Headers, "Authorization") == "")
	s.flag("insecure", q.Insecure)
	s.flag(`noproxy = "*"`, q.NoProxy)
	s.flag(`header = "Content-Length: 0"`, !q.sends() && (q.Method == "POST" || q.Method == "PUT" || q.Method == "PATCH"))
	s.set("cacert", q.CA)
	s.set("cert", strings.ReplaceAll(q.Certificate, ":", `\:`))
	s.set("key", q.Key)
	s.set("unix-socket", q.Socket)
	s.set("ciphers", strings.Join(q.Ciphers, ":"))
	s.set("connect-timeout", strconv.Itoa(q.Timeout))
	s.set("speed-time", strconv.Itoa(q.Timeout))
	command := `curl -q -sS --globoff --http1.1 --speed-limit 1 -K "$d/settings" -D "$d/head" -o "$out"`
	if q.sends() {
		command += ` --data-binary "@$in"`
	}
	if command += " || exit"; q.Method == "HEAD" {
		command += `; true >"$out"` // curl takes the head for the body
	}
	return s.write() + command
}

// wgetEnd separates the head from wget's own words. Both kinds of wget fail on
// an error status, which here is a response like any other.
const wgetEnd = ` 2>"$d/log"; status=$?; grep '^  ' "$d/log" >"$d/head"
[ $status = 0 ] || grep '^  HTTP/' "$d/head" | tail -n 1 | grep -q '^  [^ ]* [345]' || { grep -v '^  ' "$d/log" | tail -n 2 >&2; exit 1; }`

func (q *Request) wget() string {
	if q.Socket != "" {
		return "refuse 'wget cannot use unix_socket'"
	}
	s := settings{quote: func(text string) string { return text }}
	for _, h := range q.allHeaders() {
		s.set("header", h.Name+": "+h.Value)
	}
	if q.User != "" {
		s.set("user", q.User)
		s.flag("password = "+q.Password, true)
	}
	s.flag("netrc = off", q.NoNetrc)
	s.flag("check_certificate = off", q.Insecure)
	s.flag("use_proxy = off", q.NoProxy)
	s.set("ca_certificate", q.CA)
	s.set("certificate", q.Certificate)
	s.set("private_key", q.Key)
	s.set("ciphers", strings.Join(q.Ciphers, ":"))
	s.set("timeout", strconv.Itoa(q.Timeout))
	s.set("method", q.Method)
	command := `printf '%s\n' ` + sdk.Quote(q.URL) + ` | LC_ALL=C wget --config="$d/settings" -i - -S --progress=dot:giga --tries=1 --max-redirect=0 --no-hsts --no-cookies --content-on-error -O "$out"`
	if q.sends() {
		command += ` --body-file="$in"`
	}
	return s.write() + command + strings.Replace(wgetEnd, `grep '^  ' "$d/log"`, `grep '^  [^ ]' "$d/log" | grep -v '^ *[0-9]*K '`, 1)
}

// busybox's wget takes everything as arguments, and follows redirects itself.
func (q *Request) busybox() string {
	if q.Method != "GET" || q.sends() || q.User != "" || len(q.Headers) > 0 || q.Redirects == "none" ||
		q.CA+q.Certificate+q.Socket != "" || len(q.Ciphers) > 0 {
		return `refuse "busybox's wget can make only a plain GET, without headers or credentials"`
	}
	argv := []string{"wget", "-q", "-S", "-U", cmp.Or(q.Agent, "ansible-httpget")}
	if q.NoProxy {
		argv = append(argv, "-Y", "off")
	}
	if q.Insecure {
		argv = append(argv, "--no-check-certificate")
	}
	// Some builds know no -T, and one crashes on it.
	command := `t=; wget --help 2>&1 | grep -q -e '-T SEC' && t='-T ` + strconv.Itoa(q.Timeout) + "'\n" + sdk.Quote(argv...) + ` $t -O "$out" ` + sdk.Quote(q.URL) + wgetEnd
	if !q.Insecure {
		command += "\n" + `grep -q 'validation not implemented' "$d/log" && refuse "this busybox's wget cannot check certificates"`
	}
	return command
}
