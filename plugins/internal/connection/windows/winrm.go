package windows

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type winrm struct {
	endpoint
	transports                    []string
	kinitMode                     string
	both, operationTime, readTime float64
}

func (c *winrm) Declare(s *sdk.Spec) {
	const prefix = "ansible_winrm_"
	o := &c.open
	s.Doc("Keeps a PowerShell in a remote shell of Windows, over WS-Management.")
	c.declare(s, prefix)
	s.String(&c.scheme, "scheme", "It is http if the port is 5985, or else https.").From(prefix+"scheme").Choices("http", "https")
	s.Strings(&c.transports, "transport", "Ways to log in, tried in order: ntlm, kerberos, certificate, basic, ssl or plaintext.").From(prefix + "transport")
	s.String(&c.validation, "server_cert_validation", "Whether the server's certificate is checked.").
		From(prefix+"server_cert_validation").Choices("validate", "ignore").Default("validate")
	s.String(&o.CAFile, "ca_trust_path", "A file or folder of the authorities to trust.").From(prefix + "ca_trust_path")
	s.String(&o.CertFile, "cert_pem", "The file of the certificate to log in with.").From(prefix + "cert_pem")
	s.String(&o.KeyFile, "cert_key_pem", "The file of its key.").From(prefix + "cert_key_pem")
	s.Bool(&c.bind, "send_cbt", "Tie the login to the server's certificate.").From(prefix + "send_cbt").Default(true)
	s.String(&c.kinitMode, "kinit_mode", "With manual, Kerberos uses the tickets that you got with kinit.").
		From(prefix+"kinit_mode").Choices("managed", "manual")
	s.String(&c.service, "service", "The service's name in Kerberos.").From(prefix + "service").Default("HTTP")
	s.String(&c.hostname, "kerberos_hostname_override", "The host's name in Kerberos.").From(prefix + "kerberos_hostname_override")
	s.Bool(&c.delegate, "kerberos_delegation", "Only false is supported.").From(prefix + "kerberos_delegation")
	s.Float(&c.operationTime, "operation_timeout_sec", "Seconds in which the server must answer.").From(prefix + "operation_timeout_sec").Default(20.0)
	s.Float(&c.readTime, "read_timeout_sec", "Seconds in which its answer must arrive; 10 more if not set.").From(prefix + "read_timeout_sec")
	s.Float(&c.both, "connection_timeout", "Sets the first of those, and the second to 10 more.").From(prefix + "connection_timeout")
}

func (c *winrm) Connect(call *sdk.Call) (abi.Handle, error) {
	if err := c.refuse(); err != nil {
		return 0, err
	}
	o := &c.open
	if c.kinitMode == "managed" && o.Password == 0 {
		return 0, sdk.Errorf("the kinit_mode managed needs a password").Fix("set ansible_password, or the mode to manual")
	}
	c.port = cmp.Or(c.port, httpsPort)
	c.scheme = cmp.Or(c.scheme, schemeOf(c.port))
	o.Auth, o.CachedTicket = c.methods(), c.kinitMode == "manual"
	if c.both != 0 {
		c.operationTime, c.readTime = c.both, 0
	}
	o.OperationTimeout, o.ReadTimeout = seconds(c.operationTime), seconds(cmp.Or(c.readTime, c.operationTime+10))
	o.Timeout = o.ReadTimeout
	return c.connect(call)
}

// methods returns the ways to log in. Where Ansible would choose plaintext by
// itself it is basic, which the host refuses over HTTP.
func (c *winrm) methods() (methods []string) {
	switch {
	case len(c.transports) > 0:
	case strings.Contains(c.open.User, "@"):
		c.transports = []string{"kerberos"}
	default:
		c.transports = []string{"ssl"}
	}
	for _, name := range c.transports {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == "ssl" && c.open.CertFile != "":
			name = "certificate"
		case name == "ssl":
			name = "basic"
		}
		methods = append(methods, name)
	}
	return methods
}
