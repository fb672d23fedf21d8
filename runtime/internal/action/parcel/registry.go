package parcel

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/drover-run/drover/internal/problem"
)

const ociScheme = "oci"

func parseReference(source string) (registry.Reference, error) {
	const form = "write it as oci://registry.example.com/team/name:1.0.0, with the name in lower case"
	_, rest, ok := strings.Cut(source, "://")
	if !ok || scheme(source) != ociScheme {
		return registry.Reference{}, problem.New("a registry's address begins with oci://").Fix(form)
	}
	if strings.Count(rest, "@") > strings.Count(rest, "@sha256:") {
		return registry.Reference{}, problem.New("an oci:// address can have @ only before a sha256: digest").Fix(`for a password, use "docker login" or "oras login"`)
	}
	ref, err := registry.ParseReference(rest)
	if err != nil {
		return ref, problem.At(problem.Pos{File: source}, "%w", err).Fix(form)
	}
	return ref, nil
}

func addressOf(ref registry.Reference) string { return ociScheme + "://" + ref.String() }

// A repository is one module's place in a registry.
type repository struct{ *remote.Repository }

func openRepository(ctx context.Context, source string) (repository, error) {
	ref, err := parseReference(source)
	if err != nil {
		return repository{}, err
	}
	login := &auth.Client{Client: client, Cache: auth.NewCache(), Credential: dockerCredential}
	login.SetUserAgent("drover")
	return repository{&remote.Repository{Reference: ref, Client: login, PlainHTTP: speaksPlainHTTP(ctx, ref.Host())}}, nil
}

// speaksPlainHTTP is true only on loopback, where Docker too does without TLS.
func speaksPlainHTTP(ctx context.Context, host string) bool {
	address := url.URL{Scheme: "https", Host: host, Path: "/v2/"}
	if ip, _ := netip.ParseAddr(address.Hostname()); !ip.IsLoopback() && address.Hostname() != "localhost" {
		return false
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address.String(), nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err == nil {
		response.Body.Close()
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

// dockerCredential is called only once a registry asks who is there.
func dockerCredential(ctx context.Context, host string) (auth.Credential, error) {
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err == nil {
		var found auth.Credential
		if found, err = credentials.Credential(store)(ctx, host); err == nil {
			return found, nil
		}
	}
	// The library's words about a malformed entry can hold the password.
	cause, _, _ := strings.Cut(err.Error(), ": auth '")
	return auth.EmptyCredential, problem.New("Docker's credentials for %s cannot be read: %s", host, cause).
		Fix(`mend config.json in $DOCKER_CONFIG or ~/.docker, or run "docker login %s" again`, host)
}

// explain gives a failure its place and remedy.
func (r repository) explain(err error) error {
	if err == nil {
		return nil
	}
	at := problem.Pos{File: addressOf(r.Reference)}
	if own, ok := errors.AsType[*problem.Problem](err); ok {
		return problem.Locate(at, own)
	}
	answer, _ := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound) || answer != nil && (answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden):
		return problem.At(at, "the registry wants credentials, or refuses yours").Fix(`run "docker login %s" or "oras login %[1]s"`, r.Reference.Registry)
	case errors.Is(err, errdef.ErrNotFound) || answer != nil && answer.StatusCode == http.StatusNotFound:
		return problem.At(at, "the registry does not have it").Fix("check the name and the tag")
	}
	return problem.At(at, "%w", withoutURL(err)).Fix("check the address; a registry needs HTTPS unless it is on loopback, and $SSL_CERT_FILE can name its authority")
}
