// Package winrmtest is a WinRM server on loopback, for the parts of [MS-WSMV] and
// [MS-PSRP] that drover uses. Call [Start].
//
// It shares no code with the client. Real PowerShell runs the scripts, and the
// system's GSSAPI checks logins and seals messages. A malformed request fails the
// test. Of its faults, only TimedOut, InvalidSelectors and InvalidParameter have
// codes that were seen in replies of Windows.
//
// [MS-WSMV]: https://learn.microsoft.com/openspecs/windows_protocols/ms-wsmv
// [MS-PSRP]: https://learn.microsoft.com/openspecs/windows_protocols/ms-psrp
package winrmtest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"

	"github.com/drover-run/drover/internal/testenv"
)

// The one account.
const (
	Domain   = "DROVER"
	User     = "tester"
	Password = "pässword 1"
)

// Options are a server's settings. It always takes Basic and, over HTTPS, a certificate.
type Options struct {
	HTTPS            bool
	AllowUnencrypted bool
	Negotiate        bool   // take NTLM, and the tickets of Realm
	Realm            *Realm // may be nil
	// Relayed makes it expect logins that are tied to some other certificate, as
	// when a machine in the middle passes them on.
	Relayed     bool
	NoKeepAlive bool // close each connection after one response
	MaxEnvelope int  // bytes; 150 KB if 0
}

// A Server serves until the test ends.
type Server struct {
	URL  string
	Port int
	// With HTTPS, the server's certificate, and one to log in with.
	CAFile, CertFile, KeyFile string

	t          testing.TB
	options    Options
	http       *httptest.Server
	gssapi     *gssapi
	binding    []byte
	powerShell []string
	dir        string

	mu      sync.Mutex
	shells  map[string]*shell
	counts  map[string]int
	mishaps map[string][]Mishap
	seen    bytes.Buffer
}

// A Mishap is something that goes wrong with a request.
type Mishap int

// The mishaps.
const (
	_         Mishap = iota
	Refused          // with a fault, as past a quota
	LoggedOut        // with status 401, though the connection had logged in
	Dropped          // it is performed, and the connection closed in place of a reply
	Ignored          // it is performed, and no reply ever comes
	Tampered         // it is performed, and a bit of the reply changes on the way
	Unsealed         // it is performed, and the reply is not encrypted
	Busy             // with fault 170, as while earlier input is still being written
	Late             // it is performed, and the reply is that it timed out
	Lost             // it is not performed, and the reply is that it timed out
)

// Start starts a server whose path is /wsman.
func Start(t testing.TB, o Options) *Server {
	t.Helper()
	o.MaxEnvelope = cmp.Or(o.MaxEnvelope, 150<<10)
	s := &Server{
		t: t, options: o, powerShell: testenv.PowerShell(t), dir: t.TempDir(),
		shells: map[string]*shell{}, counts: map[string]int{}, mishaps: map[string][]Mishap{},
	}
	if o.Negotiate {
		s.gssapi = startGSSAPI(t, o.Realm)
	}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.http.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, loginKey{}, new(login))
	}
	s.http.Config.SetKeepAlivesEnabled(!o.NoKeepAlive)
	if o.HTTPS {
		s.http.TLS = s.tlsConfig()
		s.http.StartTLS()
	} else {
		s.http.Start()
	}
	s.URL, s.Port = s.http.URL+"/wsman", s.http.Listener.Addr().(*net.TCPAddr).Port
	t.Cleanup(func() {
		s.http.CloseClientConnections()
		s.Expire()
		s.http.Close()
	})
	return s
}

// Next arranges mishaps for the next requests with an action, such as Command. 0 is none.
func (s *Server) Next(action string, m ...Mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mishaps[action] = m
}

// Count returns how many requests had an action, such as Send; or how many replies
// were a fault of a kind, such as TimedOut; or how many logins used a mechanism:
// Basic, Certificate, NTLM or Kerberos.
func (s *Server) Count(what string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts[what]
}

func (s *Server) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// Seen returns the first megabyte or so of the requests' headers and bodies, as one
// who watched a connection without TLS would see them.
func (s *Server) Seen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen.String()
}

// Shells returns how many shells exist.
func (s *Server) Shells() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.shells)
}

// Expire deletes every shell, as the idle time-out would.
func (s *Server) Expire() {
	s.mu.Lock()
	shells := s.shells
	s.shells = map[string]*shell{}
	s.mu.Unlock()
	for _, sh := range shells {
		sh.close()
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	s.record(r.Header, body)
	if r.Method != http.MethodPost || r.URL.Path != "/wsman" {
		http.NotFound(w, r)
		return
	}
	l := r.Context().Value(loginKey{}).(*login)
	if !s.admit(w, r, l) || len(body) == 0 {
		return
	}
	sealed := r.Header.Get("Content-Type") == sealedType
	switch {
	case len(body) > s.options.MaxEnvelope:
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	case sealed:
		body, err = s.unseal(l, body)
	case !s.options.HTTPS && !s.options.AllowUnencrypted:
		s.challenge(w)
		return
	}
	var q *request
	if err == nil {
		q, err = parse(body)
	}
	if err != nil {
		s.t.Errorf("WinRM got a bad request: %v", err)
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.answer(r.Context(), w, q, l, sealed)
}

func (s *Server) record(header http.Header, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.seen.Len() < 1<<20 {
		_ = header.Write(&s.seen) // a Buffer takes all
		s.seen.Write(body)
	}
}

// answer performs a request and replies, unless a mishap is due.
func (s *Server) answer(ctx context.Context, w http.ResponseWriter, q *request, l *login, sealed bool) {
	action := path.Base(q.Header.Action)
	s.mu.Lock()
	var mishap Mishap
	if due := s.mishaps[action]; len(due) > 0 {
		mishap, s.mishaps[action] = due[0], due[1:]
	}
	s.counts[action]++
	s.mu.Unlock()

	content, f := "", quotaLimit
	switch mishap {
	case LoggedOut:
		s.challenge(w)
		return
	case Refused:
	case Busy:
		f = busy
	case Lost:
		f = timedOut
	case Late:
		s.perform(ctx, q)
		f = timedOut
	default:
		content, f = s.perform(ctx, q)
	}
	status, contentType, reply := http.StatusOK, soapType, q.reply(q.Header.Action+"Response", content)
	if f != nil {
		s.count(f.subcode)
		status, reply = http.StatusInternalServerError, q.reply(faultAction, f.String())
	}
	if sealed && mishap != Unsealed {
		contentType, reply = sealedType, s.seal(l, reply)
	}
	switch mishap {
	case Ignored:
		<-ctx.Done()
		fallthrough
	case Dropped:
		panic(http.ErrAbortHandler)
	case Tampered:
		reply[len(reply)-50] ^= 1
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(reply) // the client may have left
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
