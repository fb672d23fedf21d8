package galaxy

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// A Release is one version of a collection.
type Release struct {
	Archive      *url.URL
	SHA256       string            // of the archive
	Dependencies map[string]string // each collection's range of versions
}

func (s *Server) versionsOf(collection string) (*url.URL, error) {
	root, err := s.api("v3")
	if err != nil {
		return nil, err
	}
	namespace, name, _ := strings.Cut(collection, ".")
	return root.JoinPath("collections", namespace, name, "versions/"), nil
}

// Versions lists those of a collection, in no order.
func (s *Server) Versions(ctx context.Context, collection string) ([]string, error) {
	address, err := s.versionsOf(collection)
	if err != nil {
		return nil, err
	}
	address.RawQuery = "limit=100"
	listed, err := list[struct{ Version string }](ctx, s, address)
	versions := make([]string, len(listed))
	for i, entry := range listed {
		versions[i] = entry.Version
	}
	return versions, err
}

// Release describes one version of a collection.
func (s *Server) Release(ctx context.Context, collection, version string) (*Release, error) {
	address, err := s.versionsOf(collection)
	if err != nil {
		return nil, err
	}
	address = address.JoinPath(url.PathEscape(version) + "/")
	var reply struct {
		Download string `json:"download_url"`
		Artifact struct{ SHA256 string }
		Metadata struct{ Dependencies map[string]string }
	}
	if err := s.get(ctx, address, &reply); err != nil {
		return nil, err
	}
	archive, err := address.Parse(reply.Download)
	if err != nil || reply.Download == "" {
		return nil, problem.New("%s gives no address for %s %s", s, collection, version)
	}
	return &Release{archive, reply.Artifact.SHA256, reply.Metadata.Dependencies}, nil
}

// A Role is what a server knows of one. Its files are elsewhere.
type Role struct {
	// Branch is what to install if there are no Versions.
	Branch   string
	Versions []string

	archives map[string]*url.URL // by version, where the server names one
	github   *url.URL            // the folder of the repository's archives
}

// Role finds a role by its owner and name, as in geerlingguy.ntp.
func (s *Server) Role(ctx context.Context, name string) (*Role, error) {
	root, err := s.api("v1")
	if err != nil {
		return nil, err
	}
	dot := strings.LastIndexByte(name, '.')
	address := root.JoinPath("roles/")
	address.RawQuery = url.Values{"owner__username": {name[:max(dot, 0)]}, "name": {name[dot+1:]}}.Encode()
	var found page[struct {
		ID     int
		User   string `json:"github_user"`
		Repo   string `json:"github_repo"`
		Branch string `json:"github_branch"`
	}]
	if err := s.get(ctx, address, &found); err != nil {
		return nil, err
	}
	if len(found.Results) == 0 {
		return nil, ErrNotFound
	}
	entry := found.Results[0]
	address = root.JoinPath("roles", strconv.Itoa(entry.ID), "versions/")
	address.RawQuery = "page_size=50"
	listed, err := list[struct {
		Name     string
		Download string `json:"download_url"`
	}](ctx, s, address)

	role := &Role{
		Branch: cmp.Or(entry.Branch, "master"), archives: map[string]*url.URL{},
		github: (&url.URL{Scheme: "https", Host: "github.com", Path: "/"}).JoinPath(entry.User, entry.Repo, "archive"),
	}
	for _, version := range listed {
		role.Versions = append(role.Versions, version.Name)
		if archive, err := address.Parse(version.Download); err == nil && version.Download != "" {
			role.archives[version.Name] = archive
		}
	}
	return role, err
}

// Archive returns where a version of r is. A branch moves, so commit, if not empty, takes its place.
func (r *Role) Archive(version, commit string) *url.URL {
	return cmp.Or(r.archives[version], r.github.JoinPath(cmp.Or(commit, version)+".tar.gz"))
}
