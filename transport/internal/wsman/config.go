package wsman

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/drover-run/drover/internal/problem"
)

// The ways to log in.
const (
	basic       = "basic"
	plaintext   = "plaintext" // basic, even over HTTP
	certificate = "certificate"
	ntlm        = "ntlm"
	kerberos    = "kerberos" // without a password, with the tickets that kinit got
)

// A Config describes a server and a user. Only URL and Auth have no default.
type Config struct {
	URL            string
	Auth           []string // of basic, plaintext, certificate, ntlm and kerberos; tried in order
	User, Password string
	// CachedTicket makes Kerberos use kinit's tickets, even if there is a password.
	CachedTicket bool
	Service      string // the server's name in Kerberos; HTTP/ and the URL's host if empty
	// Encryption is that of messages: "always", "never", or "auto" for over HTTP.
	Encryption string

	CertFile, KeyFile string // the client's certificate
	CAFile            string // a file or a folder, in place of the system's authorities
	TrustAnyHost      bool
	NoChannelBinding  bool

	Proxy  string // a URL; if empty, the environment's unless Direct
	Direct bool

	Timeout          time.Duration // to connect
	OperationTimeout time.Duration // for the server to answer
	ReadTimeout      time.Duration // for that answer to arrive
	Retries          int           // further attempts to connect
	Backoff          time.Duration // before the first of those; it doubles
	MaxEnvelope      int           // bytes in a request or a reply
}

const (
	defaultEnvelope = 150 << 10 // what every Windows takes
	minEnvelope     = 8 << 10   // [MS-WSMV] 3.1.4.1.7
	maxEnvelope     = 64 << 20
)

// New checks a configuration and reads its files. It does not connect.
func New(config Config) (*Client, error) {
	c := &Client{Config: config, session: uuid.New()}
	c.Encryption = cmp.Or(c.Encryption, "auto")
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.OperationTimeout = cmp.Or(c.OperationTimeout, 20*time.Second)
	c.ReadTimeout = cmp.Or(c.ReadTimeout, c.OperationTimeout+10*time.Second)
	c.MaxEnvelope = cmp.Or(c.MaxEnvelope, defaultEnvelope)

	var err error
	if c.url, err = url.Parse(c.URL); err != nil || c.url.Scheme != "http" && !c.secure() || c.url.Hostname() == "" || c.url.Port() == "" || c.url.User != nil {
		return nil, problem.New("the WinRM address is not of the form https://host:port/path").Fix("check the host's name, port and path")
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	c.Service = cmp.Or(c.Service, "HTTP/"+c.url.Hostname())
	if c.kerberos.User = c.User; !c.CachedTicket {
		c.kerberos.Password = c.Password
	}

	// A login belongs to its connection, which HTTP/2 does not allow for.
	c.transport = &http.Transport{Protocols: new(http.Protocols), DialContext: new(net.Dialer).DialContext, DisableCompression: true, MaxResponseHeaderBytes: 256 << 10}
	c.transport.Protocols.SetHTTP1(true)
	if c.transport.Proxy, err = c.proxy(); err != nil {
		return nil, err
	}
	if c.secure() {
		if c.transport.TLSClientConfig, err = c.tlsConfig(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Client) secure() bool { return c.url.Scheme == "https" }

// encrypts reports whether messages must be sealed.
func (c *Client) encrypts() bool {
	return c.Encryption == "always" || c.Encryption == "auto" && !c.secure()
}

func (c *Client) check() error {
	switch {
	case len(c.Auth) == 0:
		return errors.New("no way to log in to WinRM is named")
	case !slices.Contains([]string{"auto", "always", "never"}, c.Encryption):
		return problem.New("the message encryption %q is unknown", c.Encryption).Fix("use auto, always or never")
	case min(c.Timeout, c.OperationTimeout, c.Backoff) < 0 || c.Retries < 0:
		return errors.New("WinRM's time-outs and retries can't be negative")
	case c.ReadTimeout <= c.OperationTimeout:
		return problem.New("the read time-out, %v, would end before the operation time-out, %v", c.ReadTimeout, c.OperationTimeout).
			Fix("make it about 10 seconds longer than that")
	case c.MaxEnvelope < minEnvelope || c.MaxEnvelope > maxEnvelope:
		return problem.New("an envelope can't have %d bytes", c.MaxEnvelope).Fix("use a size from %d to %d", minEnvelope, maxEnvelope)
	}
	for _, m := range c.Auth {
		if err := c.checkMethod(m); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) checkMethod(m string) error {
	switch {
	case !slices.Contains([]string{basic, plaintext, certificate, ntlm, kerberos}, m):
		return problem.New("logging in with %q is not supported", m).Fix("use ntlm, kerberos, certificate or basic")
	case m == certificate && !c.secure():
		return problem.New("logging in with a certificate needs HTTPS").Fix("use port 5986")
	case m == certificate && c.CertFile == "":
		return problem.New("logging in with a certificate needs one").Fix("set ansible_winrm_cert_pem or ansible_psrp_certificate_pem, and its key")
	case m != certificate && m != kerberos && (c.User == "" || c.Password == ""):
		return problem.New("logging in with %s needs a user and a password", m).Fix("set ansible_user and ansible_password")
	case m == kerberos && strings.Contains(c.User, `\`):
		return problem.New("Kerberos knows no user %s", c.User).Fix("write it as name@REALM")
	case m != ntlm && m != kerberos && c.Encryption == "always":
		return problem.New("logging in with %s gives no key to encrypt messages with", m).Fix("use ntlm or kerberos, or set the message encryption to auto")
	case m == basic && c.encrypts():
		return problem.New("basic over HTTP would send the password in the clear").
			Fix("use HTTPS, ntlm or kerberos; or allow it by setting the connection's message_encryption to never")
	}
	return nil
}

func (c *Client) proxy() (func(*http.Request) (*url.URL, error), error) {
	switch {
	case c.Proxy != "":
		proxy, err := url.Parse(c.Proxy)
		if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
			// Neither the URL nor the error is shown, as they may hold a password.
			return nil, problem.New("the proxy is not a URL of http, https, socks5 or socks5h").Fix("write it as http://host:port")
		}
		return http.ProxyURL(proxy), nil
	case c.Direct:
		return nil, nil
	}
	return http.ProxyFromEnvironment, nil
}
