package parcel

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

var client = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	if earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https" || len(earlier) > 10 {
		return errors.New("it redirects to plain HTTP, or without end")
	}
	return nil
}}

func download(ctx context.Context, source string) (*Parcel, error) {
	address, err := url.Parse(source)
	if err != nil {
		return nil, problem.New("the module's URL cannot be read").Fix("escape each special character in it, as in %%20")
	}
	code, err := get(ctx, address, "a module", maxModule)
	if err != nil {
		return nil, err
	}
	beside := *address
	if beside.Path += SignatureSuffix; beside.RawPath != "" {
		beside.RawPath += SignatureSuffix
	}
	// Servers have many ways to say that there is none. A project that wants one says so later.
	text, _ := get(ctx, &beside, "a signature", maxSignature)
	signature := cleanSignature(text)
	if !strings.HasPrefix(signature, armor) {
		signature = ""
	}
	address.User, address.RawQuery = nil, "" // which may hold credentials
	return newParcel(code, Parcel{Signature: signature, Origin: address.String(), Base: path.Base(address.Path)})
}

func get(ctx context.Context, address *url.URL, what string, limit int) ([]byte, error) {
	place := address.Host + address.Path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, problem.New("download %s: %w", place, withoutURL(err))
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, problem.New("download %s: %w", place, withoutURL(err)).Fix("check the URL, or download the file and add that")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		p := problem.New("download %s: the server answers %s", place, response.Status).Fix("check the URL")
		if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
			p.Fix(`give "drover plugin add" the URL with its password or token, which drover.lock does not keep`)
		}
		return nil, p
	}
	return readAll(response.Body, place, what, limit)
}

// withoutURL drops the address from a client's error, since it may hold credentials.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
