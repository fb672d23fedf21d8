// Package galaxytest serves roles and collections as a Galaxy server does, for tests and
// benchmarks. Its replies have the shapes of galaxy_ng's, and the real ansible-galaxy installs from it.
package galaxytest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Server listens on loopback. Set its fields before the first request.
type Server struct {
	*httptest.Server
	// Authorization, if set, is the header that every request to the API must have.
	Authorization string
	// Delay is added to each request, as distance would.
	Delay time.Duration
	// Downloads, if set, is the address that downloads are redirected to, in place of the server's own.
	Downloads string
	// Requests counts those that it has had.
	Requests atomic.Int64

	mu          sync.Mutex
	collections map[string][]release
	roles       []role
	files       map[string][]byte
}

type release struct {
	version      string
	dependencies map[string]string
}

type role struct {
	name     string
	versions []string
}

type object = map[string]any

// pageSize is small, so that listings have several pages.
const pageSize = 3

// New starts a server that has nothing. Close it after use.
func New() *Server {
	s := &Server{collections: map[string][]release{}, files: map[string][]byte{}}
	mux := http.NewServeMux()
	api := func(pattern string, answer func(*http.Request) any) {
		mux.HandleFunc("GET /api/"+pattern+"{$}", func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, answer) })
	}
	api("", func(*http.Request) any { return object{"available_versions": object{"v1": "v1/", "v3": "v3/"}} })
	api("v1/roles/", s.findRole)
	api("v1/roles/{id}/versions/", s.roleVersions)
	api("v3/collections/{namespace}/{name}/", s.collection)
	api("v3/collections/{namespace}/{name}/versions/", s.versions)
	api("v3/collections/{namespace}/{name}/versions/{version}/", s.release)
	mux.HandleFunc("GET /download/{file}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.Downloads+"/files/"+r.PathValue("file"), http.StatusFound)
	})
	mux.HandleFunc("GET /files/{file}", s.ServeFile)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		time.Sleep(s.Delay)
		mux.ServeHTTP(w, r)
	}))
	return s
}

// SetFile offers or replaces a download, and returns its address.
func (s *Server) SetFile(name string, content []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = content
	return s.URL + "/files/" + name
}

// ServeFile answers a request for a download.
func (s *Server) ServeFile(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	content, ok := s.files[strings.TrimPrefix(r.URL.Path, "/files/")]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(content) // the client notices
}

// FileName is that of a role's or a collection's download.
func FileName(name, version string) string {
	return strings.ReplaceAll(name, ".", "-") + "-" + version + ".tar.gz"
}

// AddCollection publishes a version of a collection, with some files by path.
func (s *Server) AddCollection(name, version string, dependencies, files map[string]string) {
	s.SetFile(FileName(name, version), Collection(name, version, dependencies, files))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.collections[name] = append(s.collections[name], release{version, orEmpty(dependencies)})
}

// AddRole publishes a version of a role, with some files by path.
func (s *Server) AddRole(name, version string, files map[string]string) {
	s.SetFile(FileName(name, version), Archive("ansible-role-"+version+"/", files))
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.roles, func(r role) bool { return r.name == name })
	if i < 0 {
		i, s.roles = len(s.roles), append(s.roles, role{name: name})
	}
	s.roles[i].versions = append(s.roles[i].versions, version)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, answer func(*http.Request) any) {
	s.mu.Lock()
	reply, status := answer(r), http.StatusOK
	s.mu.Unlock()
	if s.Authorization != "" && r.Header.Get("Authorization") != s.Authorization {
		reply, status = nil, http.StatusUnauthorized
	} else if reply == nil {
		status = http.StatusNotFound
	}
	if reply == nil {
		reply = object{"errors": []object{{"status": strconv.Itoa(status), "code": "refused", "title": http.StatusText(status)}}}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // the client notices
}

func (s *Server) findRole(r *http.Request) any {
	owner, name, results := r.FormValue("owner__username"), r.FormValue("name"), []object{}
	if i := slices.IndexFunc(s.roles, func(r role) bool { return r.name == owner+"."+name }); i >= 0 {
		results = append(results, object{"id": i + 1, "name": name, "username": owner, "github_user": owner, "github_repo": "ansible-role-" + name, "github_branch": "main"})
	}
	return object{"count": len(results), "next": nil, "previous": nil, "results": results}
}

func (s *Server) roleVersions(r *http.Request) any {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(s.roles) {
		return nil
	}
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	found, results, next := s.roles[id-1], []object{}, any(nil)
	for _, version := range part(found.versions, (page-1)*pageSize) {
		results = append(results, object{"name": version, "version": version, "download_url": s.URL + "/files/" + FileName(found.name, version)})
	}
	if page*pageSize < len(found.versions) {
		next = fmt.Sprintf("%s?page=%d", r.URL.Path, page+1)
	}
	return object{"count": len(found.versions), "next": next, "next_link": next, "results": results}
}

func part[T any](all []T, offset int) []T {
	return all[min(max(offset, 0), len(all)):min(max(offset, 0)+pageSize, len(all))]
}

func (s *Server) releases(r *http.Request) []release {
	return s.collections[r.PathValue("namespace")+"."+r.PathValue("name")]
}

func (s *Server) collection(r *http.Request) any {
	if s.releases(r) == nil {
		return nil
	}
	updated := time.Unix(int64(len(s.releases(r))), 0).UTC().Format(time.RFC3339)
	return object{"href": r.URL.Path, "namespace": r.PathValue("namespace"), "name": r.PathValue("name"), "created_at": updated, "updated_at": updated}
}

func (s *Server) versions(r *http.Request) any {
	releases := s.releases(r)
	if releases == nil {
		return nil
	}
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	data, next := []object{}, any(nil)
	for _, found := range part(releases, offset) {
		data = append(data, object{"version": found.version, "href": r.URL.Path + found.version + "/"})
	}
	if offset+pageSize < len(releases) {
		next = fmt.Sprintf("%s?limit=%d&offset=%d", r.URL.Path, pageSize, offset+pageSize)
	}
	return object{"meta": object{"count": len(releases)}, "links": object{"next": next}, "data": data}
}

func (s *Server) release(r *http.Request) any {
	namespace, name, version := r.PathValue("namespace"), r.PathValue("name"), r.PathValue("version")
	i := slices.IndexFunc(s.releases(r), func(found release) bool { return found.version == version })
	if i < 0 {
		return nil
	}
	file := FileName(namespace+"."+name, version)
	return object{
		"version": version, "href": r.URL.Path, "name": name, "namespace": object{"name": namespace}, "collection": object{"name": name},
		"download_url": s.URL + "/download/" + file, "signatures": []object{},
		"artifact": object{"filename": file, "size": len(s.files[file]), "sha256": fmt.Sprintf("%x", sha256.Sum256(s.files[file]))},
		"metadata": object{"dependencies": s.releases(r)[i].dependencies},
	}
}
