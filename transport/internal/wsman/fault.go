package wsman

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/transport/internal/shell"
)

// A fault is the server's refusal of a request, [MS-WSMV] 2.2.4.43.
type fault struct {
	Subcode string `xml:"Code>Subcode>Value"`
	Reason  string `xml:"Reason>Text"`
	Windows struct {
		Code    string `xml:",attr"`
		Message struct {
			Text     string `xml:",chardata"`
			Provider string `xml:"ProviderFault"`
		}
	} `xml:"Detail>WSManFault"`
}

// Kinds of fault, as DSP0226 names them.
const (
	timedOut    = "TimedOut"
	noSuchShell = "InvalidSelectors"
	busy        = "Busy" // Windows' own
)

var remedies = map[string]string{
	timedOut:        "raise the connection's operation time-out",
	busy:            "lighten the server's load, or raise the connection's operation time-out",
	"AccessDenied":  "let the user use remote management, as administrators may",
	"QuotaLimit":    "close the user's other shells, or raise the server's quota",
	"EncodingLimit": "make the connection's envelope size agree with the server's MaxEnvelopeSizekb",
}

func (f *fault) kind() string {
	switch f.Windows.Code {
	case "2150858793": // [MS-WSMV] 3.1.4.14
		return timedOut
	case "170": // ERROR_BUSY
		return busy
	}
	return strings.TrimSpace(f.Subcode[strings.IndexByte(f.Subcode, ':')+1:])
}

func (f *fault) Error() string {
	tidy := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	said := cmp.Or(tidy(f.Windows.Message.Text+f.Windows.Message.Provider), tidy(f.Reason), "it gave no reason")
	return shell.Printable(fmt.Sprintf("%.2000s (%.100s)", said, tidy(f.kind()+" "+f.Windows.Code)))
}

func (f *fault) explain(host string) error {
	p := problem.New("WinRM on %s failed: %w", host, f)
	p.Remedy = remedies[f.kind()]
	return p
}

func isFault(err error, kind string) bool {
	f, ok := errors.AsType[*fault](err)
	return ok && f.kind() == kind
}
