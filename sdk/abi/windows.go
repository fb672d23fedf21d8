package abi

import "time"

// A Platform is a family of targets.
type Platform string

// The platforms. A connection reaches one of the first two.
const (
	POSIX       Platform = ""        // reached through a POSIX shell
	Windows     Platform = "windows" // reached through PowerShell
	AnyPlatform Platform = "any"     // only for an action
)

// PowerShell runs a script in the PowerShell that a [Windows] target keeps for the
// run, in a scope of its own and with the task's environment. Any error in it
// stops it, and is the operation's.
//
//abi:operation name=powershell effect=opaque grant=exec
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

func (m *PowerShell) readOnly() bool { return m.ReadOnly }

// OpenWinRM is a connection's, like [OpenSSH]. It makes a session with a
// WS-Management server. Only URL and Auth have no default.
// It needs the sessions winrm.
//
//abi:operation name=open_winrm effect=looks immediate
type OpenWinRM struct {
	URL string // such as https://host:5986/wsman
	// Configuration names the endpoint of PowerShell remoting to use, such as
	// Microsoft.PowerShell. Without it, PowerShell is started in a remote shell.
	Configuration string
	// Auth is tried in order: ntlm, kerberos, certificate, basic, or plaintext,
	// which is basic even over HTTP.
	Auth                                   []string
	User                                   string
	Password, Proxy                        Handle // arguments of [TypeSecret]; the second is the proxy's address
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
