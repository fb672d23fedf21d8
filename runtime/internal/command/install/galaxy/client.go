// Package galaxy reads roles and collections from a Galaxy server, through version 1 and
// version 3 of its API. Call [New] for each server. Goroutines may share a Server.
package galaxy

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/runtime/internal/base/config"
)

const (
	maxReply       = 32 << 20
	maxPages       = 1000
	maxConnections = 16 // to one host
	maxRedirects   = 10
	maxTransfer    = 15 * time.Minute
	retries        = 4
)

// ErrNotFound is the answer of a server that lacks what was asked for.
var ErrNotFound = errors.New("the server has no such thing")

// A Server is one Galaxy server.
type Server struct {
	name   string
	client *http.Client
	apis   func() (map[string]*url.URL, error) // by version, as "v3"
}

// New returns a server, which it does not contact yet. All its requests end with ctx.
func New(ctx context.Context, c config.GalaxyServer) (*Server, error) {
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, problem.New("the Galaxy server %s has no HTTP or HTTPS address", c.Name).Fix("set url in the section [galaxy_server.%s] of ansible.cfg", c.Name)
	}
	s := &Server{name: cmp.Or(c.Name, address.Host), client: newClient(ctx, c, address)}
	s.apis = sync.OnceValues(func() (map[string]*url.URL, error) { return s.discover(ctx, address) })
	return s, nil
}

// Anonymous returns a Server that only downloads, with c's time-out and trust but no login.
func Anonymous(ctx context.Context, c config.GalaxyServer) *Server {
	return &Server{client: newClient(ctx, config.GalaxyServer{Timeout: c.Timeout, IgnoreCerts: c.IgnoreCerts}, &url.URL{})}
}

func (s *Server) String() string { return s.name }

func newClient(ctx context.Context, c config.GalaxyServer, home *url.URL) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = maxConnections, maxConnections
	transport.ResponseHeaderTimeout = c.Timeout
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: c.IgnoreCerts}
	context.AfterFunc(ctx, transport.CloseIdleConnections)

	patient := retryablehttp.NewClient()
	patient.Logger, patient.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	patient.RetryMax, patient.RetryWaitMin = retries, 200*time.Millisecond
	patient.HTTPClient = &http.Client{
		Transport: &login{home: home, header: authorization(ctx, c, transport), next: transport},
		Timeout:   maxTransfer,
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https" || len(earlier) > maxRedirects {
				return errors.New("it redirects to plain HTTP, or without end")
			}
			return nil
		},
	}
	return patient.StandardClient()
}

// discover finds the root of the API, which is at address or in its folder "api".
func (s *Server) discover(ctx context.Context, address *url.URL) (map[string]*url.URL, error) {
	var root struct {
		Versions map[string]string `json:"available_versions"`
	}
	roots := []*url.URL{address.JoinPath("/"), address.JoinPath("api/")}
	if strings.Trim(address.Path, "/") == "" { // a whole site is seldom the API itself
		roots[0], roots[1] = roots[1], roots[0]
	}
	var first error
	for _, at := range roots {
		err := s.get(ctx, at, &root)
		if err == nil && root.Versions != nil {
			apis := map[string]*url.URL{}
			for version, path := range root.Versions {
				apis[version] = at.JoinPath(path)
			}
			return apis, nil
		}
		if first = cmp.Or(first, err); errors.Is(err, errNoAnswer) {
			break
		}
	}
	if first == nil || errors.Is(first, ErrNotFound) {
		return nil, problem.New("there is no Galaxy API at %s", Public(address)).Fix("check the server's address")
	}
	return nil, first
}

// api returns the root of one version of the API.
func (s *Server) api(version string) (*url.URL, error) {
	apis, err := s.apis()
	if err == nil && apis[version] == nil {
		err = ErrNotFound
	}
	return apis[version], err
}

func (s *Server) get(ctx context.Context, address *url.URL, into any) error {
	body, err := s.Open(ctx, address)
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxReply)).Decode(into); err != nil {
		return problem.New("%s does not answer as a Galaxy server does, or with more than %d MiB: %w", Public(address), maxReply>>20, err).
			Fix("check the server's address")
	}
	return nil
}

// A page is a part of a listing, in the form of either version of the API.
type page[T any] struct {
	Data, Results []T
	Links         struct{ Next string }
	Next          string `json:"next"`
	NextLink      string `json:"next_link"`
}

func list[T any](ctx context.Context, s *Server, address *url.URL) (all []T, err error) {
	for range maxPages {
		var p page[T]
		if err := s.get(ctx, address, &p); err != nil {
			return nil, err
		}
		all = append(append(all, p.Data...), p.Results...)
		next := cmp.Or(p.Links.Next, p.NextLink, p.Next)
		if next == "" {
			return all, nil
		}
		if address, err = address.Parse(next); err != nil {
			return nil, problem.New("%s gives a link to its next page that cannot be read", s)
		}
	}
	return nil, problem.New("%s has more than %d pages, which is the limit", Public(address), maxPages)
}

var errNoAnswer = errors.New("no answer")

// Open begins a download. It logs in only if address is on the server itself.
func (s *Server) Open(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	var response *http.Response
	if err == nil {
		response, err = s.client.Do(request)
	}
	if err != nil {
		// Each layer adds the address, which may hold credentials.
		for wrapped, ok := errors.AsType[*url.Error](err); ok; wrapped, ok = errors.AsType[*url.Error](err) {
			err = wrapped.Err
		}
		return nil, problem.New("%w from %s: %w", errNoAnswer, Public(address), err).Fix("check the address and the network, or install from the cache with --offline")
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	refusal := problem.New("%s answers %s", Public(address), response.Status)
	switch response.StatusCode {
	case http.StatusNotFound:
		return nil, problem.New("%s: %w", Public(address), ErrNotFound).Fix("check the address")
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, refusal.Fix("give the server's token, or its username and password, in ansible.cfg")
	}
	return nil, refusal.Fix("try again later")
}

// Public returns an address without the parts that may hold credentials.
func Public(address *url.URL) string {
	bare := *address
	bare.User, bare.RawQuery = nil, ""
	return bare.String()
}
