package examples_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

const token = "open-sesame"

// A server is the HTTP services of one script. It adds a line for each request to the
// file "log" in the script's folder, where tasks can write too.
//
//	/health      wants the bearer token; fails while the file "sick" exists
//	/v1/kv/KEY   wants the token, and acts as Consul's key-value store
//	/v1/catalog/nodes, /v1/secret/data/PATH
//	             want the token, and answer with the file nodes.json or PATH.json, as Consul and Vault would
//	/hook        adds the body to the file "posts"; never answers while the file "stuck" exists
//	/echo        answers 201 with the method, whether X-Note has the token, and the body
type server struct {
	dir    string
	mu     sync.Mutex
	values map[string][]byte
}

func serve(e *testscript.Env) (address string) {
	s := &server{dir: e.WorkDir, values: map[string][]byte{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", s.health)
	mux.HandleFunc("/v1/kv/{key...}", s.consul)
	mux.HandleFunc("GET /v1/catalog/{name}", s.file("X-Consul-Token"))
	mux.HandleFunc("GET /v1/secret/data/{name...}", s.file("X-Vault-Token"))
	mux.HandleFunc("POST /hook", s.hook)
	mux.HandleFunc("/echo", echo)
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer log.Close()
		fmt.Fprintln(log, r.Method, r.URL)
		mux.ServeHTTP(w, r)
	}))
	e.Defer(listening.Close)
	return listening.Listener.Addr().String()
}

func (s *server) health(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+token {
		w.WriteHeader(http.StatusUnauthorized)
	} else if _, err := os.Stat(filepath.Join(s.dir, "sick")); err == nil {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (s *server) consul(w http.ResponseWriter, r *http.Request) {
	key := r.PathValue("key")
	value, found := s.values[key]
	switch {
	case r.Header.Get("X-Consul-Token") != token:
		http.Error(w, "ACL not found", http.StatusForbidden)
	case r.Method == http.MethodPut:
		s.values[key], _ = io.ReadAll(r.Body)
		fmt.Fprintln(w, true)
	case r.Method == http.MethodDelete:
		delete(s.values, key)
		fmt.Fprintln(w, true)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	default:
		fmt.Fprintf(w, "%s", value)
	}
}

func (s *server) file(header string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(header) != token {
			http.Error(w, "permission denied", http.StatusForbidden)
			return
		}
		http.ServeFile(w, r, filepath.Join(s.dir, r.PathValue("name")+".json"))
	}
}

func (s *server) hook(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if _, err := os.Stat(filepath.Join(s.dir, "stuck")); err == nil {
		<-r.Context().Done()
		return
	}
	posts, _ := os.ReadFile(filepath.Join(s.dir, "posts")) // there is none at first
	if err := os.WriteFile(filepath.Join(s.dir, "posts"), fmt.Appendf(posts, "%s\n", body), 0o644); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "%s %t %s", r.Method, r.Header.Get("X-Note") == "is "+token, body)
}
