// Package windows holds the built-in ways to reach a Windows host. Each turns the
// host's variables into a session that the host holds.
package windows

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/connection"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Connection[winrm]("ansible.builtin.winrm"),
	sdk.Connection[psrp]("ansible.builtin.psrp"),
}

// An endpoint is what both connections say about a WS-Management server. They name
// the variables differently.
type endpoint struct {
	open               abi.OpenWinRM
	scheme, host, path string
	port               int
	validation         string
	service, hostname  string // in Kerberos
	bind, delegate     bool
	unknown            []string
}

const httpPort, httpsPort = 5985, 5986

// declare declares what they name alike.
func (e *endpoint) declare(s *sdk.Spec, prefix string) {
	o := &e.open
	s.Platform(abi.Windows)
	s.String(&e.host, "host", "The name or address.").From(prefix+"host", "ansible_host", "ansible_ssh_host").Required()
	s.Int(&e.port, "port", "The server's port.").From(prefix+"port", "ansible_port", "ansible_ssh_port")
	s.String(&e.path, "path", "The path in its URL.").From(prefix + "path").Default("/wsman")
	s.String(&o.User, "user", "Whom to log in as.").From(prefix+"user", "ansible_user", "ansible_ssh_user")
	s.Secret(&o.Password, "password", "That user's password.").
		From("ansible_winrm_password", "ansible_winrm_pass", "ansible_password", "ansible_ssh_pass")
	s.String(&o.Encryption, "message_encryption", "When messages are encrypted; auto is over HTTP.").
		From(prefix+"message_encryption").Choices("auto", "always", "never").Default("auto")
	s.Secret(&o.Proxy, "proxy", "A proxy's URL, in place of the environment's.").From(prefix + "proxy")
	s.Strings(&e.unknown, "unsupported", "Any other such variable is refused.").From(prefix + "*")
}

// refuse fails if a variable asks for what is not supported.
func (e *endpoint) refuse() error {
	if e.delegate {
		return sdk.Errorf("Kerberos delegation is not supported").
			Fix("unset ansible_winrm_kerberos_delegation or ansible_psrp_negotiate_delegate, and give the task's command its own credentials")
	}
	if len(e.unknown) == 0 {
		return nil
	}
	switch name := e.unknown[0]; {
	case strings.Contains(name, "_credssp_"):
		return sdk.Errorf("%s is not supported, as CredSSP is not", name).Fix("unset it, and log in with ntlm or kerberos")
	case strings.Contains(name, "_kinit_"):
		return sdk.Errorf("%s is not supported, as drover gets tickets without kinit", name).
			Fix("unset it; or run kinit yourself, and set ansible_winrm_kinit_mode to manual")
	}
	return sdk.Errorf("the connection does not support %s", strings.Join(e.unknown, ", ")).Fix("check the spelling, or unset it")
}

// connect opens the session, once the port and the scheme are settled.
func (e *endpoint) connect(call *sdk.Call) (abi.Handle, error) {
	o := &e.open
	if err := connection.CheckTimes(o.Timeout, o.OperationTimeout, o.ReadTimeout, o.Backoff); err != nil {
		return 0, err
	}
	host := strings.Trim(e.host, "[]")
	o.Service = e.service + "/" + cmp.Or(e.hostname, host)
	if strings.ContainsAny(host, "/?#@") {
		return 0, sdk.Errorf("%s can't be a host's name", host).Fix("set ansible_host to only its name or address")
	}
	if strings.Contains(host, ":") {
		host = "[" + strings.Replace(host, "%", "%25", 1) + "]"
	}
	o.URL = e.scheme + "://" + host + ":" + strconv.Itoa(e.port) + "/" + strings.TrimPrefix(e.path, "/")
	o.TrustAnyHost, o.NoChannelBinding = e.validation == "ignore", !e.bind
	err := call.Do(o)
	return o.Session, err
}

// schemeOf returns the scheme that goes with a port.
func schemeOf(port int) string {
	if port == httpPort {
		return "http"
	}
	return "https"
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
