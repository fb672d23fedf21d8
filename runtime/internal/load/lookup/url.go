package lookup

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/internal/localpath"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/lang"
)

// configurable are the options that a variable or the environment may set, with
// their defaults.
func configurable() []lang.Param {
	return options("ca_path", nil, "ciphers", nil, "follow_redirects", "urllib2", "force", false, "force_basic_auth", false,
		"http_agent", "ansible-httpget", "timeout", 10, "unix_socket", nil, "unredirected_headers", nil, "use_gssapi", false, "use_netrc", true)
}

func urlOptions() []lang.Param {
	params := options("headers", nil, "username", nil, "password", nil, "split_lines", true, "use_proxy", true, "validate_certs", true)
	for _, p := range configurable() {
		params = append(params, lang.Param{Name: p.Name})
	}
	return params
}

// configure fills in the options that the call left out.
func (c *call) configure() {
	for _, p := range configurable() {
		if c.option(p.Name) != nil {
			continue
		}
		name := "ansible_lookup_url_" + strings.NewReplacer("http_", "", "unredirected", "unredir").Replace(p.Name)
		if v := c.variable(name); v != nil {
			c.set(p.Name, v)
		} else if text, ok := c.getenv(strings.ToUpper(name)); ok {
			c.set(p.Name, text)
		} else {
			c.set(p.Name, p.Default)
		}
	}
}

func fetch(c *call) ([]any, error) {
	c.configure()
	c.refuse("ciphers", "leave it out: only safe ciphers are offered")
	if c.flag("use_gssapi") {
		c.refuse("use_gssapi", "use username and password, or a token in headers")
	}
	client, err := c.client()
	if err != nil || c.err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	return c.each(func(address string) ([]any, error) {
		u, err := url.Parse(address)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" {
			return nil, problem.New("expected an http:// or https:// URL").Fix("read a local file with the file lookup")
		}
		text, err := c.get(client, u)
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // which leaves out the query, where tokens go
		}
		if err != nil {
			return nil, problem.New("cannot get %s://%s%s: %w", u.Scheme, u.Host, u.Path, err)
		}
		if c.flag("split_lines") {
			return splitLines(text), nil
		}
		return []any{text}, nil
	})
}

func (c *call) get(client *http.Client, u *url.URL) (string, error) {
	request, err := http.NewRequestWithContext(c.Context, http.MethodGet, u.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", c.text("http_agent"))
	if c.flag("force") {
		request.Header.Set("Cache-Control", "no-cache")
	}
	user, secret := c.text("username"), c.text("password")
	if user != "" && c.flag("force_basic_auth") {
		request.SetBasicAuth(user, secret)
	} else if login, password := c.netrc(u.Hostname()); user == "" && u.User == nil && login != "" {
		request.SetBasicAuth(login, password)
	}
	for name, v := range c.dict("headers").All() {
		request.Header.Set(value.Str(name), value.Str(v))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)

	response, err := client.Do(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized && user != "" && request.Header.Get("Authorization") == "" {
		response.Body.Close()
		if !strings.Contains(strings.ToLower(strings.Join(response.Header.Values("WWW-Authenticate"), " ")), "basic") {
			return "", problem.New("the server does not offer basic authentication, the only kind supported").Fix("set force_basic_auth if it accepts that anyway")
		}
		request.SetBasicAuth(user, secret)
		response, err = client.Do(request)
	}
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", problem.New("HTTP Error %s", response.Status)
	}
	return readAll(response.Body)
}

func (c *call) client() (*http.Client, error) {
	seconds, err := strconv.ParseFloat(c.text("timeout"), 64)
	if err != nil || seconds <= 0 {
		return nil, problem.New("timeout must be a number of seconds above 0")
	}
	dialer, socket := net.Dialer{Timeout: time.Duration(seconds * float64(time.Second))}, c.text("unix_socket")
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: !c.flag("validate_certs")},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if socket != "" {
				network, address = "unix", socket
			}
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return patient{conn, dialer.Timeout}, nil
		},
	}
	if c.flag("use_proxy") && socket == "" {
		transport.Proxy = http.ProxyFromEnvironment
	}
	if path := c.text("ca_path"); path != "" {
		pem, err := os.ReadFile(localpath.ExpandUser(path))
		if err != nil {
			return nil, err
		}
		if transport.TLSClientConfig.RootCAs = x509.NewCertPool(); !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, problem.New("ca_path %s holds no certificate in PEM form", path)
		}
	}
	return &http.Client{Transport: transport, CheckRedirect: c.redirects()}, nil
}

const maxRedirects = 10

func (c *call) redirects() func(*http.Request, []*http.Request) error {
	follow, ok := value.Bool(c.option("follow_redirects"))
	if !ok {
		follow = c.choice("follow_redirects", "all", "safe", "urllib2", "none") != "none"
	}
	dropped := (&search{call: c}).texts(c.option("unredirected_headers"), ",")
	return func(next *http.Request, via []*http.Request) error {
		for _, name := range dropped {
			next.Header.Del(name)
		}
		switch {
		case !follow:
			return http.ErrUseLastResponse
		case len(via) > maxRedirects:
			return problem.New("there are more redirects than the limit of %d", maxRedirects)
		}
		return nil
	}
}

// A patient connection waits up to a time for each read, not for all of them.
type patient struct {
	net.Conn
	wait time.Duration
}

func (p patient) Read(b []byte) (int, error) {
	if err := p.SetReadDeadline(time.Now().Add(p.wait)); err != nil {
		return 0, err
	}
	return p.Conn.Read(b)
}

// netrc returns the credentials that ~/.netrc has for a host.
func (c *call) netrc(host string) (login, password string) {
	if !c.flag("use_netrc") {
		return "", ""
	}
	path, _ := c.getenv("NETRC")
	home, _ := c.getenv("HOME")
	data, _ := os.ReadFile(cmp.Or(path, home+"/.netrc")) // most people have none
	var words []string
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	for wanted := false; len(words) > 1; words = words[1:] {
		switch word, next := words[0], strings.Trim(words[1], `"`); {
		case wanted && (word == "machine" || word == "default"):
			return login, password
		case word == "default":
			wanted = true
			continue
		case word == "machine":
			wanted = next == host
		case word == "login" && wanted:
			login = next
		case word == "password" && wanted:
			password = next
		}
		words = words[1:]
	}
	return login, password
}
