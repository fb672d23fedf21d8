// Package connect decides how each task reaches its host, and keeps the
// connections for the run, or until it runs short of open files.
//
// Make one [Pool], and ask it for a [Pool.Target] for each remote task. That is
// cheap: nothing connects until the target is used. Hosts whose variables come
// to the same arguments share one connection. Goroutines may share a Pool.
package connect

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net"
	"strings"
	"sync"

	"github.com/drover-run/drover/hostfuncs"
	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/action/store"
	"github.com/drover-run/drover/runtime/internal/base/capacity"
	"github.com/drover-run/drover/runtime/internal/base/config"
	"github.com/drover-run/drover/runtime/internal/base/prompt"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// Passwords are those that the operator gave for all hosts.
type Passwords struct{ Connection, Become string }

// Options configure a [Pool].
type Options struct {
	Prompter  prompt.Prompter // may be nil
	Passwords Passwords
	Check     bool // the run is a check
}

// Keywords are a task's, evaluated. Each is zero if it is not set.
type Keywords struct {
	Connection, RemoteUser                           string
	Port                                             int
	Become                                           *bool
	BecomeUser, BecomeMethod, BecomeFlags, BecomeExe string
}

// A Request describes the host that a task acts on. Its variables beat the
// keywords, which beat the settings.
type Request struct {
	Host     string
	Variable func(name string) (v any, defined bool, err error)
	Names    func() iter.Seq[string] // of its variables; one may come twice
	Keywords Keywords
}

// A Pool holds a run's connections.
type Pool struct {
	plugins   *store.Store
	settings  *config.Settings
	passwords Passwords
	check     bool
	dialer    *transport.Dialer
	room      *room

	mu    sync.Mutex
	links map[string]*link
}

// NewPool returns a pool with no connections. Close it when the run is over.
func NewPool(plugins *store.Store, s *config.Settings, o Options) *Pool {
	var options transport.Options
	if o.Prompter != nil {
		options.Ask = o.Prompter.Ask
	}
	return &Pool{
		plugins: plugins, settings: s, passwords: o.Passwords, check: o.Check,
		dialer: transport.NewDialer(options), room: newRoom(capacity.SpareFiles), links: map[string]*link{},
	}
}

// Target returns the way to a request's host.
func (p *Pool) Target(_ context.Context, r Request) (hostfuncs.Target, error) {
	vars := &variables{Request: r}
	name := cmp.Or(vars.text("ansible_connection"), r.Keywords.Connection, p.settings.Connection, "ssh")
	plugin, ok := p.plugins.Connection(name)
	if !ok {
		return nil, cmp.Or(vars.err, p.unknown(name))
	}
	declared := plugin.Declaration()
	args := p.arguments(declared, vars)
	t := &target{connection: abi.ShortName(declared.Name), windows: declared.Platform == abi.Windows, declared: declared, args: args}
	t.become = p.become(vars, loginUser(t.connection, declared, args), t.windows)
	if vars.err != nil {
		return nil, vars.err
	}
	t.link = p.link(plugin, args)
	return t, nil
}

func (p *Pool) unknown(name string) error {
	return problem.New("there is no connection %q", name).Fix("use ssh, openssh, local, docker, podman, psrp or winrm, or install a plugin").
		Suggest(abi.ShortName(name), p.plugins.Names(abi.Connection))
}

// link returns the one link for a plugin's arguments, which are in the order of
// its declaration.
func (p *Pool) link(plugin *hostfuncs.Connection, args []any) *link {
	declared := plugin.Declaration()
	key := append(make([]byte, 0, 512), declared.Name...)
	for i, v := range args {
		if v != nil {
			text := value.Str(v)
			key = append(fmt.Appendf(key, " %d %d ", i, len(text)), text...)
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l := p.links[string(key)]
	if l == nil {
		var named value.Dict
		for i, v := range args {
			if v != nil {
				named = named.Set(declared.Args[i].Name, v)
			}
		}
		l = &link{room: p.room, connect: func(ctx context.Context) (transport.Session, error) {
			return plugin.Connect(ctx, p.dialer, named, p.check)
		}}
		p.links[string(key)] = l
	}
	return l
}

// Stats counts the SSH logins and the requests to targets so far.
func (p *Pool) Stats() (handshakes, roundTrips int) { return p.dialer.Stats() }

// Close ends every connection. A command that is still running may finish.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, l := range p.links {
		closing.Go(l.close)
	}
	closing.Wait()
	p.dialer.Close()
}

type target struct {
	*link
	connection string
	windows    bool
	become     *transport.Become
	declared   *abi.Declaration // of the connection
	args       []any            // in the order of that
}

func (t *target) Do(ctx context.Context, ops ...transport.Op) error {
	session, done, err := t.use(ctx)
	if err != nil {
		return err
	}
	defer done()
	err = session.Do(ctx, t.become, ops...)
	for _, op := range ops {
		if dial, ok := op.(*transport.Dial); ok && dial.Conn != nil {
			dial.Conn = tunnel{dial.Conn, sync.OnceFunc(t.room.hold(t.link))}
		}
	}
	return err
}

// A tunnel keeps its link in use until it is closed.
type tunnel struct {
	net.Conn
	release func()
}

func (t tunnel) Close() error {
	defer t.release()
	return t.Conn.Close()
}

func (t *target) Reset(ctx context.Context) error {
	defer t.room.hold(t.link)()
	if session := t.opened(); session != nil {
		return session.Reset(ctx)
	}
	return nil
}

// Account returns a value that is equal for those of a pool's targets that are the
// same user over the same connection.
func Account(of hostfuncs.Target) any {
	type account struct {
		*link
		user string
	}
	t, ok := of.(*target)
	if !ok {
		return of
	}
	return account{t.link, cmp.Or(t.become, &transport.Become{}).User}
}

// Identity returns a value that is equal for those of a pool's targets that have the same
// connection, and become the same user in the same way.
func Identity(of hostfuncs.Target) any {
	type identity struct {
		*link
		become transport.Become
	}
	t, ok := of.(*target)
	if !ok {
		return of
	}
	return identity{t.link, *cmp.Or(t.become, &transport.Become{})}
}

// Login fills in how a target is reached. Of its secrets, only the passwords are told.
func Login(of hostfuncs.Target, op *abi.Login) {
	op.Connection = of.Connection()
	t, ok := of.(*target)
	if !ok {
		return
	}
	for i, arg := range t.declared.Args {
		if t.args[i] != nil && (arg.Type != abi.TypeSecret || arg.Name == "password") {
			op.Arguments.Set(arg.Name, value.Str(t.args[i]))
		}
	}
	if b := t.become; b != nil {
		op.BecomeMethod, op.BecomeUser, op.BecomeProgram, op.BecomePassword = b.Method, b.User, b.Exe, b.Password
	}
}

// Describe says how a target is reached, without its passwords.
func Describe(of hostfuncs.Target) string {
	text := "connection " + of.Connection()
	if t, ok := of.(*target); ok && t.become != nil {
		b := t.become
		text += ", as " + b.User + " through " + strings.TrimSpace(cmp.Or(b.Exe, b.Method)+" "+b.Flags)
	}
	return text
}

func (t *target) Becomes() bool      { return t.become != nil }
func (t *target) Windows() bool      { return t.windows }
func (t *target) Connection() string { return t.connection }

// WithoutBecome returns a target that reaches the same host as its login user.
func WithoutBecome(of hostfuncs.Target) hostfuncs.Target {
	t, ok := of.(*target)
	if !ok {
		return of
	}
	login := *t
	login.become = nil
	return &login
}
