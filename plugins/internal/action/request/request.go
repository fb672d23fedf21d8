// Package request holds the actions that make HTTP requests from the target:
// get_url and uri.
package request

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{
	sdk.Action[getURL]("ansible.builtin.get_url"),
	sdk.Action[uri]("ansible.builtin.uri"),
}

// A client is the arguments that both actions have.
type client struct {
	files.Editor
	request                            web.Request
	headers                            abi.Dict
	validate, proxy, netrc, decompress bool
}

func (c *client) declare(s *sdk.Spec, timeout int, userAlias string) {
	q := &c.request
	s.String(&q.URL, "url", "An http, https, ftp or file URL.").Required()
	s.Dict(&c.headers, "headers", "Headers to send.")
	s.Strings(&q.Unredirected, "unredirected_headers", "The headers that are not sent on after a redirect.")
	s.String(&q.Agent, "http_agent", "The User-Agent header.").Default("ansible-httpget")
	s.String(&q.User, "url_username", "The user, for a server that asks. A redirect to another server does not get it.").Aliases(userAlias)
	s.String(&q.Password, "url_password", "The user's password.").Aliases("password").NoLog()
	s.Bool(&q.ForceBasic, "force_basic_auth", "Send the user and password with the first request, unasked.")
	s.Bool(&c.netrc, "use_netrc", "Without a user or an Authorization header, take a user from $NETRC or ~/.netrc.").Default(true)
	s.Bool(new(bool), "use_gssapi", "GSSAPI is not supported.").Choices(false)
	s.Bool(&c.proxy, "use_proxy", "Use the proxy that the environment names.").Default(true)
	s.Bool(&c.validate, "validate_certs", "Check the server's certificate.").Default(true)
	s.Path(&q.Certificate, "client_cert", "A PEM file on the target with the client's certificate, and perhaps its key.")
	s.Path(&q.Key, "client_key", "A PEM file on the target with the client's key.")
	s.Strings(&q.Ciphers, "ciphers", "The TLS ciphers to offer, by OpenSSL's names.")
	s.Bool(&c.decompress, "decompress", "Undo a Content-Encoding of gzip.").Default(true)
	s.Int(&q.Timeout, "timeout", "How many seconds the server may stay silent.").Default(timeout)
	c.Attrs.Declare(s)
}

// prepare completes the request from the arguments that it could not hold.
func (c *client) prepare() {
	q := &c.request
	q.Insecure, q.NoProxy, q.NoNetrc, q.Compressed = !c.validate, !c.proxy, !c.netrc, !c.decompress
	for _, pair := range c.headers {
		q.Headers = append(q.Headers, abi.Header{Name: files.Str(pair.Key), Value: files.Str(pair.Value)})
	}
}

// A destination is the path that a download goes to. Unless it is a link, self and
// file are the same.
type destination struct{ self, file *files.Probe }

// destination returns the observation of path, with a checksum if one is named.
func (c *client) destination(path, checksum string) destination {
	d := destination{c.Probe(path, false), c.Probe(path, true)}
	d.file.Checksum = checksum
	return d
}

func (d destination) ops() []abi.Op { return files.Ops(d.self, d.file) }

// A delivery is a download, and what is at its destination.
type delivery struct {
	from       abi.Entry // with its SHA-1, as file has
	self, file files.Node
}

func (c *client) compare(h *sdk.Host, download, dest string) (delivery, error) {
	d, sum := c.destination(dest, "sha1"), abi.Stat{Path: download, Follow: true, Checksum: "sha1"}
	err := h.Do(append(d.ops(), &sum)...)
	sum.Entry.Path = download
	return delivery{sum.Entry, d.self.Node(), d.file.Node()}, err
}

// plan returns what puts the download in place, unless the same bytes are there, and
// gives it its attributes. The write, if any, is the first operation.
func (c *client) plan(d delivery) (ops []abi.Op, write *abi.Write, err error) {
	node, attrs := d.self, c.Attrs
	if d.from.Checksum == d.file.Checksum {
		change, err := attrs.Plan(node)
		return change.Ops(), nil, err
	}
	if node.Kind == abi.Symlink && d.file.Kind == abi.File {
		// The download replaces the link, and takes after the file that it led to.
		attrs.Mode = cmp.Or(attrs.Mode, files.Octal(attrs.KeptMode(d.file.Entry)))
		if root := d.from.UID == 0; root {
			attrs.Owner, attrs.Group = cmp.Or(attrs.Owner, strconv.Itoa(d.file.UID)), cmp.Or(attrs.Group, strconv.Itoa(d.file.GID))
		}
	}
	switch node.Kind {
	case abi.Absent, abi.Symlink:
		node = node.Fresh(abi.File)
	case abi.CharDevice, abi.BlockDevice:
		return nil, nil, sdk.Errorf("%s is a device, which the download would replace by a file", node.Path).Fix("name a regular file")
	}
	change, err := attrs.Plan(node)
	if err != nil {
		return nil, nil, err
	}
	if write, err = c.Write(change); err != nil {
		return nil, nil, err
	}
	write.From = d.from.Path
	return append([]abi.Op{write}, change.Rest()...), write, nil
}

// deliver makes the plan for d in one round trip, which ends with last.
func (c *client) deliver(h *sdk.Host, r *sdk.Result, d delivery, last ...abi.Op) error {
	ops, write, err := c.plan(d)
	if err != nil {
		return err
	}
	after := abi.Stat{Path: d.self.Path, Entry: d.self.Entry}
	if err := files.Apply(h, slices.Concat(ops, []abi.Op{&after}, last)...); err != nil {
		return err
	}
	r.Changed = len(ops) > 0
	if write != nil && write.BackupPath != "" {
		r.Set("backup_file", write.BackupPath)
	}
	files.Describe(r, after.Entry)
	return nil
}
