package web

import (
	"cmp"
	"crypto/ed25519"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/client"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
)

func TestGuard(t *testing.T) {
	const host, bearer = "127.0.0.1:8420", "Bearer TOKEN"
	signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	// It has no Temporal, so a request that got as far as the cluster would panic.
	handler := newSite(t.Context(), &client.Client{Cluster: &launch.Cluster{}, Signer: signer}).handler(guard{host, "TOKEN"})
	for name, tc := range map[string]struct {
		request, host, origin, token, body string
		status                             int
	}{
		"the shell is public":      {request: "GET /", status: 200},
		"and its script":           {request: "GET /static/console.js", status: 200},
		"the token passes":         {request: "GET /pages/nowhere", token: bearer, origin: "http://" + host, status: 404},
		"no token":                 {request: "GET /pages/jobs", status: 401},
		"an empty token":           {request: "GET /pages/jobs", token: "Bearer ", status: 401},
		"part of the token":        {request: "POST /pages/jobs/a", token: "Bearer TOKE", status: 401},
		"a token in the address":   {request: "GET /pages/jobs?token=TOKEN", status: 401},
		"another name":             {request: "GET /", host: "console.example:8420", status: 421},
		"localhost":                {request: "GET /pages/jobs", host: "localhost:8420", token: bearer, status: 421},
		"another port's page":      {request: "POST /pages/jobs/a", origin: "http://127.0.0.1:8421", token: bearer, status: 403},
		"a page without an origin": {request: "POST /pages/jobs/a", origin: "null", token: bearer, status: 403},
		"a preflight":              {request: "OPTIONS /pages/jobs/a", origin: "https://site.example", status: 403},
		"a cancel by GET":          {request: "GET /pages/launches/1/cancel", token: bearer, status: 404},
		"an answer by GET":         {request: "GET /pages/launches/1/answers?question=1&answer=approve", token: bearer, status: 404},
		"a launch by PUT":          {request: "PUT /pages/jobs/a", token: bearer, status: 405},
		"a huge form":              {request: "POST /pages/jobs/a", token: bearer, body: strings.Repeat("a", maxForm+1), status: 422},
		"a damaged form":           {request: "POST /pages/jobs/a", token: bearer, body: "var.password=%zz", status: 422},
	} {
		method, target, _ := strings.Cut(tc.request, " ")
		r, w := httptest.NewRequest(method, target, strings.NewReader(tc.body)), httptest.NewRecorder()
		r.Host = cmp.Or(tc.host, host)
		r.Header = http.Header{"Origin": {tc.origin}, "Authorization": {tc.token}, "Content-Type": {"application/x-www-form-urlencoded"}}
		handler.ServeHTTP(w, r)
		if w.Code != tc.status || strings.Contains(w.Body.String(), "TOKEN") || strings.Contains(w.Body.String(), "%zz") {
			t.Errorf("%s: got %d, want %d:\n%s", name, w.Code, tc.status, w.Body)
		}
		for header, want := range map[string]string{"Content-Security-Policy": "frame-ancestors 'none'", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"} {
			if !strings.Contains(w.Header().Get(header), want) {
				t.Errorf("%s: %s lacks %s", name, header, want)
			}
		}
		if w.Header().Get("Set-Cookie")+w.Header().Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: the reply has %v", name, w.Header())
		}
	}
}

func TestListensOnlyOnLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "localhost:0", "127.0.0.1", ""} {
		if console, err := Listen(address); err == nil {
			console.Close()
			t.Errorf("it listens at %q", address)
		} else if !strings.Contains(err.Error(), "only on a loopback address") {
			t.Errorf("%q: %v", address, err)
		}
	}
}
