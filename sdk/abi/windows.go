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
	Outcome
	// Output is what it wrote. Dictionaries and custom objects become dicts, other
	// collections lists, times ISO 8601 text, and what else is not plain its text.
	Output []any
}

// MessageName implements [Named].
func (*PowerShell) MessageName() string { return "powershell" }

// Fields implements [Message].
func (m *PowerShell) Fields(f *Fields) {
	f.String("script", &m.Script)
	f.Dict("params", &m.Params)
	f.Reply()
	f.Values("output", &m.Output)
}

// OpenWinRM is a connection's, like [OpenSSH]. It makes a session with a
// WS-Management server.
type OpenWinRM struct {
	URL              string // such as https://host:5986/wsman
	User             string
	Password         Handle // an argument of [TypeSecret]
	Auth             string
	CertFile         string // the client's certificate
	KeyFile          string
	CAFile           string
	TrustAnyHost     bool
	Encryption       string // of messages: auto, always or never
	Timeout          time.Duration
	OperationTimeout time.Duration
	// Configuration names the endpoint of PowerShell remoting to use, such as
	// Microsoft.PowerShell. Without it, PowerShell is started in a remote shell.
	Configuration string
	Outcome
	Session Handle
}

// MessageName implements [Named].
func (*OpenWinRM) MessageName() string { return "open_winrm" }

// Fields implements [Message].
func (m *OpenWinRM) Fields(f *Fields) {
	f.String("url", &m.URL)
	f.String("user", &m.User)
	f.Handle("password", &m.Password)
	f.String("auth", &m.Auth)
	f.String("cert_file", &m.CertFile)
	f.String("key_file", &m.KeyFile)
	f.String("ca_file", &m.CAFile)
	f.Bool("trust_any_host", &m.TrustAnyHost)
	f.String("encryption", &m.Encryption)
	f.Duration("timeout", &m.Timeout)
	f.Duration("operation_timeout", &m.OperationTimeout)
	f.String("configuration", &m.Configuration)
	f.Reply()
	f.Handle("session", &m.Session)
}
