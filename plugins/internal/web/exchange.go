package web

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// The statuses with which the script says that it cannot try.
const (
	unreadable = 124 // BodyPath is
	incapable  = 125 // every program is
)

// exchange sends one request and reads one response.
func (q *Request) exchange(h *sdk.Host) (*Response, error) {
	run := abi.Exec{Script: q.script(), Stdin: q.Body, Scratch: q.Method == "GET" || q.Method == "HEAD"}
	if err := h.Do(&run); err != nil {
		return nil, err
	}
	complaint := strings.TrimSpace(run.Stderr)
	switch run.Status {
	case incapable:
		return nil, sdk.Errorf("%s", complaint).Fix("install curl on the target")
	case unreadable:
		return nil, sdk.Errorf("%s", complaint).Fix("name a file on the target that this user may read")
	}
	r := &Response{URL: q.URL}
	head, body, _ := strings.Cut(run.Stdout, "\x00")
	switch reason := r.parseHead(head); {
	case run.Status != 0:
		r.Status, r.Headers, r.Message = -1, nil, unanswered(complaint)
	case r.Status >= 300:
		r.Body, r.Message = body, sdk.Sprintf("HTTP Error %d: %s", r.Status, reason)
	default:
		if r.Status == 0 && Scheme(q.URL) == "file" {
			r.Headers = []abi.Header{{Name: "Content-Length", Value: strings.TrimSpace(head)}}
		}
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
	script += "unset all_proxy ALL_PROXY CURL_CA_BUNDLE " + strings.Join(proxyVariables, " ") + "\n"
	if !q.NoNetrc { // both programs look only in the home folder
		script += `case ${NETRC+set}$NETRC in '') ;; set/*) HOME=$d; ln -s "$NETRC" "$d/.netrc" ;; *) HOME=$d; ln -s "$PWD/$NETRC" "$d/.netrc" ;; esac || exit` + "\n"
	}
	if q.BodyPath != "" {
		script += `[ -r "$in" ] && [ ! -d "$in" ] || { echo "Unable to open source file $in" >&2; exit ` + strconv.Itoa(unreadable) + "; }\n"
	}
	if Scheme(q.URL) == "https" && q.CA == "" && !q.Insecure {
		script += authorities
	} else {
		script += "trust=\n"
	}
	if q.Body != nil {
		script += `cat >"$in" || exit` + "\n"
	}
	if Scheme(q.URL) == "file" {
		script += "cat " + sdk.Quote(Unescape(Path(q.URL))) + ` >"$out" && wc -c <"$out" >"$d/head" || exit` + "\n"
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
	switch {
	case q.Output != "":
	case q.OnlyJSON:
		script += `; ! ` + bodyMatters + ` || cat "$out"`
	default:
		script += `; cat "$out"`
	}
	return script
}

// bodyMatters succeeds after a response that is no success, or may be JSON.
const bodyMatters = `grep -qiE '^ *(HTTP/[^ ]* [345]|content-type:.*(json|javascript))' "$d/head"`

// authorities sets trust to a file, if the target has certificates of authorities in
// /etc/ansible. As in Ansible they count beside the system's.
const authorities = `trust=
for f in /etc/ansible/*.pem /etc/ansible/*.crt /etc/ansible/*.cer; do [ -f "$f" ] && [ -r "$f" ] && trust=$d/trust; done
[ -z "$trust" ] || sed -n '/^-----BEGIN CERTIFICATE-----/,/^-----END CERTIFICATE-----/p' "${SSL_CERT_FILE:-/dev/null}" \
/etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem \
/etc/ansible/*.pem /etc/ansible/*.crt /etc/ansible/*.cer >"$trust" 2>/dev/null
`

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

func (s *settings) print() string { return `printf '%s\n' ` + sdk.Quote(s.lines...) }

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
	s.set("proxy", q.proxy)
	s.flag(`header = "Content-Length: 0"`, !q.sends() && (q.Method == "POST" || q.Method == "PUT" || q.Method == "PATCH"))
	s.set("cacert", q.CA)
	s.set("cert", strings.ReplaceAll(q.Certificate, ":", `\:`))
	s.set("key", q.Key)
	s.set("unix-socket", q.Socket)
	s.set("ciphers", strings.Join(q.Ciphers, ":"))
	s.set("connect-timeout", strconv.Itoa(q.Timeout))
	s.set("speed-time", strconv.Itoa(q.Timeout))
	// Only with -v does curl say why it could not connect.
	command := `curl -q -v -sS --globoff --path-as-is --http1.1 --speed-limit 1 -K - -D "$d/head" -o "$out" ${trust:+--cacert "$trust"}`
	if q.CA != "" {
		command += ` --capath "$d"` // in place of the system's, which curl would trust as well
	}
	if q.sends() {
		command += ` --data-binary "@$in"`
	}
	command = "log=$(" + s.print() + " | " + command + " 2>&1) ||"
	if q.OnlyJSON && q.Output == "" { // 18 is for a body that was cut off
		command += " { [ $? = 18 ] && ! " + bodyMatters + "; } ||"
	}
	command += ` { printf '%s\n' "$log" | grep -e '^curl: (' -e '^\* .*onnect.* fail' >&2; exit 1; }`
	if q.Method == "HEAD" {
		command += `; true >"$out"` // curl takes the head for the body
	}
	return command
}

// wgetEnd separates the head from wget's own words. Both kinds of wget fail on
// an error status, which here is a response like any other.
const wgetEnd = ` 2>"$d/log"; status=$?; grep '^  ' "$d/log" >"$d/head"
[ $status = 0 ] || grep '^  HTTP/' "$d/head" | tail -n 1 | grep -q '^  [^ ]* [345]' || { grep -v -e '^  ' -e '^$' "$d/log" | tail -n 3 >&2; exit 1; }`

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
	s.set("http_keep_alive", "off") // or it answers a challenge on a connection that the server may be closing
	s.flag("netrc = off", q.NoNetrc)
	s.flag("check_certificate = off", q.Insecure)
	s.flag("auth_no_challenge = on", !q.NoNetrc && q.User == "") // so that a user from .netrc is sent unasked
	s.set(Scheme(q.URL)+"_proxy", q.proxy)
	s.set("ca_certificate", q.CA)
	s.set("certificate", q.Certificate)
	s.set("private_key", q.Key)
	s.set("ciphers", strings.Join(q.Ciphers, ":"))
	s.set("timeout", strconv.Itoa(q.Timeout))
	s.set("method", q.Method)
	command := `printf '%s\n' ` + sdk.Quote(q.URL) + ` | LC_ALL=C wget --config="$d/settings" -i - -S --progress=dot:giga --tries=1 --max-redirect=0 --no-hsts --no-cookies --content-on-error -O "$out" ${trust:+--ca-certificate="$trust"}`
	if q.CA != "" {
		command += ` --ca-directory="$d"` // in place of the system's, which wget would trust as well
	}
	if q.sends() {
		command += ` --body-file="$in"`
	}
	return s.print() + ` >"$d/settings" || exit` + "\n" + command + strings.Replace(wgetEnd, `grep '^  ' "$d/log"`, `grep '^  [^ ]' "$d/log" | grep -v '^ *[0-9]*K '`, 1)
}

// busybox's wget takes everything as arguments, and follows redirects itself.
func (q *Request) busybox() string {
	if q.Method != "GET" || q.sends() || q.User != "" || len(q.Headers) > 0 || q.Redirects == "none" ||
		q.CA+q.Certificate+q.Socket != "" || len(q.Ciphers) > 0 {
		return `refuse "busybox's wget can make only a plain GET, without headers or credentials"`
	}
	argv := []string{"wget", "-q", "-S", "-U", cmp.Or(q.Agent, "ansible-httpget")}
	if q.Insecure {
		argv = append(argv, "--no-check-certificate")
	}
	command := ""
	if q.proxy != "" {
		command = "export " + sdk.Quote("http_proxy="+q.proxy, "ftp_proxy="+q.proxy) + "\n"
	}
	// Some builds know no -T, and one crashes on it.
	command += `t=; wget --help 2>&1 | grep -q -e '-T SEC' && t='-T ` + strconv.Itoa(q.Timeout) + "'\n" + sdk.Quote(argv...) + ` $t -O "$out" ` + sdk.Quote(q.URL) + wgetEnd
	if !q.Insecure {
		command += "\n" + `grep -q 'validation not implemented' "$d/log" && refuse "this busybox's wget cannot check certificates"`
	}
	return command
}
