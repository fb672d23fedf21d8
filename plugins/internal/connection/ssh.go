package connection

import (
	"strings"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// SSHOptions are the arguments that every connection through SSH has, apart from
// where it logs in and as whom.
type SSHOptions struct {
	Open         abi.OpenSSH
	args         [3]string
	pkcs11       string
	checkHostKey bool
	timeout      float64
}

// Declare declares them.
func (c *SSHOptions) Declare(s *sdk.Spec) {
	o := &c.Open
	s.String(&o.KeyFile, "private_key_file", "A key's file.").From("ansible_ssh_private_key_file", "ansible_private_key_file")
	s.Secret(&o.Key, "private_key", "A key's text.").From("ansible_ssh_private_key", "ansible_private_key")
	s.Secret(&o.Passphrase, "private_key_passphrase", "What opens an encrypted key.").
		From("ansible_ssh_private_key_passphrase", "ansible_private_key_passphrase")
	s.String(&c.args[0], "ssh_args", "OpenSSH's options.").From("ansible_ssh_args")
	s.String(&c.args[1], "ssh_common_args", "More of them.").From("ansible_ssh_common_args")
	s.String(&c.args[2], "ssh_extra_args", "More of them.").From("ansible_ssh_extra_args")
	s.String(&c.pkcs11, "pkcs11_provider", "A hardware key's library, for openssh.").From("ansible_ssh_pkcs11_provider")
	s.Bool(&c.checkHostKey, "host_key_checking", "Refuse a host whose key is unknown or has changed.").
		From("ansible_ssh_host_key_checking", "ansible_host_key_checking").Default(true)
	s.Float(&c.timeout, "timeout", "Seconds that connecting may take.").From("ansible_ssh_timeout", "ansible_timeout")
	s.Int(&o.Retries, "retries", "Further tries at connecting.").From("ansible_ssh_retries")
	s.String(&o.Program, "ssh_executable", "The system's ssh.").From("ansible_ssh_executable")
}

// Connect opens the session.
func (c *SSHOptions) Connect(call *sdk.Call) (abi.Handle, error) {
	o := &c.Open
	o.Args = strings.Join(c.args[:], " ")
	if c.pkcs11 != "" {
		o.Args += " -o " + sdk.Quote("PKCS11Provider="+c.pkcs11)
	}
	o.TrustAnyHost, o.Timeout = !c.checkHostKey, time.Duration(c.timeout*float64(time.Second))
	if err := CheckTimes(o.Timeout); err != nil {
		return 0, err
	}
	err := call.Do(o)
	return o.Session, err
}

type ssh struct {
	shell
	options SSHOptions
}

func (c *ssh) Declare(s *sdk.Spec) {
	s.Doc("Logs in with drover's own SSH client, which follows OpenSSH's configuration.")
	c.declareOptions(s)
}

func (c *ssh) declareOptions(s *sdk.Spec) {
	o := &c.options.Open
	s.String(&o.Host, "host", "The name or address.").From("ansible_ssh_host", "ansible_host").Required()
	s.Int(&o.Port, "port", "The server's port.").From("ansible_ssh_port", "ansible_port")
	s.String(&o.User, "user", "Whom to log in as.").From("ansible_ssh_user", "ansible_user")
	s.Secret(&o.Password, "password", "That user's password.").From("ansible_ssh_password", "ansible_ssh_pass", "ansible_password")
	c.options.Declare(s)
	s.String(&o.Transfer, "transfer_method", "How large files travel.").
		From("ansible_ssh_transfer_method").Choices("smart", "piped", "sftp", "scp")
	c.declare(s)
}

func (c *ssh) Connect(call *sdk.Call) (abi.Handle, error) {
	o := &c.options.Open
	if !o.System && o.Program != "" && o.Program != "ssh" && !strings.HasSuffix(o.Program, "/ssh") {
		return 0, sdk.Errorf("the ssh connection would not log in through the ssh_executable %s", o.Program).
			Fix("set ansible_connection to openssh, which does")
	}
	o.Shell = c.posix()
	return c.options.Connect(call)
}

type openssh struct{ ssh }

func (c *openssh) Declare(s *sdk.Spec) {
	s.Doc("Logs in with the system's ssh, for what drover's own client lacks, such as GSSAPI.")
	c.declareOptions(s)
	c.options.Open.System = true
}
