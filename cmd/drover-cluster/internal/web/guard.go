package web

import (
	"crypto/subtle"
	"net/http"
)

// policy lets a page run only the console's script, and reach only the console. Since the script
// sends every form, the browser never may: it could put a secret in an address.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'none'"

// maxForm leaves room for an order's 64 KB, escaped.
const maxForm = 256 << 10

// A guard keeps out other users of the machine, and other sites in the browser.
type guard struct{ host, token string }

// public refuses other origins, and other host names, which a site may have pointed at loopback.
func (g guard) public(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      policy,
			"Cache-Control":                "no-store",
			"Cross-Origin-Opener-Policy":   "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin",
			"Referrer-Policy":              "same-origin",
			"X-Content-Type-Options":       "nosniff",
			"X-Frame-Options":              "DENY",
		} {
			w.Header().Set(name, value)
		}
		switch origin := r.Header.Get("Origin"); {
		case r.Host != g.host:
			http.Error(w, "The console answers only at "+g.host+". Open the address that drover-cluster printed.", http.StatusMisdirectedRequest)
		case origin != "" && origin != "http://"+g.host:
			http.Error(w, "The console answers only its own pages.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// private demands the token.
func (g guard) private(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+g.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "Open the whole address that drover-cluster printed, with its token. Each start makes a new one.", http.StatusUnauthorized)
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		next.ServeHTTP(w, r)
	})
}
