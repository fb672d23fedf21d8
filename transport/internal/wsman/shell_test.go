package wsman_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover-run/drover/internal/testenv"
	"github.com/drover-run/drover/internal/testenv/winrmtest"
	"github.com/drover-run/drover/transport/internal/powershell"
	"github.com/drover-run/drover/transport/internal/wsman"
)

func sealedServer(t *testing.T) (*winrmtest.Server, wsman.Config) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{Negotiate: true})
	return s, account(s, "ntlm")
}

func TestOutputsAndStatus(t *testing.T) {
	s, c := sealedServer(t)
	got, err := run(t, c, `echo "<`+greeting+`&"; echo é >&2; exit 7`, "")
	must(t, err)
	if want := (outcome{"<" + greeting + "&\n", "é\n", 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if s.Shells() != 0 {
		t.Error("the shell was not deleted")
	}
}

func TestEnvelopeSize(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{Negotiate: true, MaxEnvelope: 8 << 10})
	c := account(s, "ntlm")
	must(t, echo(t, c)) // asking for larger replies than the server sends is no fault
	client, err := wsman.New(c)
	must(t, err)
	defer client.Disconnect()
	_, err = client.Start(t.Context(), "echo", strings.Repeat("a", 8000))
	wantError(t, err, "MaxEnvelopeSizekb")
	c.MaxEnvelope = 8 << 10
	text := strings.Repeat(greeting, 5000)
	got, err := run(t, c, "cat", text)
	must(t, err)
	if got.stdout != text {
		t.Errorf("%d bytes came back, and not the %d that went", len(got.stdout), len(text))
	}
	_, err = run(t, c, text, "")
	wantError(t, err, "does not fit")
}

func TestACommandOutlastsTheOperationTimeOut(t *testing.T) {
	s, c := sealedServer(t)
	c.OperationTimeout, c.ReadTimeout = 10*time.Millisecond, time.Minute
	signal := filepath.Join(t.TempDir(), "go")
	go func() {
		for s.Count("TimedOut") < 3 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		_ = os.WriteFile(signal, nil, 0o600) // without it the test fails
	}()
	got, err := run(t, c, "echo before; until [ -e "+signal+" ]; do sleep 0.02; done; echo after", "")
	must(t, err)
	if got != (outcome{stdout: "before\nafter\n"}) {
		t.Errorf("got %+v", got)
	}
	wantCount(t, s, "Command", 1)
}

func TestMishaps(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		action string
		mishap winrmtest.Mishap
		want   string
		kept   bool // the shell, as its command may be at work
	}{
		{"Create", winrmtest.Refused, "Höchstzahl der Shells überschritten. (QuotaLimit 2150859173)", false},
		{"Command", winrmtest.Refused, "close the user's other shells", false},
		{"Receive", winrmtest.Refused, "QuotaLimit", false},
		{"Command", winrmtest.Dropped, "was lost", true},
		{"Send", winrmtest.Dropped, "was lost", true},
		{"Receive", winrmtest.Dropped, "was lost", true},
		{"Command", winrmtest.Ignored, "no answer came within", true},
		{"Command", winrmtest.Tampered, "seal is wrong", true},
		{"Command", winrmtest.Unsealed, "in the clear", true},
		{"Command", winrmtest.LoggedOut, "the login did not last", true},
	} {
		t.Run(tc.action+" "+tc.want, func(t *testing.T) {
			s, c := sealedServer(t)
			if tc.mishap == winrmtest.Ignored {
				c.OperationTimeout, c.ReadTimeout = time.Second, 3*time.Second
			}
			c.Retries = 3
			s.Next(tc.action, tc.mishap)
			wantError(t, echo(t, c), tc.want)
			wantCount(t, s, tc.action, 1)
			if kept := s.Shells() > 0; kept != tc.kept {
				t.Errorf("the shell's being kept is %v", kept)
			}
		})
	}
}

func TestAServerThatStaysBusy(t *testing.T) {
	s, c := sealedServer(t)
	c.OperationTimeout, c.ReadTimeout = 10*time.Millisecond, time.Minute
	s.Next("Send", slices.Repeat([]winrmtest.Mishap{winrmtest.Busy}, 100)...)
	wantError(t, echo(t, c), "Busy 170")
	wantCount(t, s, "Send", 10)
}

// Only ErrGone lets a session try a script again.
func TestInputThatMayHaveArrivedIsNotCalledGone(t *testing.T) {
	s, config := sealedServer(t)
	c := newClient(t, config)
	for mishap, gone := range map[winrmtest.Mishap]bool{winrmtest.Dropped: false, winrmtest.Tampered: false, winrmtest.LoggedOut: true} {
		p, err := c.Start(t.Context(), "cat")
		must(t, err)
		s.Next("Send", mishap)
		if _, err := io.WriteString(p.Stdin, "x"); err == nil || errors.Is(err, io.EOF) || errors.Is(err, powershell.ErrGone) != gone {
			t.Errorf("mishap %d gave %v", mishap, err)
		}
		p.Close()
	}
}

func TestConnectionsThatServeOneRequest(t *testing.T) {
	t.Parallel()
	s := winrmtest.Start(t, winrmtest.Options{HTTPS: true, Negotiate: true, NoKeepAlive: true})
	must(t, echo(t, account(s, "basic")))
	wantError(t, echo(t, account(s, "ntlm")), "keep its connections alive")
	wantCount(t, s, "Command", 1)
}

func TestWhatIsNotWinRM(t *testing.T) {
	t.Parallel()
	soap := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/soap+xml")
			fmt.Fprint(w, body)
		}
	}
	for want, handler := range map[string]http.Handler{
		"check the port and the path": http.NotFoundHandler(),
		"redirects are not followed":  http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect),
		"is malformed":                soap("<Envelope>"),
		"some other request":          soap("<Envelope/>"),
		"sent a reply of over":        soap(strings.Repeat(" ", 1<<20)),
	} {
		s := httptest.NewServer(handler)
		wantError(t, echo(t, wsman.Config{URL: s.URL, Auth: []string{"plaintext"}, User: "u", Password: "p", Direct: true}), want)
		s.Close()
	}
	nobody := fmt.Sprintf("http://127.0.0.1:%d/wsman", testenv.ReservePort(t))
	wantError(t, echo(t, wsman.Config{URL: nobody, Auth: []string{"ntlm"}, User: "u", Password: "p", Direct: true, Retries: 2}), "connection refused")
}

func TestProxy(t *testing.T) {
	t.Parallel()
	for _, secure := range []bool{false, true} {
		s := winrmtest.Start(t, winrmtest.Options{HTTPS: secure, Negotiate: true})
		var passed atomic.Int32
		// It joins each connection to one with the server, as a login needs.
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			server, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", s.Port))
			if err != nil {
				return
			}
			defer server.Close()
			if r.Header.Get("Proxy-Authorization") != "Basic dTpw" || r.URL.Port() != fmt.Sprint(s.Port) {
				w.WriteHeader(http.StatusProxyAuthRequired)
				return
			}
			passed.Add(1)
			client, _, _ := http.NewResponseController(w).Hijack() // HTTP/1 allows it
			defer client.Close()
			if r.Method == http.MethodConnect {
				fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
			} else if r.Write(server) != nil {
				return
			}
			go io.Copy(client, server) //nolint:errcheck // the client tells of a failure
			_, _ = io.Copy(server, client)
		}))
		defer proxy.Close()
		c := account(s, "ntlm")
		c.Proxy = strings.Replace(proxy.URL, "//", "//u:p@", 1)
		must(t, echo(t, c))
		if int(passed.Load()) < s.Count("NTLM") {
			t.Errorf("only %d of %d connections went through the proxy", passed.Load(), s.Count("NTLM"))
		}
	}
}
