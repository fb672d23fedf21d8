package wsman

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/gss"
)

// A link is one connection, which carries one request at a time. It is not left to
// an [http.Client], as a login and its keys belong to the connection, and as that
// would follow redirects and repeat requests.
type link struct {
	client        *Client
	conn          *http.ClientConn
	opened        time.Time
	binding       gss.Binding
	method        string
	authorization string      // of each request, if the method has no handshake
	sealer        gss.Context // nil if messages are not encrypted
}

// connect returns a new link that has logged in.
func (c *Client) connect(ctx context.Context, method string) (*link, error) {
	l := &link{client: c, method: method}
	for attempt, pause := 0, c.Backoff; ; attempt, pause = attempt+1, min(2*pause, 2*time.Minute) {
		err := l.dial(ctx)
		if err == nil {
			break
		}
		if is[*tls.CertificateVerificationError](err) {
			return nil, problem.New("%s is not trusted: %w", c.url.Host, err).
				Fix("name its issuer in ansible_winrm_ca_trust_path or ansible_psrp_ca_cert, and the host as its certificate does")
		}
		if is[tls.RecordHeaderError](err) {
			return nil, problem.New("%s does not speak HTTPS: %w", c.url.Host, err).
				Fix("check the port, or set ansible_winrm_scheme or ansible_psrp_protocol to http")
		}
		if attempt == c.Retries {
			return nil, fmt.Errorf("connecting to %s: %w", c.url.Host, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err := l.logIn(ctx); err != nil {
		l.conn.Close()
		return nil, err
	}
	return l, nil
}

func (l *link) dial(ctx context.Context) (err error) {
	c := l.client
	ctx, cancel := within(ctx, c.Timeout)
	defer cancel()
	// The last handshake is the server's; one before it would be a proxy's.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{TLSHandshakeDone: func(state tls.ConnectionState, err error) {
		if err == nil && c.secure() && !c.NoChannelBinding {
			l.binding = gss.Bind(state.PeerCertificates[0])
		}
	}})
	l.opened = time.Now()
	l.conn, err = c.transport.NewClientConn(ctx, c.url.Scheme, c.url.Host)
	return cause(ctx, err)
}

const soapType = "application/soap+xml"

// post sends an envelope and returns the one that answers it.
func (l *link) post(ctx context.Context, envelope []byte) (reply []byte, err error) {
	contentType := soapType + ";charset=UTF-8"
	if l.sealer != nil {
		contentType = sealedType
		if envelope, err = seal(l.sealer, envelope); err != nil {
			return nil, unsentError{err}
		}
	}
	response, reply, err := l.exchange(ctx, l.authorization, contentType, envelope)
	if err != nil {
		return nil, lostError{err}
	}
	if response.StatusCode == http.StatusUnauthorized {
		if l.authorization != "" {
			return nil, l.rejected(response)
		}
		return nil, unsentError{l.unexpected(response)}
	}
	switch mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); {
	case l.sealer == nil && mediaType == soapType:
		return reply, nil
	case l.sealer != nil && mediaType == "multipart/encrypted":
		reply, err = unseal(l.sealer, reply)
	case mediaType == soapType:
		err = fmt.Errorf("%s answered an encrypted request in the clear", l.client.url.Host)
	default:
		err = l.unexpected(response)
	}
	if err != nil {
		return nil, lostError{err}
	}
	return reply, nil
}

// errSpent means that a request was not made, as its connection had ended or was
// about to. net/http itself may end one after any response, on a busy machine.
var errSpent = errors.New("the connection takes no more requests")

// exchange makes one request, and reads the whole response.
func (l *link) exchange(ctx context.Context, authorization, contentType string, body []byte) (*http.Response, []byte, error) {
	c := l.client
	ctx, cancel := within(ctx, c.ReadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header = http.Header{"Content-Type": {contentType}, "User-Agent": {"drover"}}
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	if l.conn.Reserve() != nil {
		return nil, nil, errSpent
	}
	limit := 2 * c.MaxEnvelope // with ample room for its seal
	response, err := l.conn.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	}
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("the connection to %s was lost: %w", c.url.Host, cause(ctx, err))
	case len(body) > limit:
		return nil, nil, fmt.Errorf("%s sent a reply of over %d bytes, when it was asked for %d at most", c.url.Host, limit, c.MaxEnvelope)
	}
	return response, body, nil
}

// unexpected explains a response that holds no envelope.
func (l *link) unexpected(response *http.Response) error {
	status := response.StatusCode
	p := problem.New("%s answered with HTTP status %d %s, and not as WinRM does", l.client.URL, status, http.StatusText(status))
	switch {
	case status/100 == 3:
		return p.Fix("redirects are not followed; name the server itself")
	case status == http.StatusRequestEntityTooLarge:
		return p.Fix("raise the server's MaxEnvelopeSizekb to %d", l.client.MaxEnvelope>>10)
	case l.inTheClear() && status != http.StatusNotFound:
		return p.Fix("check the port; " + unencryptedHint)
	case status == http.StatusUnauthorized:
		return p.Fix("the login did not last; see that no proxy or balancer shares connections to the server")
	}
	return p.Fix("check the port and the path")
}

const unencryptedHint = "Windows takes unencrypted messages only if its AllowUnencrypted is set"

func (l *link) inTheClear() bool {
	return !l.client.secure() && (l.authorization != "" || !l.client.encrypts())
}

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errors.New("no answer came within "+limit.String()))
}

// cause explains a failure of the network. It never returns [io.EOF], which callers
// would take for a stream's proper end.
func cause(ctx context.Context, err error) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF):
		return errors.New("the server closed it")
	}
	return err
}
