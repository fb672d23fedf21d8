package connect

import (
	"cmp"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"sync"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// variables reads a request's variables, and keeps the first error.
type variables struct {
	Request
	err error
}

// first returns the first of the named variables that is set and not null.
func (v *variables) first(names ...string) any {
	for _, name := range names {
		found, defined, err := v.Variable(name)
		if err != nil && v.err == nil {
			v.err = fmt.Errorf("%s: %w", name, err)
		}
		if defined && found != nil {
			return found
		}
	}
	return nil
}

func (v *variables) text(names ...string) string {
	if found := v.first(names...); found != nil {
		return value.Str(found)
	}
	return ""
}

func (v *variables) refuse(err error) { v.err = cmp.Or(v.err, err) }

// arguments returns a value for each declared argument, or nil.
func (p *Pool) arguments(declared *abi.Declaration, v *variables) []any {
	args := make([]any, len(declared.Args))
	for i := range args {
		names := declared.Args[i].Variables
		if len(names) == 1 && strings.HasSuffix(names[0], "*") {
			args[i] = v.unclaimed(strings.TrimSuffix(names[0], "*"), declared)
			continue
		}
		args[i] = v.first(names...)
		for j := 0; args[i] == nil && j < len(names); j++ {
			args[i] = p.fallback(names[j], &v.Request)
		}
	}
	return args
}

// unclaimed returns a list of the names that have a prefix and a value, and feed
// none of a connection's arguments. It is nil if there are none.
func (v *variables) unclaimed(prefix string, declared *abi.Declaration) any {
	var names []string
	for name := range v.Names() {
		claims := func(a abi.Arg) bool { return slices.Contains(a.Variables, name) }
		if strings.HasPrefix(name, prefix) && !slices.ContainsFunc(declared.Args, claims) && v.first(name) != nil {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	names = slices.Compact(names)
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	return list
}

// fallback returns what the keywords or settings give in place of a variable.
func (p *Pool) fallback(variable string, r *Request) any {
	switch s := p.settings; variable {
	case "ansible_host":
		return r.Host
	case "ansible_port":
		return unlessZero(cmp.Or(r.Keywords.Port, s.Port))
	case "ansible_user":
		return unlessZero(cmp.Or(r.Keywords.RemoteUser, s.RemoteUser))
	case "ansible_password":
		return unlessZero(p.passwords.Connection)
	case "ansible_private_key_file":
		return unlessZero(s.PrivateKey)
	case "ansible_host_key_checking":
		return s.HostKeyChecking
	case "ansible_timeout":
		return unlessZero(s.Timeout.Seconds())
	case "ansible_ssh_args":
		return unlessZero(s.SSHArgs)
	case "ansible_ssh_common_args":
		return unlessZero(s.SSHCommonArgs)
	case "ansible_ssh_extra_args":
		return unlessZero(s.SSHExtraArgs)
	case "ansible_ssh_retries":
		return unlessZero(s.SSHRetries)
	}
	return nil
}

func unlessZero[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

var localUser = sync.OnceValue(func() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return ""
})

// loginUser returns whom a connection logs in as, or "" if only it knows.
func loginUser(connection string, declared *abi.Declaration, args []any) string {
	if connection == "local" {
		return localUser()
	}
	for i := range args {
		if args[i] != nil && slices.Contains(declared.Args[i].Variables, "ansible_user") {
			return value.Str(args[i])
		}
	}
	return ""
}

// become returns nil for a task that stays the login user.
func (p *Pool) become(v *variables, login string, windows bool) *transport.Become {
	s, k := p.settings, v.Keywords
	become := *cmp.Or(k.Become, &s.Become)
	if set := v.first("ansible_become"); set != nil {
		var ok bool
		if become, ok = value.Bool(set); !ok {
			v.refuse(problem.New("ansible_become is %s, which is not a boolean", value.Repr(set)).Fix("use true or false"))
		}
	}
	if !become {
		return nil
	}
	method := abi.ShortName(cmp.Or(v.text("ansible_become_method"), k.BecomeMethod, s.BecomeMethod, "sudo"))
	switch {
	case windows && method != "runas":
		v.refuse(problem.New("the become method %q is not supported on Windows", method).Fix("set become_method to runas"))
	case !windows && method == "runas":
		v.refuse(problem.New("the become method runas needs the connection psrp or winrm").Fix("use sudo, su or doas"))
	case !windows && !slices.Contains([]string{"sudo", "su", "doas"}, method):
		v.refuse(problem.New("the become method %q is not supported", method).Fix("use sudo, su or doas"))
	}
	own, usual := "ansible_"+method+"_", cmp.Or(s.BecomeUser, "root")
	if windows && usual == "root" {
		usual = ""
	}
	b := &transport.Become{
		Method:   method,
		User:     cmp.Or(v.text(own+"user", "ansible_become_user"), k.BecomeUser, usual),
		Password: cmp.Or(v.text(own+"pass", "ansible_become_pass", "ansible_become_password"), p.passwords.Become),
		Exe:      cmp.Or(v.text(own+"exe", "ansible_become_exe"), k.BecomeExe, s.BecomeExe),
		Flags:    cmp.Or(v.text(own+"flags", "ansible_become_flags"), k.BecomeFlags, s.BecomeFlags),
	}
	if b.Flags == "" && method == "sudo" {
		b.Flags = "-H -S"
	}
	// On Windows a second logon has rights that the first lacks, such as to other machines.
	if b.User == login && !windows && !s.BecomeAllowSameUser {
		return nil
	}
	return b
}
