package apt

import (
	"strings"

	"github.com/drover-run/drover/plugins/internal/web"
	"github.com/drover-run/drover/sdk"
)

// download has the target fetch url into a file, or without one returns the body.
func download(h *sdk.Host, url, file string, validateCerts bool) (string, error) {
	response, err := web.Request{URL: url, Output: file, Insecure: !validateCerts, Timeout: 60}.Do(h)
	if err != nil {
		return "", err
	}
	if response.Status != 200 {
		return "", sdk.Errorf("Failed to download %s: %s", public(url), response.Message)
	}
	return response.Body, nil
}

// public returns a path, or a URL without its user and password, for a message.
func public(source string) string {
	scheme, rest, ok := strings.Cut(source, "://")
	if !ok {
		return source
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
