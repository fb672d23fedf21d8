package main

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

const quick = "heartbeat_timeout = '12s'\n"

// running reports whether a host's first gated task is still there.
func (r *rig) running(host string) bool {
	first, _, _ := strings.Cut(r.read(host+".began"), "\n")
	pid, err := strconv.Atoi(first)
	return err == nil && syscall.Kill(pid, 0) == nil
}

func testKilledWorker(t *testing.T, s *server) {
	r := newRig(t, s, quick+siteJob, gated)
	doomed := r.worker("a", "--capacity", "2")
	id := r.detach("launch site --slices 2")
	r.awaitBegun(2)
	r.worker("b", "--capacity", "2")
	r.awaitBegun(4)
	doomed.kill()
	r.write("go", "")
	r.run("status --wait "+id, 4, "on a: lost", "on b: ended", "unknown: 2 ok, 2 unknown")
	if n := r.count("*.ended"); n != 2 {
		t.Fatalf("%d hosts ended, though one slice was lost and is not repeatable", n)
	}
	r.run("relaunch --failed "+id, 0, "succeeded: 2 ok")
	r.eachEndedOnce("h1", "h2", "h3", "h4")
}

func (r *rig) eachEndedOnce(hosts ...string) {
	r.Helper()
	for _, host := range hosts {
		if got := r.read(host + ".ended"); got != "once\n" {
			r.Errorf("%s ended %q", host, got)
		}
	}
}

// takeOver has a second worker repeat the slice of one that is silenced, and sees
// that the first's task was gone by then.
func takeOver(r *rig, first []string, silence func(*process)) {
	// The repeat fails if the first run's task is still there.
	r.write("project/site.yml", strings.Replace(r.read("project/site.yml"), "tasks:", `tasks:
    - shell: "! kill -0 $(head -1 {{ dir }}/h1.began)"`, 1))
	worker := r.worker("a", append(first, "--capacity", "1")...)
	id := r.detach("launch site --limit h1")
	r.awaitBegun(1)
	r.worker("b")
	silence(worker)
	eventually(r.T, "the repeat", func() bool { return strings.Count(r.read("h1.began"), "\n") == 2 })
	worker.signal(syscall.SIGCONT)
	r.write("go", "")
	r.run("status --wait "+id, 0, "on a: lost", "on b: ended", "succeeded: 1 ok")
	r.eachEndedOnce("h1")
}

func testFrozenWorker(t *testing.T, s *server) {
	r := newRig(t, s, quick+siteJob+"repeatable = true", gated)
	takeOver(r, nil, func(p *process) { p.signal(syscall.SIGSTOP) })
}

func testLostContact(t *testing.T, s *server) {
	r := newRig(t, s, quick+siteJob+"repeatable = true", gated)
	g := startGateway(r)
	takeOver(r, g.flags, func(*process) {
		g.down.Store(true)
		g.CloseClientConnections()
	})
}

// A gateway puts TLS and an API key in front of Temporal, as a hosted one has.
type gateway struct {
	*httptest.Server
	flags []string
	down  atomic.Bool
}

const apiKey = "temporal-api-key-71c4"

func startGateway(r *rig) *gateway {
	g := new(gateway)
	plain := new(http.Protocols)
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.server.address})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: plain}, log.New(io.Discard, "", 0)
	g.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case g.down.Load():
			<-request.Context().Done()
		case request.Header.Get("Authorization") != "Bearer "+apiKey:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			proxy.ServeHTTP(w, request)
		}
	}))
	g.EnableHTTP2, g.TLS, g.Config.ErrorLog = true, &tls.Config{}, proxy.ErrorLog
	g.StartTLS()
	r.Cleanup(g.Close)
	r.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.Certificate().Raw})))
	r.write("api-key", "\ufeff"+apiKey+"\r\n")
	g.flags = []string{"--address", g.Listener.Addr().String(), "--tls-ca", "ca.pem", "--api-key-file", "api-key"}
	return g
}

func testTLS(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, "")
	g := startGateway(r)
	r.start(append([]string{"workers"}, g.flags...)...).exits(t, 0, "WORKER")
	r.start(append([]string{"workers"}, g.flags[:4]...)...).exits(t, 1, "Unauthorized")
	r.start("workers", "--tls", g.flags[0], g.flags[1]).exits(t, 1, "certificate")
	r.run("workers --namespace other", 1, "cannot use the namespace other")
}

func TestALaunchOutlivesItsCallerAndARestartOfTemporal(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	r := newRig(t, s, "heartbeat_timeout = '3m'\n"+siteJob, gated)
	r.worker("a", "--capacity", "2")
	caller := r.start("launch", "site", "--slices", "2")
	r.awaitBegun(2)
	caller.signal(syscall.SIGINT)
	id := idIn(caller.exits(t, 99, "goes on"))
	watcher := r.start("status", "--wait", id)
	watcher.await(t, "slice 2/2")

	// One slice ends while Temporal is away, and the other is still in its queue.
	s.process.kill()
	r.write("go", "")
	eventually(t, "the first slice", func() bool { return r.count("*.ended") == 2 })
	s.start()
	watcher.exits(t, 0, "succeeded: 4 ok")
	r.eachEndedOnce("h1", "h2", "h3", "h4")
}
