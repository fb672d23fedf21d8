package abi

import "time"

// The first three operations are a connection's. Each replies at once with a
// session, which connects when it is first used and whose bytes stay on the host.

// OpenSSH makes a session with an SSH server. What is left zero comes from ssh's
// configuration files.
// It needs the sessions ssh, and with Args, Program or System also local.
//
//abi:operation effect=looks immediate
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

// OpenLocal makes a session with the controller.
// It needs the sessions local.
//
//abi:operation effect=looks immediate
type OpenLocal struct {
	Dir   string // where commands start
	Shell string // as in [OpenSSH]
	Outcome
	Session Handle
}

// OpenProcess makes a session through a granted program on the controller.
//
//abi:operation effect=looks grant=programs immediate
type OpenProcess struct {
	// Argv must run the shell and arguments that the host appends to it, with its
	// own input and outputs: for example "docker exec -i web".
	Argv []string
	// TerminalArgv does so with a terminal, for become methods that need one.
	TerminalArgv []string
	Shell        string // as in [OpenSSH]
	Timeout      time.Duration
	Outcome
	Session Handle
}

// Reconnect is an action's. It drops the connection, logs in afresh and waits
// for a shell to answer. Any failure to do so is its error, and not the call's.
//
//abi:operation effect=looks grant=exec
type Reconnect struct {
	Timeout time.Duration // 0 leaves it to the connection
	Outcome
}

// Route is an action's. It names the connection to the task's target.
//
//abi:operation effect=looks immediate
type Route struct {
	Outcome
	Connection string // a short name, such as ssh or local
}

// Login is an action's. It tells how the task's own host is reached, even if the task
// is delegated, for a program that must log in there by itself. It needs the grant
// of the variables ansible_password and ansible_become_password.
//
//abi:operation effect=looks immediate
type Login struct {
	Outcome
	Connection string // a short name, as in [Route]
	Arguments  Dict   // the connection's, as far as they are set, with its password
	// These are empty if the task stays the login user.
	BecomeMethod, BecomeUser, BecomeProgram, BecomePassword string
}
