package abi

import "time"

// The first three operations are a connection's. Each replies at once with a
// session, which connects when it is first used and whose bytes stay on the host.

// OpenSSH makes a session with an SSH server. What is left zero comes from ssh's
// configuration files.
type OpenSSH struct {
	Host, User                string
	Port                      int
	KeyFile                   string
	Password, Key, Passphrase Handle // arguments of [TypeSecret]
	Args                      string // ssh's options, quoted as in a shell
	TrustAnyHost              bool
	Timeout                   time.Duration
	Retries                   int
	Transfer                  string // smart, piped, sftp or scp
	Shell                     string // the target's POSIX shell; /bin/sh if empty
	Program                   string // the system's ssh
	System                    bool   // Program carries the session
	Subsystem                 string // PowerShell's, for a [Windows] target
	Outcome
	Session Handle
}

// MessageName implements [Named].
func (*OpenSSH) MessageName() string { return "open_ssh" }

// Effect implements [Op]. A check cannot look without a session, and what goes over
// one has an effect of its own.
func (*OpenSSH) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *OpenSSH) Fields(f *Fields) {
	f.String("host", &m.Host)
	f.String("user", &m.User)
	f.Int("port", &m.Port)
	f.String("key_file", &m.KeyFile)
	f.Handle("password", &m.Password)
	f.Handle("key", &m.Key)
	f.Handle("passphrase", &m.Passphrase)
	f.String("args", &m.Args)
	f.Bool("trust_any_host", &m.TrustAnyHost)
	f.Duration("timeout", &m.Timeout)
	f.Int("retries", &m.Retries)
	f.String("transfer", &m.Transfer)
	f.String("shell", &m.Shell)
	f.String("program", &m.Program)
	f.Bool("system", &m.System)
	f.String("subsystem", &m.Subsystem)
	f.Reply()
	f.Handle("session", &m.Session)
}

// OpenLocal makes a session with the controller.
type OpenLocal struct {
	Dir   string // where commands start
	Shell string
	Outcome
	Session Handle
}

// MessageName implements [Named].
func (*OpenLocal) MessageName() string { return "open_local" }

// Effect implements [Op].
func (*OpenLocal) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *OpenLocal) Fields(f *Fields) {
	f.String("dir", &m.Dir)
	f.String("shell", &m.Shell)
	f.Reply()
	f.Handle("session", &m.Session)
}

// OpenProcess makes a session through a granted program on the controller.
type OpenProcess struct {
	// Argv must run the shell and arguments that the host appends to it, with its
	// own input and outputs: for example "docker exec -i web".
	Argv []string
	// TerminalArgv does so with a terminal, for become methods that need one.
	TerminalArgv []string
	Shell        string
	Timeout      time.Duration
	Outcome
	Session Handle
}

// MessageName implements [Named].
func (*OpenProcess) MessageName() string { return "open_process" }

// Effect implements [Op].
func (*OpenProcess) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *OpenProcess) Fields(f *Fields) {
	f.Strings("argv", &m.Argv)
	f.Strings("terminal_argv", &m.TerminalArgv)
	f.String("shell", &m.Shell)
	f.Duration("timeout", &m.Timeout)
	f.Reply()
	f.Handle("session", &m.Session)
}

// Reconnect is an action's. It drops the connection, logs in afresh and waits
// for a shell to answer. Any failure to do so is its error, and not the call's.
type Reconnect struct {
	Timeout time.Duration // 0 leaves it to the connection
	Outcome
}

// MessageName implements [Named].
func (*Reconnect) MessageName() string { return "reconnect" }

// Effect implements [Op].
func (*Reconnect) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Reconnect) Fields(f *Fields) { f.Duration("timeout", &m.Timeout) }

// Route is an action's. It names the connection to the task's target.
type Route struct {
	Outcome
	Connection string // a short name, such as ssh or local
}

// MessageName implements [Named].
func (*Route) MessageName() string { return "route" }

// Effect implements [Op].
func (*Route) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Route) Fields(f *Fields) {
	f.Reply()
	f.String("connection", &m.Connection)
}

// Login is an action's. It tells how the task's own host is reached, even if the task
// is delegated, for a program that must log in there by itself. It needs the grant
// of the variables ansible_password and ansible_become_password.
type Login struct {
	Outcome
	Connection string // a short name, as in [Route]
	Arguments  Dict   // the connection's, as far as they are set, with its password
	// These are empty if the task stays the login user.
	BecomeMethod, BecomeUser, BecomeProgram, BecomePassword string
}

// MessageName implements [Named].
func (*Login) MessageName() string { return "login" }

// Effect implements [Op].
func (*Login) Effect() Effect { return Looks }

// Fields implements [Message].
func (m *Login) Fields(f *Fields) {
	f.Reply()
	f.String("connection", &m.Connection)
	f.Dict("arguments", &m.Arguments)
	f.String("become_method", &m.BecomeMethod)
	f.String("become_user", &m.BecomeUser)
	f.String("become_program", &m.BecomeProgram)
	f.String("become_password", &m.BecomePassword)
}
