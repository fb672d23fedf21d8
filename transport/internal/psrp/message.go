package psrp

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/smnsjas/go-psrpcore/objects"
	"github.com/smnsjas/go-psrpcore/serialization"

	"github.com/drover-run/drover/transport/internal/shell"
)

// The data of the messages in sections 2.2.2.1 and 2.2.2.2. There is no host, so a
// script that prompts fails at once. Only an administrator may choose thread options.
const (
	capability = `<Obj RefId="0"><MS><Version N="protocolversion">2.3</Version><Version N="PSVersion">2.0</Version>` +
		`<Version N="SerializationVersion">1.1.0.1</Version></MS></Obj>`
	enum      = `</T><T>System.Enum</T><T>System.ValueType</T><T>System.Object</T></TN>`
	poolOfOne = `<Obj RefId="0"><MS><I32 N="MinRunspaces">1</I32><I32 N="MaxRunspaces">1</I32>` +
		`<Obj N="PSThreadOptions" RefId="1"><TN RefId="0"><T>System.Management.Automation.Runspaces.PSThreadOptions` + enum +
		`<ToString>Default</ToString><I32>0</I32></Obj>` +
		`<Obj N="ApartmentState" RefId="2"><TN RefId="1"><T>System.Threading.ApartmentState` + enum +
		`<ToString>Unknown</ToString><I32>2</I32></Obj>` +
		`<Obj N="HostInfo" RefId="3"><MS><B N="_isHostNull">true</B><B N="_isHostUINull">true</B>` +
		`<B N="_isHostRawUINull">true</B><B N="_useRunspaceHost">true</B></MS></Obj>` +
		`<Nil N="ApplicationArguments"/></MS></Obj>`
)

// pipeline returns the data of a CREATE_PIPELINE message, section 2.2.2.10.
func pipeline(script string, input []byte) ([]byte, error) {
	s := serialization.NewSerializer()
	defer s.Close()
	// The library leaves this escape of section 2.2.5.3.2 out.
	command := objects.Command{Name: strings.ReplaceAll(script, "_x", "_x005F_x"), IsScript: true, Parameters: []objects.CommandParameter{{Value: input}}}
	data, err := s.SerializeRaw(serialization.PowerShellToPSObject(&objects.PowerShell{Commands: []objects.Command{command}, NoInput: true}))
	return bytes.Clone(data), err
}

// byteArray reads an output without an XML parser, as whole files pass this way.
func byteArray(data []byte) ([]byte, error) {
	_, data, opened := bytes.Cut(data, []byte("<BA>"))
	data, _, closed := bytes.Cut(data, []byte("</BA>"))
	if !opened || !closed {
		return nil, errNotBytes
	}
	return base64.StdEncoding.AppendDecode(nil, data)
}

// A state is the data of a RUNSPACEPOOL_STATE or PIPELINE_STATE message.
type state struct {
	Number int    `xml:"MS>I32"`
	Reason string `xml:"MS>Obj>ToString"`
}

func readState(data []byte) (s state, err error) {
	if err := xml.Unmarshal(data, &s); err != nil {
		return s, damaged(err)
	}
	s.Reason = shell.Printable(strings.NewReplacer("_x000D_", "", "_x000A_", "\n").Replace(s.Reason))
	return s, nil
}

// poolState reads one of the states of section 2.2.3.4.
func poolState(data []byte) (opened bool, err error) {
	const open, closed, broken = 2, 3, 5
	s, err := readState(data)
	if s.Number == closed || s.Number == broken {
		err = fmt.Errorf("PowerShell closed the runspace: %s", s.Reason)
	}
	return s.Number == open, err
}

// pipelineState reads one of the states of section 2.2.3.5.
func pipelineState(data []byte) (completed bool, err error) {
	const stopped, complete, failed = 3, 4, 5
	s, err := readState(data)
	if s.Number == stopped || s.Number == failed {
		err = fmt.Errorf("PowerShell failed: %s", s.Reason)
	}
	return s.Number == complete, err
}
