package web

import (
	"strings"

	"github.com/drover-run/drover/sdk"
)

// Download has the target fetch url into a scratch file, or without one returns the body.
func Download(h *sdk.Host, url, file string, validateCerts bool) (string, error) {
	response, err := Request{URL: url, Output: file, Insecure: !validateCerts, Timeout: 60}.Do(h)
	if err != nil {
		return "", err
	}
	if response.Status != 200 {
		return "", sdk.Errorf("Failed to download %s: %s", Public(url), response.Message)
	}
	return response.Body, nil
}

// Public returns a path, or a URL without its user and password, for a message.
func Public(source string) string {
	scheme, rest, ok := strings.Cut(source, "://")
	if !ok {
		return source
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
