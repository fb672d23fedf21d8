package winrmtest

import (
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	soapType    = "application/soap+xml;charset=UTF-8"
	shellURI    = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
	transferURI = "http://schemas.xmlsoap.org/ws/2004/09/transfer"
	faultAction = "http://schemas.dmtf.org/wbem/wsman/1/wsman/fault"
)

// A request is an envelope. Its elements count only in their own namespaces.
type request struct {
	XMLName xml.Name `xml:"http://www.w3.org/2003/05/soap-envelope Envelope"`
	Header  struct {
		To               string  `xml:"http://schemas.xmlsoap.org/ws/2004/08/addressing To"`
		ReplyTo          string  `xml:"http://schemas.xmlsoap.org/ws/2004/08/addressing ReplyTo>Address"`
		Action           string  `xml:"http://schemas.xmlsoap.org/ws/2004/08/addressing Action"`
		MessageID        string  `xml:"http://schemas.xmlsoap.org/ws/2004/08/addressing MessageID"`
		ResourceURI      string  `xml:"http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd ResourceURI"`
		MaxEnvelopeSize  int     `xml:"http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd MaxEnvelopeSize"`
		OperationTimeout string  `xml:"http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd OperationTimeout"`
		Selectors        []named `xml:"http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd SelectorSet>Selector"`
		Options          []named `xml:"http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd OptionSet>Option"`
	}
	Body struct {
		Shell struct {
			ID           string `xml:"ShellId,attr"`
			InputStreams string
			Creation     data `xml:"http://schemas.microsoft.com/powershell creationXml"`
		} `xml:"http://schemas.microsoft.com/wbem/wsman/1/windows/shell Shell"`
		CommandLine struct {
			ID                 string `xml:"CommandId,attr"`
			Command, Arguments string
		} `xml:"http://schemas.microsoft.com/wbem/wsman/1/windows/shell CommandLine"`
		Input   stream `xml:"http://schemas.microsoft.com/wbem/wsman/1/windows/shell Send>Stream"`
		Desired struct {
			Command string `xml:"CommandId,attr"`
		} `xml:"http://schemas.microsoft.com/wbem/wsman/1/windows/shell Receive>DesiredStream"`
		Signal struct {
			Command string `xml:"CommandId,attr"`
			Code    string
		} `xml:"http://schemas.microsoft.com/wbem/wsman/1/windows/shell Signal"`
	}
	timeout time.Duration
}

type named struct {
	Name  string `xml:",attr"`
	Value string `xml:",chardata"`
}

func find(list []named, name string) string {
	for _, n := range list {
		if n.Name == name {
			return n.Value
		}
	}
	return ""
}

// A stream is a part of a command's input or output.
type stream struct {
	Name    string `xml:",attr"`
	Command string `xml:"CommandId,attr"`
	End     bool   `xml:",attr"`
	Data    data   `xml:",chardata"`
}

// data is written in base64.
type data []byte

func (d *data) UnmarshalText(text []byte) (err error) {
	*d, err = base64.StdEncoding.AppendDecode(nil, text)
	return err
}

func (d data) String() string { return base64.StdEncoding.EncodeToString(d) }

func parse(envelope []byte) (q *request, err error) {
	if err := xml.Unmarshal(envelope, &q); err != nil {
		return nil, err
	}
	h := &q.Header
	if h.To == "" || h.ReplyTo == "" || h.Action == "" || h.MessageID == "" || h.ResourceURI == "" || h.MaxEnvelopeSize < 8192 {
		return nil, errors.New("a header that must be there is not")
	}
	q.timeout, err = time.ParseDuration(strings.ToLower(strings.TrimPrefix(h.OperationTimeout, "PT")))
	return q, err
}

func newID() string { return strings.ToUpper(uuid.NewString()) }

func (q *request) reply(action, body string) []byte {
	return fmt.Appendf(nil, `<s:Envelope xml:lang="en-US" xmlns:s="http://www.w3.org/2003/05/soap-envelope"`+
		` xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing" xmlns:w="http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd" xmlns:x="%s" xmlns:rsp="%s">`+
		`<s:Header><a:Action>%s</a:Action><a:MessageID>uuid:%s</a:MessageID><a:RelatesTo>%s</a:RelatesTo></s:Header><s:Body>%s</s:Body></s:Envelope>`,
		transferURI, shellURI, action, newID(), q.Header.MessageID, body)
}

// A fault is as in [MS-WSMV] 2.2.4.43.
type fault struct {
	subcode string
	code    uint32
	message string
}

var (
	timedOut      = &fault{"TimedOut", 2150858793, "The operation did not complete in time."}
	busy          = &fault{"InternalError", 170, "The resource is in use."}
	noSuchShell   = &fault{"InvalidSelectors", 2150858843, "The shell was not found."}
	noSuchCommand = &fault{"InvalidParameter", 87, "The command was not found."}
	noSuchURI     = &fault{"DestinationUnreachable", 2150858811, "The resource URI was not found."}
	quotaLimit    = &fault{"QuotaLimit", 2150859173, "Höchstzahl der Shells\r\n   überschritten."}
)

func internalError(err error) *fault { return &fault{"InternalError", 109, err.Error()} }

func (f *fault) String() string {
	var message strings.Builder
	_ = xml.EscapeText(&message, []byte(f.message)) // a Builder takes all
	return fmt.Sprintf(`<s:Fault><s:Code><s:Value>s:Receiver</s:Value><s:Subcode><s:Value>w:%s</s:Value></s:Subcode></s:Code>`+
		`<s:Reason><s:Text xml:lang="en-US">The request failed.</s:Text></s:Reason><s:Detail>`+
		`<f:WSManFault xmlns:f="http://schemas.microsoft.com/wbem/wsman/1/wsmanfault" Code="%d" Machine="loopback"><f:Message>%s</f:Message></f:WSManFault>`+
		`</s:Detail></s:Fault>`, f.subcode, f.code, &message)
}
