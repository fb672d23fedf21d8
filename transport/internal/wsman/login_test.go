package wsman_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/drover-run/drover/internal/testenv/winrmtest"
	"github.com/drover-run/drover/transport/internal/wsman"
)

// wantSealed checks whether one who watched could read the requests.
func wantSealed(t *testing.T, s *winrmtest.Server, want bool) {
	t.Helper()
	if sealed := !strings.Contains(s.Seen(), "Envelope"); sealed != want {
		t.Errorf("the messages' being encrypted is %v, want %v", sealed, want)
	}
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		server           winrmtest.Options
		auth, encryption string
		mechanism        string
		sealed           bool
	}{
		"basic":                   {winrmtest.Options{HTTPS: true}, "basic", "auto", "Basic", false},
		"plaintext":               {winrmtest.Options{AllowUnencrypted: true}, "plaintext", "auto", "Basic", false},
		"basic in the clear":      {winrmtest.Options{AllowUnencrypted: true}, "basic", "never", "Basic", false},
		"ntlm":                    {winrmtest.Options{Negotiate: true}, "ntlm", "auto", "NTLM", true},
		"ntlm in the clear":       {winrmtest.Options{Negotiate: true, AllowUnencrypted: true}, "ntlm", "never", "NTLM", false},
		"ntlm over HTTPS":         {winrmtest.Options{Negotiate: true, HTTPS: true}, "ntlm", "auto", "NTLM", false},
		"ntlm sealed, over HTTPS": {winrmtest.Options{Negotiate: true, HTTPS: true}, "ntlm", "always", "NTLM", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := winrmtest.Start(t, tc.server)
			c := account(s, tc.auth)
			c.Encryption, c.Password, c.Retries = tc.encryption, "wrong", 3
			wantError(t, echo(t, c), "rejected the credentials")
			wantCount(t, s, "Create", 0)
			if tries := strings.Count(s.Seen(), "Authorization:"); tries > 2 { // NTLM takes two
				t.Errorf("a wrong password took %d requests, and may lock the account", tries)
			}

			c.Password = winrmtest.Password
			must(t, echo(t, c))
			wantSealed(t, s, tc.sealed)
			if s.Count(tc.mechanism) == 0 {
				t.Errorf("it did not log in with %s", tc.mechanism)
			}
		})
	}
}

func TestAServerThatWantsEncryption(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{Negotiate: true})
	for _, auth := range []string{"basic", "ntlm"} {
		c := account(s, auth)
		c.Encryption = "never"
		wantError(t, echo(t, c), "AllowUnencrypted")
	}
}

func TestMethodsAreTriedInOrder(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{HTTPS: true})
	c := account(s, "basic")
	c.Auth = []string{"ntlm", "basic"}
	must(t, echo(t, c))
	wantCount(t, s, "Create", 1)
	if tries := strings.Count(s.Seen(), "Negotiate"); tries != 1 {
		t.Errorf("the refused method was tried %d times", tries)
	}
}

func TestTheServersCertificate(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{HTTPS: true})
	c := account(s, "basic")
	for _, c.CAFile = range []string{"", s.CertFile} {
		wantError(t, echo(t, c), "is not trusted")
	}
	misnamed := account(s, "basic")
	misnamed.URL = strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	wantError(t, echo(t, misnamed), "is not trusted")
	if s.Seen() != "" {
		t.Errorf("an untrusted server was sent %q", s.Seen())
	}
	c.TrustAnyHost = true
	must(t, echo(t, c))

	pem, err := os.ReadFile(s.CAFile)
	must(t, err)
	crlf := bytes.ReplaceAll(pem, []byte("\n"), []byte("\r\n"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)
	must(t, err)
	for _, saved := range [][]byte{append([]byte("\ufeff"), crlf...), wide} {
		c := account(s, "basic")
		c.CAFile = t.TempDir()
		must(t, os.WriteFile(filepath.Join(c.CAFile, "ca.cer"), saved, 0o600))
		must(t, echo(t, c))
	}
	c = account(s, "basic")
	c.CAFile = s.KeyFile
	wantError(t, echo(t, c), "holds no certificate")
}

func TestAClientsCertificate(t *testing.T) {
	t.Parallel()
	s, other := winrmtest.Start(t, winrmtest.Options{HTTPS: true}), winrmtest.Start(t, winrmtest.Options{HTTPS: true})
	c := wsman.Config{URL: s.URL, Auth: []string{"certificate"}, CAFile: s.CAFile, CertFile: s.CertFile, KeyFile: s.KeyFile, Direct: true}
	must(t, echo(t, c))
	wantCount(t, s, "Basic", 0)
	c.KeyFile = other.KeyFile
	wantError(t, echo(t, c), "and its key")
	c.CertFile = other.CertFile
	wantError(t, echo(t, c), "tls")
	wantCount(t, s, "Create", 1)
}

func TestALoginCanNotBeRelayed(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{HTTPS: true, Negotiate: true, Relayed: true})
	c := account(s, "ntlm")
	wantError(t, echo(t, c), "rejected the credentials")
	c.NoChannelBinding = true
	must(t, echo(t, c))
}

func TestKerberos(t *testing.T) {
	realm := winrmtest.StartRealm(t)
	t.Setenv("KRB5_CONFIG", realm.Config)
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	start := func(o winrmtest.Options) (*winrmtest.Server, wsman.Config) {
		o.Negotiate, o.Realm = true, realm
		s := winrmtest.Start(t, o)
		c := account(s, "kerberos")
		c.User, c.Service = strings.ToLower(winrmtest.Principal), "HTTP/"+winrmtest.Host
		return s, c
	}
	_, c := start(winrmtest.Options{HTTPS: true})
	must(t, echo(t, c))
	_, c = start(winrmtest.Options{HTTPS: true, Relayed: true})
	wantError(t, echo(t, c), "rejected the credentials")

	s, c := start(winrmtest.Options{})
	must(t, echo(t, c))
	wantSealed(t, s, true)
	wantCount(t, s, "NTLM", 0)
	s.Next("Create", winrmtest.Tampered)
	wantError(t, echo(t, c), "seal is wrong")

	wrong := c
	wrong.Password = "wrong"
	wantError(t, echo(t, wrong), "KDC_ERR_PREAUTH_FAILED")
	wrong = c
	wrong.Service = ""
	wantError(t, echo(t, wrong), "no ticket for HTTP/127.0.0.1")

	c.CachedTicket, c.Password = true, "unused"
	wantError(t, echo(t, c), "run kinit")
	t.Setenv("KRB5CCNAME", realm.Kinit())
	must(t, echo(t, c))
	c.User = "other"
	wantError(t, echo(t, c), "are for "+winrmtest.Principal)
}

func TestRefusedConfigurations(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*wsman.Config){
		"password in the clear":       func(c *wsman.Config) { c.Auth = []string{"ntlm", "basic"} },
		`"credssp" is not supported`:  func(c *wsman.Config) { c.Auth = []string{"credssp"} },
		"certificate needs HTTPS":     func(c *wsman.Config) { c.Auth = []string{"certificate"} },
		"gives no key":                func(c *wsman.Config) { c.Auth, c.Encryption = []string{"plaintext"}, "always" },
		"needs a user and a password": func(c *wsman.Config) { c.Password = "" },
		"name@REALM":                  func(c *wsman.Config) { c.Auth, c.User = []string{"kerberos"}, `a\b` },
		"would end before":            func(c *wsman.Config) { c.ReadTimeout = 1 },
		"can't be negative":           func(c *wsman.Config) { c.Timeout = -1 },
		"envelope can't have":         func(c *wsman.Config) { c.MaxEnvelope = 8191 },
		"the proxy is not":            func(c *wsman.Config) { c.Proxy = "ftp://u:" + winrmtest.Password + "@127.0.0.1" },
		"not of the form":             func(c *wsman.Config) { c.URL = "http://u:" + winrmtest.Password + "@127.0.0.1:1" },
	} {
		c := wsman.Config{URL: "http://127.0.0.1:1/wsman", Auth: []string{"ntlm"}, User: "user", Password: winrmtest.Password}
		change(&c)
		_, err := wsman.New(c)
		wantError(t, err, want)
	}
}
