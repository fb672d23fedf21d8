package wsman

import (
	"context"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/google/uuid"
)

const (
	shellURI    = "http://schemas.microsoft.com/wbem/wsman/1/windows/shell"
	transferURI = "http://schemas.xmlsoap.org/ws/2004/09/transfer"
	addressURI  = "http://schemas.xmlsoap.org/ws/2004/08/addressing"
)

// An element is XML that is ready to send. Requests are not marshalled from
// structs, as encoding/xml can't write the prefixes that Windows' own client does.
type element string

// tag returns an element with attributes, given as names and values. One without
// a value is left out.
func tag(name string, content element, attributes ...string) element {
	start := "<" + name
	for i := 0; i < len(attributes); i += 2 {
		if value := attributes[i+1]; value != "" {
			start += " " + attributes[i] + `="` + string(text(value)) + `"`
		}
	}
	return element(start+">") + content + element("</"+name+">")
}

func text(s string) element {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(s)) // a Builder takes all
	return element(escaped.String())
}

func encoded(data []byte) element { return element(base64.StdEncoding.EncodeToString(data)) }

func option(name, value string) element { return tag("w:Option", text(value), "Name", name) }

func guid(id uuid.UUID) string { return strings.ToUpper(id.String()) }

// A request is what differs between envelopes.
type request struct {
	action, resource string
	shell            string // its ID, once it has one
	options, body    element
}

func (c *Client) envelope(r request, id string) element {
	const must = "s:mustUnderstand"
	header := tag("a:To", text(c.URL)) +
		tag("a:ReplyTo", tag("a:Address", addressURI+"/role/anonymous", must, "true")) +
		tag("a:Action", text(r.action), must, "true") +
		tag("a:MessageID", text(id)) +
		tag("w:ResourceURI", text(r.resource), must, "true") +
		tag("w:MaxEnvelopeSize", text(fmt.Sprint(c.MaxEnvelope)), must, "true") +
		tag("w:OperationTimeout", text(fmt.Sprintf("PT%.3fS", c.OperationTimeout.Seconds()))) +
		tag("w:Locale", "", "xml:lang", "en-US", must, "false") +
		tag("p:DataLocale", "", "xml:lang", "en-US", must, "false") +
		tag("p:SessionId", text("uuid:"+guid(c.session)), must, "false")
	if r.shell != "" {
		header += tag("w:SelectorSet", tag("w:Selector", text(r.shell), "Name", "ShellId"))
	}
	if r.options != "" {
		header += tag("w:OptionSet", r.options, must, "true")
	}
	return tag("s:Envelope", tag("s:Header", header)+tag("s:Body", r.body),
		"xmlns:s", "http://www.w3.org/2003/05/soap-envelope", "xmlns:a", addressURI, "xmlns:rsp", shellURI,
		"xmlns:w", "http://schemas.dmtf.org/wbem/wsman/1/wsman.xsd", "xmlns:p", "http://schemas.microsoft.com/wbem/wsman/1/wsman.xsd")
}

// room returns how many bytes of data fit in any request about a resource.
func (c *Client) room(resource string) int {
	const rest = 1 << 10 // for the action, IDs, options, the body's tags and a seal
	return (c.MaxEnvelope - len(c.envelope(request{resource: resource}, "")) - rest) / 4 * 3
}

// A reply holds what is of use in the answer to any request.
type reply struct {
	RelatesTo string `xml:"Header>RelatesTo"`
	Fault     *fault `xml:"Body>Fault"`
	Selectors []struct {
		Name  string `xml:",attr"`
		Value string `xml:",chardata"`
	} `xml:"Body>ResourceCreated>ReferenceParameters>SelectorSet>Selector"`
	CommandID string `xml:"Body>CommandResponse>CommandId"`
	Streams   []struct {
		Name string `xml:",attr"`
		Data string `xml:",chardata"`
	} `xml:"Body>ReceiveResponse>Stream"`
	Command struct {
		State    string `xml:",attr"`
		ExitCode int64
	} `xml:"Body>ReceiveResponse>CommandState"`
}

// ask makes a request. If the server answers with a fault, that is the error.
func (c *Client) ask(ctx context.Context, r request) (*reply, error) {
	id := "uuid:" + guid(uuid.New())
	envelope := c.envelope(r, id)
	if len(envelope) > c.MaxEnvelope {
		return nil, unsentError{fmt.Errorf("a request of %d bytes does not fit in an envelope of %d", len(envelope), c.MaxEnvelope)}
	}
	data, err := c.post(ctx, []byte(envelope))
	if err != nil {
		return nil, err
	}
	answer := new(reply)
	switch err := xml.Unmarshal(data, answer); {
	case err != nil:
		return nil, lostError{fmt.Errorf("the reply of %s is malformed: %.200q", c.url.Host, err.Error())}
	case answer.Fault != nil:
		return nil, answer.Fault.explain(c.url.Host)
	case !strings.EqualFold(strings.TrimSpace(answer.RelatesTo), id):
		return nil, lostError{fmt.Errorf("%s answered some other request", c.url.Host)}
	}
	return answer, nil
}
