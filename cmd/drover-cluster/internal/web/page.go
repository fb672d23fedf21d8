package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
)

const (
	// patience bounds the work for one request.
	patience = time.Minute
	// contactPatience is how long Temporal may take over the simplest question.
	contactPatience = 8 * time.Second

	// A page that may change is fetched again at one of these intervals.
	often  = time.Second
	seldom = 3 * time.Second
)

// A handler works out the reply to a request: a [page], a [redirect] or a [download].
type handler func(*http.Request) (reply, error)

type reply interface {
	send(*site, http.ResponseWriter)
}

// A page is a template of pages/, and what fills it.
type page struct {
	Template string
	Title    string
	Section  string        // of the menu
	Refresh  time.Duration // 0 if it does not change
	Data     any
	status   int
}

// A redirect is the page to show after a form, such as "/jobs".
type redirect string

// A download is a file to save.
type download []byte

func (s *site) serve(h handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		reply, err := s.work(h, r.WithContext(ctx))
		if err != nil {
			reply = troubled(err)
		}
		reply.send(s, w)
	})
}

func (s *site) work(h handler, r *http.Request) (reply, error) {
	if err := r.ParseForm(); err != nil {
		return nil, errBadForm // whose cause may quote a secret
	}
	if err := s.reach(r.Context()); err != nil {
		return nil, err
	}
	if r.Method == http.MethodPost { // which must run to its end, to say what became of it
		return h(r)
	}
	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	go func() {
		for ticks := time.Tick(often); ctx.Err() == nil; <-ticks {
			if err := s.reach(ctx); err != nil {
				stop(err)
			}
		}
	}()
	reply, err := h(r.WithContext(ctx))
	return reply, cmp.Or(context.Cause(ctx), err)
}

// reach finds whether Temporal is away. Its client retries in silence, so a page would only be slow.
func (s *site) reach(ctx context.Context) error {
	_, err := s.contact.get(ctx, struct{}{}, s.probe)
	return err
}

func (s *site) probe(ctx context.Context) (none struct{}, _ error) {
	ctx, cancel := context.WithTimeout(ctx, contactPatience)
	defer cancel()
	switch _, err := s.client.Cluster.Retention(ctx); {
	case err == nil:
		return none, nil
	case timedOut(err):
		return none, away{fmt.Errorf("it has been silent for %v", contactPatience)}
	default:
		return none, away{err}
	}
}

func (s *site) send(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { p.send(s, w) })
}

func (p page) send(s *site, w http.ResponseWriter) {
	var html bytes.Buffer
	err := s.templates.ExecuteTemplate(&html, p.Template+".html", struct {
		page
		order.Cluster
		Key string
	}{p, s.client.Cluster.Cluster, ssh.FingerprintSHA256(s.client.Signer.PublicKey())})
	if err != nil {
		http.Error(w, "The console cannot make this page: "+visible(err.Error()), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(max(p.status, http.StatusOK))
	_, _ = w.Write([]byte(visible(html.String()))) // the browser may have left
}

func (to redirect) send(_ *site, w http.ResponseWriter) {
	w.Header().Set("Location", "/#"+string(to))
	w.WriteHeader(http.StatusCreated)
}

func (d download) send(_ *site, w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(d) // the browser may have left
}
