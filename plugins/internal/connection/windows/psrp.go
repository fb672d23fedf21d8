package windows

import (
	"cmp"
	"strings"

	"github.com/drover-run/drover/plugins/internal/connection"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type psrp struct {
	endpoint
	ssh                                           connection.SSHOptions
	auth                                          string
	connectTime, operationTime, readTime, backoff float64
}

const defaultAuth, defaultService, defaultBackoff = "negotiate", "WSMAN", 2.0

func (c *psrp) Declare(s *sdk.Spec) {
	const prefix = "ansible_psrp_"
	o := &c.open
	s.Doc("Keeps a runspace through the PowerShell Remoting Protocol.")
	c.declare(s, prefix)
	s.String(&c.scheme, "protocol", "It is http if the port is 5985, or else https.").From(prefix+"protocol").Choices("http", "https", "ssh")
	s.String(&o.Configuration, "configuration_name", "The endpoint, Microsoft.PowerShell if not set; or SSH's subsystem, powershell.").From(prefix + "configuration_name")
	s.String(&c.auth, "auth", "How to log in: negotiate, ntlm, kerberos, certificate or basic.").From(prefix + "auth").Default(defaultAuth)
	s.String(&c.validation, "cert_validation", "Whether the server's certificate is checked.").
		From(prefix+"cert_validation").Choices("validate", "ignore").Default("validate")
	s.String(&o.CAFile, "ca_cert", "A file or folder of the authorities to trust.").From(prefix+"ca_cert", prefix+"cert_trust_path")
	s.String(&o.CertFile, "certificate_pem", "The file of the certificate to log in with.").From(prefix + "certificate_pem")
	s.String(&o.KeyFile, "certificate_key_pem", "The file of its key.").From(prefix + "certificate_key_pem")
	s.Bool(&c.bind, "negotiate_send_cbt", "Tie the login to the server's certificate.").From(prefix + "negotiate_send_cbt").Default(true)
	s.String(&c.service, "negotiate_service", "The service's name in Kerberos.").From(prefix + "negotiate_service").Default(defaultService)
	s.String(&c.hostname, "negotiate_hostname_override", "The host's name in Kerberos.").From(prefix + "negotiate_hostname_override")
	s.Bool(&c.delegate, "negotiate_delegate", "Only false is supported.").From(prefix + "negotiate_delegate")
	s.Bool(&o.Direct, "ignore_proxy", "Ignore the environment's proxy.").From(prefix + "ignore_proxy")
	s.Int(&o.MaxEnvelope, "max_envelope_size", "The most bytes in a message; 153600 if not set.").From(prefix + "max_envelope_size")
	s.Float(&c.connectTime, "connection_timeout", "Seconds that connecting may take; 30 if not set.").From(prefix + "connection_timeout")
	s.Float(&c.operationTime, "operation_timeout", "Seconds in which the server must answer; 20 if not set.").From(prefix + "operation_timeout")
	s.Float(&c.readTime, "read_timeout", "Seconds in which its answer must arrive; 10 more if not set.").From(prefix + "read_timeout")
	s.Int(&o.Retries, "reconnection_retries", "Further tries at connecting.").From(prefix + "reconnection_retries")
	s.Float(&c.backoff, "reconnection_backoff", "Seconds before the first of those. They double.").
		From(prefix+"reconnection_backoff", prefix+"connection_backoff").Default(defaultBackoff)
	c.ssh.Declare(s)
}

func (c *psrp) Connect(call *sdk.Call) (abi.Handle, error) {
	if err := c.refuse(); err != nil {
		return 0, err
	}
	o := &c.open
	if c.scheme == "ssh" {
		return c.overSSH(call)
	}
	o.Configuration = cmp.Or(o.Configuration, "Microsoft.PowerShell")
	if c.port == 0 && c.scheme == "http" {
		c.port = httpPort
	}
	c.port = cmp.Or(c.port, httpsPort)
	c.scheme = cmp.Or(c.scheme, schemeOf(c.port))
	o.Auth = c.methods()
	o.Timeout, o.OperationTimeout, o.ReadTimeout, o.Backoff = seconds(c.connectTime), seconds(c.operationTime), seconds(c.readTime), seconds(c.backoff)
	return c.connect(call)
}

// overSSH opens a session with a subsystem of the host's SSH server.
func (c *psrp) overSSH(call *sdk.Call) (abi.Handle, error) {
	w, o := &c.open, &c.ssh.Open
	for _, v := range []struct {
		name    string
		changed bool
	}{
		{"auth", c.auth != defaultAuth}, {"path", strings.TrimPrefix(c.path, "/") != "wsman"}, {"proxy", w.Proxy != 0},
		{"cert_validation", c.validation != "validate"}, {"ca_cert", w.CAFile != ""},
		{"certificate_pem", w.CertFile != ""}, {"certificate_key_pem", w.KeyFile != ""},
		{"message_encryption", w.Encryption != "auto"}, {"negotiate_send_cbt", !c.bind},
		{"negotiate_service", c.service != defaultService}, {"negotiate_hostname_override", c.hostname != ""},
		{"max_envelope_size", w.MaxEnvelope != 0}, {"connection_timeout", c.connectTime != 0},
		{"operation_timeout", c.operationTime != 0}, {"read_timeout", c.readTime != 0},
		{"reconnection_retries", w.Retries != 0}, {"reconnection_backoff", c.backoff != defaultBackoff},
	} {
		if v.changed {
			return 0, sdk.Errorf("ansible_psrp_%s is for WinRM, and the protocol is ssh", v.name).Fix("unset it; the ansible_ssh_ variables apply")
		}
	}
	o.Host, o.Port, o.User, o.Password = c.host, c.port, w.User, w.Password
	o.Subsystem, o.System = cmp.Or(w.Configuration, "powershell"), o.Program != ""
	return c.ssh.Connect(call)
}

// methods returns the ways to log in. A user without a realm may be the host's
// own, so negotiate does not try that password on the domain.
func (c *psrp) methods() []string {
	switch auth := strings.ToLower(c.auth); {
	case auth != "negotiate":
		return []string{auth}
	case c.open.Password == 0:
		return []string{"kerberos"}
	case strings.Contains(c.open.User, "@"):
		return []string{"kerberos", "ntlm"}
	}
	return []string{"ntlm"}
}
