package galaxy

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/drover-run/drover/runtime/internal/base/config"
)

// A login adds a server's credentials to the requests that go to that server. A download
// or a redirect that leads elsewhere gets none.
type login struct {
	home   *url.URL
	header func() (string, error) // nil if there are no credentials
	next   http.RoundTripper
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	if l.header != nil && request.URL.Scheme == l.home.Scheme && request.URL.Host == l.home.Host {
		header, err := l.header()
		if err != nil {
			return nil, err
		}
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", header)
	}
	return l.next.RoundTrip(request)
}

// authorization returns what gives the header for c's way of logging in.
func authorization(ctx context.Context, c config.GalaxyServer, transport http.RoundTripper) func() (string, error) {
	fixed := func(header string) func() (string, error) { return func() (string, error) { return header, nil } }
	switch {
	case c.Username != "":
		return fixed("Basic " + base64.StdEncoding.EncodeToString([]byte(c.Username+":"+c.Password)))
	case c.AuthURL != "":
		return singleSignOn(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport}), c)
	case c.Token != "":
		return fixed("Token " + c.Token)
	}
	return nil
}

// singleSignOn trades a refresh token or a client's secret for access tokens, as Red Hat's
// Automation Hub asks.
func singleSignOn(ctx context.Context, c config.GalaxyServer) func() (string, error) {
	client := cmp.Or(c.ClientID, "cloud-services")
	tokens := (&oauth2.Config{ClientID: client, Endpoint: oauth2.Endpoint{TokenURL: c.AuthURL, AuthStyle: oauth2.AuthStyleInParams}}).
		TokenSource(ctx, &oauth2.Token{RefreshToken: c.Token})
	if c.ClientSecret != "" {
		tokens = (&clientcredentials.Config{
			ClientID: client, ClientSecret: c.ClientSecret, TokenURL: c.AuthURL, Scopes: []string{"api.console"}, AuthStyle: oauth2.AuthStyleInParams,
		}).TokenSource(ctx)
	}
	return func() (string, error) {
		token, err := tokens.Token()
		if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose text has the whole reply
			err = errors.New(refused.Response.Status)
		}
		if err != nil {
			return "", fmt.Errorf("the auth_url of %s gives no access token: %w", c.Name, err)
		}
		return token.Type() + " " + token.AccessToken, nil
	}
}
