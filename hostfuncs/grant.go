package hostfuncs

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// A capability is one key of a module's table of grants.
type capability struct {
	key    string
	doing  string // completes "is not allowed to"
	list   func(*abi.Grants) []string
	covers func(granted, wanted string) bool
}

var (
	onTarget    = capability{"target", "use the target operation", func(g *abi.Grants) []string { return g.Target }, equal}
	onVariables = capability{"variables", "read the variable", func(g *abi.Grants) []string { return g.Variables }, coversName}
	onFacts     = capability{"facts", "read the fact", func(g *abi.Grants) []string { return g.Facts }, coversName}
	onHTTP      = capability{"http", "send HTTP requests to", func(g *abi.Grants) []string { return g.HTTP }, coversAddress}
	onPrograms  = capability{"programs", "run the controller's program", func(g *abi.Grants) []string { return g.Programs }, equal}
	onFolders   = capability{"folders", "read the controller's path", func(g *abi.Grants) []string { return g.Folders }, coversPath}
	onSecrets   = capability{"secrets", "use the secret", func(g *abi.Grants) []string { return g.Secrets }, equal}
	onHandlers  = capability{"handlers", "see the results of the handler", func(g *abi.Grants) []string { return g.Handlers }, coversName}
	onSessions  = capability{"sessions", "open a session of the kind", func(g *abi.Grants) []string { return g.Sessions }, equal}
	inCheck     = capability{"check", "use in check mode", func(g *abi.Grants) []string { return g.Check }, equal}
)

// What a module can be granted on a target.
const (
	mayRead   = "read"
	mayWrite  = "write"
	mayExec   = "exec"
	mayBecome = "become"
)

// The rights that most operations need. They are shared, so that asking allocates nothing.
var toRead, toWrite, toExec = []string{mayRead}, []string{mayWrite}, []string{mayExec}

// rights returns the items of the grant "target" that op needs. That is none if it
// does not reach the target.
func (t *Task) rights(op transport.Op) []string {
	switch op := op.(type) {
	case *abi.Stat, *abi.Read, *abi.List, *abi.Glob, *abi.Fetch, *abi.Foresee:
		return toRead
	case *abi.Expand:
		if t.expandable(op.Text) {
			return toRead
		}
	case *transport.Expand: // of an argument, whose default is the guest's text and could name any variable
		return toRead
	case *abi.Mkdir, *abi.Remove, *abi.Link, *abi.Change:
		return toWrite
	case *abi.Write:
		rights := slices.Clip(toWrite)
		if len(op.Validate) > 0 {
			rights = append(rights, mayExec)
		}
		if op.From != "" {
			rights = append(rights, mayRead)
		}
		return rights
	case *abi.Exec, *abi.PowerShell, *abi.Dial, *abi.Reconnect:
		return toExec
	}
	return nil
}

// need is where every grant is checked. A denial ends the call, so that it
// reaches the operator whatever the guest would have made of it.
func (c *call) need(capability capability, wanted ...string) error {
	for _, name := range wanted {
		if !c.holds(capability, name) {
			return fatal{problem.New("%v is not allowed to %s %.200q", c.plugin, capability.doing, name).
				Fix("if you trust it with that, %s", c.plugin.module.options.grantLine(capability, name))}
		}
	}
	return nil
}

func (c *call) holds(capability capability, name string) bool {
	o := &c.plugin.module.options
	held := o.grants(capability, name)
	if o.Simulation != nil {
		return o.Simulation.Grant(capability.key, name, held)
	}
	return held
}

func (o *Options) grants(capability capability, name string) bool {
	return o.Builtin || slices.ContainsFunc(capability.list(&o.Grants), func(grant string) bool { return grant == name || capability.covers(grant, name) })
}

// grantLine says how to grant one more item.
func (o *Options) grantLine(capability capability, name string) string {
	return fmt.Sprintf("put this under [grants.%s] in drover.toml: %s", o.Name, o.entry(capability, name))
}

// entry returns a key of the module's table as it would be with more items.
func (o *Options) entry(capability capability, more ...string) string {
	var items []string
	for _, grant := range slices.Concat(capability.list(&o.Grants), more) {
		items = append(items, strconv.Quote(grant))
	}
	return fmt.Sprintf("%s = [%.4000s]", capability.key, strings.Join(items, ", "))
}

func equal(granted, wanted string) bool { return granted == wanted }

// coversName lets a final * stand for any ending, but never for a credential.
func coversName(granted, wanted string) bool {
	prefix, wild := strings.CutSuffix(granted, "*")
	return granted == wanted || wild && strings.HasPrefix(wanted, prefix) && !sensitive(wanted)
}

// sensitive reports whether a variable holds, or leads to, what logs in to hosts.
func sensitive(name string) bool {
	return name == "hostvars" || name == "vars" ||
		strings.HasPrefix(name, "ansible_") && (strings.Contains(name, "_pass") || strings.Contains(name, "_private_key"))
}

// coversAddress takes a host without a port to mean the ports of HTTP and HTTPS.
func coversAddress(granted, wanted string) bool {
	host, port, _ := net.SplitHostPort(wanted)
	return strings.EqualFold(granted, wanted) || strings.EqualFold(granted, host) && (port == "80" || port == "443")
}

// coversPath expects wanted to be absolute, with its links resolved.
func coversPath(granted, wanted string) bool {
	folder, err := filepath.EvalSymlinks(granted)
	if err != nil {
		return false
	}
	below, err := filepath.Rel(folder, wanted)
	return err == nil && filepath.IsLocal(below)
}
