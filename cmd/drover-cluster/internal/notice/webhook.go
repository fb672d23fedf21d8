package notice

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"syscall"
	"time"

	"go.temporal.io/sdk/temporal"
)

// Timeout is how long a webhook has to answer.
const Timeout = 10 * time.Second

// A Webhook is where a message goes. Both of its fields may be secrets.
type Webhook struct{ URL, Authorization string }

// transport follows no redirect, as an [http.Client] would. It keeps no connection,
// since net/http logs whatever arrives on an idle one.
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true}

// Post makes one attempt to deliver m. Its error tells Temporal whether, and when, to make another.
func (w Webhook) Post(ctx context.Context, m Message) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("its URL is not valid")
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"drover-cluster"}, "Idempotency-Key": {m.ID}}
	if user := request.URL.User; w.Authorization != "" {
		request.Header.Set("Authorization", w.Authorization)
	} else if user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return errors.New(unanswered(err))
	}
	response.Body.Close()
	return answered(response)
}

// unanswered describes an error in its own words, since the error's would name the
// server, and some services put the secret in that name.
func unanswered(err error) string {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its server's name cannot be resolved"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate has expired, is for another name, or is from an authority that the worker does not trust"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "it cannot be reached: " + errno.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("it did not answer within %v", Timeout)
	}
	return "it closed the connection, or does not speak the protocol of its URL"
}

func answered(response *http.Response) error {
	code := response.StatusCode
	text := fmt.Sprintf("it answered %d %s", code, http.StatusText(code))
	switch {
	case code/100 == 2:
		return nil
	case code/100 == 3:
		return Final(text + ", and a redirect is never followed")
	case code/100 == 4 && code != http.StatusRequestTimeout && code != http.StatusTooManyRequests:
		return Final(text)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 leaves it to the backoff
	return temporal.NewApplicationErrorWithOptions(text, "", temporal.ApplicationErrorOptions{NextRetryDelay: min(time.Duration(seconds)*time.Second, maxPause)})
}

// Final returns the error of an activity that is not to be tried again.
func Final(text string) error { return temporal.NewNonRetryableApplicationError(text, "", nil) }
