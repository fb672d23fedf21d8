package notice

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/drover-run/drover/internal/testenv"
)

func TestQuote(t *testing.T) {
	for text, want := range map[string]string{
		"web-1.example.com":            "web-1.example.com",
		"*a* _b_ [c](d)":               "*a* _b_ [c](d)", // a code span shows these as they are
		"a` @channel `b":               "a' ＠channel 'b",
		"<!here> <@U1> &lt;":           "‹!here› ‹＠U1› ＆lt;",
		"<https://example.com|a>":      "‹https:⁄⁄example.com|a›",
		"a\n\n# b\r\x1b[2J\u202ec\x00": "a # b [2J c",
		" \n":                          "…",
		strings.Repeat("é", 300):       strings.Repeat("é", 200) + "…",
	} {
		if got := quote(text); got != "`"+want+"`" {
			t.Errorf("%q gives %s, want `%s`", text, got, want)
		}
	}
}

func TestManyHostsMakeAShortMessage(t *testing.T) {
	var hosts Hosts
	for i := range 10_000 {
		hosts.add(strconv.Itoa(i))
	}
	if text := hosts.text(); len(hosts.Names) != 100 || !strings.HasSuffix(text, "`8`, `9` and 9990 more") {
		t.Errorf("%d names, and the text %s", len(hosts.Names), text)
	}
}

func TestPost(t *testing.T) {
	const secret = "s3cret"
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code, err := strconv.Atoi(r.URL.Query().Get("code"))
		if user, password, _ := r.BasicAuth(); r.URL.Path == "/basic" && user+password != "me"+secret {
			code = http.StatusUnauthorized
		}
		if err != nil {
			t.Errorf("a redirect was followed to %s", r.URL)
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("Retry-After", r.URL.Query().Get("after"))
		w.WriteHeader(code)
		fmt.Fprint(w, secret)
	})
	plain, untrusted := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	defer plain.Close()
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	at := plain.URL + "/" + secret + "?code="
	for _, tc := range []struct {
		url, want string
		final     bool
		pause     time.Duration
	}{
		{at + "204", "", false, 0},
		{strings.Replace(plain.URL, "//", "//me:"+secret+"@", 1) + "/basic?code=200", "", false, 0},
		{at + "307", "a redirect is never followed", true, 0},
		{at + "404", "404 Not Found", true, 0},
		{at + "408", "408", false, 0},
		{at + "429&after=30", "429", false, 30 * time.Second},
		{at + "503&after=60000", "503", false, maxPause},
		{at + "500&after=-1", "500", false, 0},
		{untrusted.URL + "/" + secret, "its certificate", false, 0},
		{strings.Replace(at, "http", "https", 1), "does not speak the protocol", false, 0},
		{fmt.Sprintf("http://127.0.0.1:%d/%s", testenv.ReservePort(t), secret), "connection refused", false, 0},
		{"http://127.0.0.1:" + secret, "not valid", false, 0},
	} {
		err := Webhook{URL: tc.url}.Post(t.Context(), Message{})
		if (err == nil) != (tc.want == "") {
			t.Errorf("%s: got %v, want %q", tc.url, err, tc.want)
		}
		if err == nil {
			continue
		}
		cause, ok := errors.AsType[*temporal.ApplicationError](err)
		if !ok {
			cause = new(temporal.ApplicationError)
		}
		if !strings.Contains(Reason(err), tc.want) || cause.NonRetryable() != tc.final || cause.NextRetryDelay() != tc.pause {
			t.Errorf("%s: got %v, final %v, after %v; want %+v", tc.url, err, cause.NonRetryable(), cause.NextRetryDelay(), tc)
		}
		if text := err.Error(); strings.Contains(text, secret) || strings.Contains(text, "127.0.0.1") {
			t.Errorf("%s: the error tells too much: %s", tc.url, text)
		}
	}
}
