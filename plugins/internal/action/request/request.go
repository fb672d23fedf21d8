// Package request holds the actions that make HTTP requests from the target:
// get_url and uri.
package request

import (
	"cmp"
	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"strconv"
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

// keep puts the downloaded file at dest, unless the same bytes are there, and
// gives it its attributes. It returns the SHA-1s of both, as they were.
func (c *client) keep(h *sdk.Host, r *sdk.Result, download, dest string) (arrived, old string, err error) {
	probe, sum := c.Probe(dest, true), abi.Stat{Path: download, Follow: true, Checksum: "sha1"}
	probe.Checksum = "sha1"
	if err := h.Do(append(files.Ops(probe), &sum)...); err != nil {
		return "", "", err
	}
	node, attrs := probe.Node(), c.Attrs
	arrived, old = sum.Entry.Checksum, node.Checksum
	if node.LinkTarget != "" && node.Kind == abi.File && arrived != old {
		// The download replaces the link, and takes after the file that it led to.
		attrs.Mode = cmp.Or(attrs.Mode, files.Octal(attrs.KeptMode(node.Entry)))
		if root := sum.Entry.UID == 0; root {
			attrs.Owner, attrs.Group = cmp.Or(attrs.Owner, strconv.Itoa(node.UID)), cmp.Or(attrs.Group, strconv.Itoa(node.GID))
		}
		node.Kind = abi.Absent
	}
	if !node.Exists() {
		node.Path = dest
		node = node.Fresh(abi.File)
	}
	change, err := attrs.Plan(node)
	if err != nil {
		return arrived, old, err
	}
	write, err := c.Write(change)
	if err != nil {
		return arrived, old, err
	}
	ops := change.Ops()
	if write.From = download; arrived != old {
		ops = append([]abi.Op{write}, change.Rest()...)
	}
	after := abi.Stat{Path: dest, Follow: true, Checksum: "md5"}
	if err := files.Apply(h, append(ops, &after)...); err != nil {
		return arrived, old, err
	}
	if r.Changed = len(ops) > 0; write.BackupPath != "" {
		r.Set("backup_file", write.BackupPath)
	}
	r.Set("md5sum", after.Entry.Checksum)
	files.Describe(r, after.Entry)
	return arrived, old, nil
}
