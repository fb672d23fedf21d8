package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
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
	"time"

	"github.com/drover-run/drover/internal/testenv"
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

// startGateway asks for a client certificate too, if it is given those to trust.
func startGateway(r *rig, clients ...*x509.Certificate) *gateway {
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
	g.TLS.ClientCAs = x509.NewCertPool()
	for _, client := range clients {
		g.TLS.ClientAuth = tls.RequireAndVerifyClientCert
		g.TLS.ClientCAs.AddCert(client)
	}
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

func testClientCertificate(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, " [debug: ]")
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	cert, err := x509.ParseCertificate(der)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	for name, block := range map[string]*pem.Block{"client.pem": {Type: "CERTIFICATE", Bytes: der}, "client.key": {Type: "PRIVATE KEY", Bytes: key}} {
		r.write(name, "\ufeff"+strings.ReplaceAll(string(pem.EncodeToMemory(block)), "\n", "\r\n"))
	}
	anonymous := strings.Join(startGateway(r, cert).flags, " ")
	known := anonymous + " --tls-cert client.pem --tls-key client.key"
	r.worker("a", strings.Fields(known)...)
	r.run("launch site "+known, 0, "succeeded: 4 ok")
	r.run("workers "+anonymous, 1, "cannot reach Temporal")
	r.run("workers --tls-cert client.pem "+anonymous, 1, "only one of its two files")
}

func testSecondSignal(t *testing.T, s *server) {
	r := newRig(t, s, siteJob, gated)
	worker := r.worker("a")
	id := r.detach("launch site --limit h1")
	r.awaitBegun(1)
	worker.signal(syscall.SIGTERM)
	worker.await(t, "taking no more slices")
	if !r.running("h1") {
		t.Error("the first signal killed the task")
	}
	worker.signal(syscall.SIGTERM)
	worker.exits(t, 0)
	r.worker("b") // in case the first has not closed the launch
	r.run("status --wait "+id, 99, "the worker a was told to end at once", "failed: 1 failed")
	if r.running("h1") {
		t.Error("the task outlived its worker")
	}
}

func TestDevEndsWithItsTemporal(t *testing.T) {
	t.Parallel()
	r := newRig(t, &server{address: fmt.Sprint("127.0.0.1:", testenv.ReservePort(t))}, "", "")
	r.wrap("temporal", "echo $$ >"+r.path("pid")+"; exec "+temporalTool(t))
	dev := r.start("dev")
	defer func() {
		dev.signal(syscall.SIGTERM)
		<-dev.ended
	}()
	dev.await(t, "ready worker=dev-1")
	dev.await(t, "ready worker=dev-2")
	pid, err := strconv.Atoi(strings.TrimSpace(r.read("pid")))
	check(t, err)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	dev.exits(t, 1, "so the workers stop", "Temporal has ended (signal: killed)", "see drover-dev/temporal.log")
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
