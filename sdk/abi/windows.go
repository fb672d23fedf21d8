package abi

import "time"

// A Platform is a family of targets.
type Platform string

// The platforms. A connection reaches one of the first two.
const (
	POSIX       Platform = ""
	Windows     Platform = "windows" // reached through PowerShell
	AnyPlatform Platform = "any"
)

// PowerShell runs a script in the PowerShell that a [Windows] target keeps for the
// run, in a scope of its own and with the task's environment. Any error in it
// stops it, and is the operation's.
type PowerShell struct {
	Script string
	Params Dict // its named parameters; a handle among them becomes its text
	// ReadOnly and Scratch are as in [Exec].
	ReadOnly, Scratch bool
	Outcome
	// Output is what it wrote. Dictionaries and custom objects become dicts, other
	// collections lists, times ISO 8601 text, and what else is not plain its text.
	Output []any
}

// MessageName implements [Named].
func (*PowerShell) MessageName() string { return "powershell" }

// Effect implements [Op].
func (*PowerShell) Effect() Effect { return Opaque }

func (m *PowerShell) readOnly() bool { return m.ReadOnly }

// Fields implements [Message].
func (m *PowerShell) Fields(f *Fields) {
	f.String("script", &m.Script)
	f.Dict("params", &m.Params)
	f.Bool("read_only", &m.ReadOnly)
	f.Bool("scratch", &m.Scratch)
	f.Reply()
	f.Values("output", &m.Output)
}

// OpenWinRM is a connection's, like [OpenSSH]. It makes a session with a
// WS-Management server. Only URL and Auth have no default.
type OpenWinRM struct {
	URL string // such as https://host:5986/wsman
	// Configuration names the endpoint of PowerShell remoting to use, such as
	// Microsoft.PowerShell. Without it, PowerShell is started in a remote shell.
	Configuration string
	// Auth is tried in order: ntlm, kerberos, certificate, basic, or plaintext,
	// which is basic even over HTTP.
	Auth                                   []string
	User                                   string
	Password, Proxy                        Handle // arguments of [TypeSecret]
	CachedTicket                           bool   // Kerberos uses kinit's tickets even if there is a password
	Service                                string // the server's name in Kerberos, such as HTTP/host
	Encryption                             string // of messages: auto, always or never
	CertFile, KeyFile, CAFile              string
	TrustAnyHost, NoChannelBinding         bool
	Direct                                 bool // ignore the environment's proxy
	Timeout, OperationTimeout, ReadTimeout time.Duration
	Retries                                int
	Backoff                                time.Duration
	MaxEnvelope                            int
	Outcome
	Session Handle
}

// MessageName implements [Named].
func (*OpenWinRM) MessageName() string { return "open_winrm" }

// Effect implements [Op].
func (*OpenWinRM) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *OpenWinRM) Fields(f *Fields) {
	f.String("url", &m.URL)
	f.String("configuration", &m.Configuration)
	f.Strings("auth", &m.Auth)
	f.String("user", &m.User)
	f.Handle("password", &m.Password)
	f.Handle("proxy", &m.Proxy)
	f.Bool("cached_ticket", &m.CachedTicket)
	f.String("service", &m.Service)
	f.String("encryption", &m.Encryption)
	f.String("cert_file", &m.CertFile)
	f.String("key_file", &m.KeyFile)
	f.String("ca_file", &m.CAFile)
	f.Bool("trust_any_host", &m.TrustAnyHost)
	f.Bool("no_channel_binding", &m.NoChannelBinding)
	f.Bool("direct", &m.Direct)
	f.Duration("timeout", &m.Timeout)
	f.Duration("operation_timeout", &m.OperationTimeout)
	f.Duration("read_timeout", &m.ReadTimeout)
	f.Int("retries", &m.Retries)
	f.Duration("backoff", &m.Backoff)
	f.Int("max_envelope", &m.MaxEnvelope)
	f.Reply()
	f.Handle("session", &m.Session)
}
