package hostfuncs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/transport"
)

// This file holds requests from the controller, and the secrets that go in them.

const maxRedirects = 10

func init() {
	operation(waiters, (*call).http)
	immediate(waiters, (*call).secret)
}

// secret takes a named secret from the environment variable of that name.
func (c *call) secret(_ context.Context, op *abi.Secret) (err error) {
	if err := c.need(onSecrets, op.Name); err != nil {
		return err
	}
	text := "simulated-secret"
	if c.simulation() == nil {
		text = os.Getenv(op.Name)
	}
	if text == "" {
		return (&abi.Error{Code: abi.ErrNotFound.Code, Message: "the secret " + op.Name + " is not set"}).
			Fix("put it in the environment variable of that name")
	}
	if !slices.Contains(c.masked, text) {
		c.masked = append(c.masked, text)
	}
	op.Handle, err = c.keep(secret{text: text, named: true})
	return err
}

// A request is an HTTP operation, checked and with its handles resolved.
type request struct {
	call    *call
	op      *abi.HTTP
	header  http.Header
	body    transport.Content
	private []string // the headers that hold secrets
	secrets []string
}

func (c *call) http(op *abi.HTTP) (plan, error) {
	address, err := url.Parse(op.URL)
	if err != nil {
		return plan{}, err
	}
	if err := c.needAddress(address); err != nil {
		return plan{}, err
	}
	r := &request{call: c, op: op, header: http.Header{}}
	if op.Body != nil {
		if r.body, err = c.readable(op.Body); err != nil {
			return plan{}, err
		}
	}
	for _, h := range op.Headers {
		if h.Secret != 0 {
			s, err := held[secret](c, h.Secret, "a secret")
			if err != nil {
				return plan{}, err
			}
			h.Value += s.text
			r.private, r.secrets = append(r.private, h.Name), append(r.secrets, s.text)
		}
		r.header.Add(h.Name, h.Value)
	}
	if len(r.private) > 0 && !confidential(address) {
		return plan{}, (&abi.Error{Message: "a secret would travel in the clear to " + address.Host}).Fix("use an https URL")
	}
	return c.outside(op, r.send), nil
}

func (c *call) needAddress(u *url.URL) error {
	address, err := addressOf(u)
	if err != nil {
		return err
	}
	return c.need(onHTTP, address)
}

// addressOf returns a URL's host and port.
func addressOf(u *url.URL) (string, error) {
	port, ok := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	if !ok {
		return "", fmt.Errorf("the URL %q is neither http nor https", u.Redacted())
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), nil
}

func confidential(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Hostname() == "localhost" || ip.IsLoopback()
}

func (r *request) send(ctx context.Context) error {
	release, err := r.call.plugin.module.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.op.Timeout, abi.HTTPTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, r.op.Method, r.op.URL, nil)
	if err != nil {
		return err
	}
	request.Header = r.header
	if r.body != nil && r.body.Size() > 0 {
		request.ContentLength, request.GetBody = r.body.Size(), r.body.Open
		if request.Body, err = r.body.Open(); err != nil {
			return err
		}
	}
	response, err := (&http.Client{CheckRedirect: r.redirect}).Do(request)
	if f, ok := errors.AsType[fatal](err); ok {
		return f
	} else if err != nil {
		return &abi.Error{Code: abi.AsError(coded(err)).Code, Message: r.conceal(err.Error())}
	}
	defer response.Body.Close()
	data, err := r.call.readAll(response.Body)
	if err != nil {
		return err
	}
	r.op.Status, r.op.Data = response.StatusCode, r.conceal(data)
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		for _, v := range response.Header[name] {
			r.op.ResponseHeaders = append(r.op.ResponseHeaders, abi.Header{Name: name, Value: r.conceal(v)})
		}
	}
	return nil
}

// redirect checks the grant again, and keeps secrets with the origin that they
// were meant for.
func (r *request) redirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	if first := earlier[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host {
		for _, name := range r.private {
			next.Header.Del(name)
		}
	}
	return r.call.needAddress(next.URL)
}

// conceal keeps a server that echoes its request from showing the guest a secret.
func (r *request) conceal(text string) string {
	for _, secret := range r.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "********")
		}
	}
	return text
}
