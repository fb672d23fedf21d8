// Package web is the console: pages on loopback that act as the user who started it.
// Call [Listen], show the user [Console.Address], and call [Console.Serve].
//
// The browser first loads an empty shell from static/. Its script then fetches each page,
// which html/template has made, and sends the token with every request. The token is never a
// cookie, since a browser gives the cookies of 127.0.0.1 to whoever listens on any port there.
//
// The console has no authority of its own. Whatever it does is an order that the workers judge.
package web

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

//go:embed pages static
var files embed.FS

// A Console is an address on loopback, and the token that opens it.
type Console struct {
	listener net.Listener
	guard    guard
}

// Listen takes an address such as 127.0.0.1:8080. With port 0, the system chooses one.
func Listen(address string) (*Console, error) {
	at, err := netip.ParseAddrPort(address)
	if err != nil || !at.Addr().IsLoopback() {
		return nil, problem.New("the console signs with your key, so it listens only on a loopback address, and not at %q", address).
			Fix("give --listen 127.0.0.1:PORT, and from another machine use ssh -L PORT:127.0.0.1:PORT")
	}
	listener, err := net.Listen("tcp", at.String())
	if err != nil {
		return nil, problem.New("cannot serve the console: %w", err).Fix("choose another port with --listen")
	}
	host := strings.TrimSuffix(listener.Addr().String(), ":80") // as a browser writes it
	return &Console{listener, guard{host: host, token: rand.Text()}}, nil
}

// Address returns what to open in a browser. Whoever has it can act as the user.
func (c *Console) Address() string { return "http://" + c.guard.host + "/#token=" + c.guard.token }

// Close frees the address.
func (c *Console) Close() error { return c.listener.Close() }

// Serve acts through a client until ctx ends.
func (c *Console) Serve(ctx context.Context, as *client.Client) error {
	server := &http.Server{
		Handler:           newSite(ctx, as).handler(c.guard),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(c.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// A site makes the pages.
type site struct {
	life      context.Context // ends what outlasts a request
	client    *client.Client
	templates *template.Template

	contact     *memo[struct{}, struct{}]
	launched    *memo[string, outcome] // by the nonce of the form that was sent
	trackers    *memo[string, *tracker]
	summaries   *lru.Cache[launch.Run, summary] // of launches that have closed
	plans       *memo[string, *plan]
	drifts      *memo[struct{}, []client.Drift]
	undelivered *memo[launch.Run, []string]
	askedRights *memo[struct{}, struct{}]
	catalog     atomic.Pointer[order.Catalog] // the last that a worker gave
	feeds       *feeds
}

func newSite(life context.Context, as *client.Client) *site {
	summaries, _ := lru.New[launch.Run, summary](1000) // it refuses only a size below 1
	return &site{
		life: life, client: as,
		templates:   template.Must(template.New("").Funcs(functions).ParseFS(files, "pages/*.html")),
		contact:     newMemo[struct{}, struct{}](life, 1, time.Second),
		launched:    newMemo[string, outcome](life, 10_000, forever),
		trackers:    newMemo[string, *tracker](life, 16, forever),
		summaries:   summaries,
		plans:       newMemo[string, *plan](life, 4, forever),
		drifts:      newMemo[struct{}, []client.Drift](life, 1, 15*time.Second),
		undelivered: newMemo[launch.Run, []string](life, 16, 10*time.Second),
		askedRights: newMemo[struct{}, struct{}](life, 1, rightsAge),
		feeds:       newFeeds(),
	}
}

func (s *site) handler(g guard) http.Handler {
	pages := http.NewServeMux()
	for pattern, h := range map[string]handler{
		"GET /jobs":                   s.jobs,
		"GET /jobs/{job}":             s.jobForm,
		"POST /jobs/{job}":            s.launch,
		"GET /launches":               s.history,
		"GET /launches/{id}":          s.tab("hosts", s.hosts),
		"GET /launches/{id}/slices":   s.tab("slices", s.slices),
		"GET /launches/{id}/logs":     s.tab("logs", s.logs),
		"GET /launches/{id}/plan":     s.tab("plan", s.plan),
		"GET /launches/{id}/report":   s.report,
		"POST /launches/{id}/answers": s.answer,
		"POST /launches/{id}/cancel":  s.cancel,
		"GET /schedules":              s.schedules,
		"GET /workers":                s.workers,
	} {
		pages.Handle(pattern, s.serve(h))
	}
	pages.Handle("GET /", s.send(troubled(errNoPage)))

	mux := http.NewServeMux()
	mux.Handle("/pages/", g.private(http.StripPrefix("/pages", pages)))
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "static/shell.html") })
	return g.public(mux)
}
