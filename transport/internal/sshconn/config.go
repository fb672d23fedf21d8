package sshconn

import (
	"cmp"
	"context"
	"crypto/sha1"
	"fmt"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
)

// A Target is a host as the user would name it to ssh.
type Target struct {
	Host     string
	Args     []string // ssh's options; the first value of each wins
	Password string
	Key      string // a private key's text
	// Passphrase opens the encrypted keys among its identities.
	Passphrase string
	Program    string // the system's ssh
	Retries    int
}

// A config is everything that decides how one host is reached.
type config struct {
	Target
	options
	host, port, user string
	timeout          time.Duration
}

func (c *config) address() string { return net.JoinHostPort(c.host, c.port) }

// options are ssh_config's, by lower-case name. Each value is a line's words.
type options map[string][]string

// cumulative are the options that every mention adds to.
var cumulative = []string{"identityfile", "certificatefile", "sendenv"}

func (o options) set(name string, words []string) {
	if name = cmp.Or(synonyms[name], name); slices.Contains(cumulative, name) || o[name] == nil {
		o[name] = append(o[name], words...)
	}
}

func (o options) get(name, fallback string) string {
	if len(o[name]) == 0 {
		return fallback
	}
	return o[name][0]
}

func (o options) yes(name string, fallback bool) bool {
	value := strings.ToLower(o.get(name, strconv.FormatBool(fallback)))
	return value != "no" && value != "false" && value != "off"
}

func (o options) number(name string, fallback int) int {
	if n, err := strconv.Atoi(o.get(name, "")); err == nil && n >= 0 {
		return n
	}
	return fallback
}

// duration reads a time such as 30 or 2m.
func (o options) duration(name string, fallback time.Duration) time.Duration {
	for _, unit := range []string{"s", ""} {
		if d, err := time.ParseDuration(strings.ToLower(o.get(name, "")) + unit); err == nil {
			return d
		}
	}
	return fallback
}

// resolve combines the target's arguments with the configuration files.
func (n *Network) resolve(ctx context.Context, t Target) (*config, error) {
	if t.Host == "" || t.Host[0] == '-' || strings.ContainsAny(t.Host, unsafeInCommand) {
		return nil, problem.New("%q can't be a host's name", t.Host).Fix("set ansible_host to a name or an address")
	}
	c := &config{Target: t, options: options{}}
	file, err := c.parseArgs(t.Args)
	if err != nil {
		return nil, err
	}
	host := t.Host
	if i := strings.LastIndexByte(host, '@'); i >= 0 {
		c.set("user", []string{host[:i]})
		host = host[i+1:]
	}
	if err := n.configure(ctx, c, host, file); err != nil {
		return nil, err
	}
	if err := c.refuseUnsupported(); err != nil {
		return nil, err
	}
	c.Host = host
	c.host = strings.NewReplacer("%%", "%", "%h", host).Replace(c.get("hostname", "%h"))
	c.port, c.user = c.get("port", "22"), c.get("user", me().Username)
	if port, err := strconv.Atoi(c.port); err != nil || port < 1 || port > 65535 {
		return nil, problem.New("%q is not a port", c.port).Fix("give a number from 1 to 65535")
	}
	c.timeout = cmp.Or(c.duration("connecttimeout", 0), 10*time.Second)
	return c, nil
}

// unsafeInCommand would be more than text in a ProxyCommand.
const unsafeInCommand = "'`\"$\\;&<>|(){}, \t\r\n\x00"

// me is the local account. Like ssh, drover finds ~ there, and not in $HOME.
var me = sync.OnceValue(func() *user.User {
	if u, err := user.Current(); err == nil {
		return u
	}
	return &user.User{Username: os.Getenv("USER"), HomeDir: os.Getenv("HOME"), Uid: strconv.Itoa(os.Getuid())}
})

func home(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		name, rest, _ := strings.Cut(rest, "/")
		if name == "" {
			return filepath.Join(me().HomeDir, rest)
		}
		if u, err := user.Lookup(name); err == nil {
			return filepath.Join(u.HomeDir, rest)
		}
	}
	return path
}

// tokens expands ssh_config's % sequences.
func (c *config) tokens(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	local, _ := os.Hostname() // empty is as good a guess as any
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer("%%", "%", "%h", c.host, "%p", c.port, "%r", c.user, "%n", c.Host,
		"%u", me().Username, "%d", me().HomeDir, "%i", me().Uid, "%l", local, "%L", short,
		"%k", c.get("hostkeyalias", c.Host), "%C", fmt.Sprintf("%x", sha1.Sum([]byte(local+c.host+c.port+c.user))),
	).Replace(text)
}

// paths returns the files that an option names.
func (c *config) paths(name string, fallback ...string) (paths []string) {
	if c.options[name] != nil {
		fallback = c.options[name]
	}
	for _, path := range fallback {
		if strings.Contains(path, "${") {
			path = os.ExpandEnv(path)
		}
		if !strings.EqualFold(path, "none") {
			paths = append(paths, home(c.tokens(path)))
		}
	}
	return paths
}
