package web

import (
	"testing"

	"github.com/drover-run/drover/sdk/abi"
)

func TestResolve(t *testing.T) {
	for reference, want := range map[string]string{
		"https://b/x": "https://b/x",
		"//b/x":       "http://b/x",
		"/x?y":        "http://a/x?y",
		"../x/":       "http://a/x/",
		"x?u=ftp://b": "http://a/d/x?u=ftp://b",
		"?new":        "http://a/d/f?new",
	} {
		if got := Resolve("http://a/d/f?old", reference); got != want {
			t.Errorf("%s: got %s, want %s", reference, got, want)
		}
	}
}

func TestFollow(t *testing.T) {
	for _, tc := range []struct {
		redirects, method string
		status            int
		location          string
		then, user        string // then is empty if the redirect is not followed
	}{
		{"safe", "GET", 302, "/next", "GET", "me"},
		{"safe", "GET", 302, "http://other/", "GET", ""},
		{"safe", "POST", 302, "/next", "", ""},
		{"all", "POST", 303, "/next", "GET", "me"},
		{"all", "POST", 307, "/next", "POST", "me"},
		{"", "POST", 307, "/next", "", ""},
		{"none", "GET", 301, "/next", "", ""},
		{"all", "GET", 302, "file:///secret", "", ""},
	} {
		q := Request{URL: "http://a/", Method: tc.method, Redirects: tc.redirects, User: "me", Body: &abi.Content{}}
		followed := q.follow(&Response{Status: tc.status, Headers: []abi.Header{{Name: "location", Value: tc.location}}})
		if followed != (tc.then != "") || followed && (q.Method != tc.then || q.User != tc.user || (q.Body != nil) != (tc.then == "POST")) {
			t.Errorf("%+v: got %v, %+v", tc, followed, q)
		}
	}
}

func TestProxyChoice(t *testing.T) {
	for _, tc := range []struct {
		set       proxies
		url, want string
	}{
		{proxies{"HTTP_PROXY": "p:3128"}, "http://a/", "http://p:3128"},
		{proxies{"http_proxy": "", "HTTP_PROXY": "p:3128"}, "http://a/", ""},
		{proxies{"http_proxy": "http://u:w@p/"}, "http://a/", "http://u:w@p:80"},
		{proxies{"http_proxy": "p:1"}, "https://a/", ""},
		{proxies{"https_proxy": "https://p:1"}, "https://a/", "http://p:1"},
		{proxies{"http_proxy": "p:1", "no_proxy": "x, .B"}, "http://a.b:8/", ""},
		{proxies{"http_proxy": "p:1", "no_proxy": "a:8"}, "http://a:9/", "http://p:1"},
		{proxies{"http_proxy": "p:1", "no_proxy": "10.0.0.0/8"}, "http://10.0.0.1/", "http://p:1"},
		{proxies{"http_proxy": "p:1", "NO_PROXY": "*"}, "http://a/", ""},
	} {
		if got := tc.set.choose(tc.url); got != tc.want {
			t.Errorf("%v for %s: got %q, want %q", tc.set, tc.url, got, tc.want)
		}
	}
}
