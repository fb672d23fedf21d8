package wsman

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/gss"
	"github.com/drover-run/drover/transport/internal/shell"
)

// logIn makes the link fit to carry envelopes.
func (l *link) logIn(ctx context.Context) error {
	switch c := l.client; l.method {
	case ntlm:
		return l.negotiate(ctx, gss.NTLM(c.User, c.Password, c.Service, l.binding))
	case kerberos:
		login, err := c.kerberos.Login(ctx, c.Service, l.binding)
		if err != nil {
			return loginError{err}
		}
		return l.negotiate(ctx, login)
	case certificate:
		l.authorization = "http://schemas.dmtf.org/wbem/wsman/1/wsman/secprofile/https/mutual"
	default:
		// Windows does not read these as UTF-8, and Ansible sends Latin-1.
		pair, err := charmap.ISO8859_1.NewEncoder().String(c.User + ":" + c.Password)
		if err != nil {
			return loginError{problem.New("the user or password has a character outside Latin-1").Fix("use ntlm or kerberos")}
		}
		l.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
	}
	return nil
}

// negotiate trades tokens as in RFC 4559. Its requests are empty, so that no
// envelope travels before there is a key, or more than once.
func (l *link) negotiate(ctx context.Context, login gss.Context) error {
	token, err := login.Step(nil)
	for err == nil {
		var response *http.Response
		response, _, err = l.exchange(ctx, "Negotiate "+base64.StdEncoding.EncodeToString(token), soapType+";charset=UTF-8", nil)
		if err != nil {
			return err
		}
		answer, accepted := negotiateToken(response), response.StatusCode == http.StatusOK
		switch {
		case !accepted && response.StatusCode != http.StatusUnauthorized:
			return l.unexpected(response)
		case !accepted && (answer == nil || login.Established()):
			return l.rejected(response)
		case !login.Established():
			token, err = login.Step(answer)
		}
		if accepted && err == nil {
			if l.client.encrypts() {
				l.sealer = login
			}
			return nil
		}
	}
	return loginError{errors.New(shell.Printable(err.Error()))}
}

func negotiateToken(response *http.Response) []byte {
	for _, challenge := range response.Header.Values("WWW-Authenticate") {
		if scheme, text, _ := strings.Cut(challenge, " "); strings.EqualFold(scheme, "Negotiate") && text != "" {
			if token, err := base64.StdEncoding.DecodeString(text); err == nil {
				return token
			}
		}
	}
	return nil
}

// rejected explains a response of 401.
func (l *link) rejected(response *http.Response) error {
	var offered []string
	for _, challenge := range response.Header.Values("WWW-Authenticate") {
		scheme, _, _ := strings.Cut(challenge, " ")
		offered = append(offered, scheme)
	}
	remedy := "check the user and the password"
	if l.method == certificate {
		remedy = "check that the server trusts the certificate, and maps it to a user"
	} else if l.inTheClear() {
		remedy += "; " + unencryptedHint
	}
	return loginError{problem.New("the server rejected the credentials").
		Fix("%s; the server offers %.200q", remedy, strings.Join(offered, ", "))}
}
