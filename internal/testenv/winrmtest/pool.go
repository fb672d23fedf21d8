package winrmtest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// A pool is a shell of PowerShell remoting, [MS-PSRP] 3.2.5.3. It passes the
// fragments unread to and from "pwsh -sshs", which takes them in lines of XML.
type pool struct {
	*shell
	stdin io.Writer
	acks  chan struct{} // closed when pwsh has ended
}

func newPool(sh *shell, q *request, powerShell []string) (*pool, error) {
	definition := q.Body.Shell
	if find(q.Header.Options, "protocolversion") == "" || definition.InputStreams != "stdin pr" || uuid.Validate(definition.ID) != nil {
		return nil, errors.New("the pool lacks its protocol's version, its streams or its ID")
	}
	cmd := process(sh.life, slices.Concat(powerShell, []string{"-sshs", "-NoLogo", "-NoProfile"})...)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, stdoutWriter := io.Pipe()
	cmd.Stdout = stdoutWriter
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &pool{shell: sh, stdin: stdin, acks: make(chan struct{}, 1)}
	sh.newOutput("")
	sh.running.Go(func() { stdoutWriter.CloseWithError(cmd.Wait()) })
	sh.running.Go(func() { p.route(stdout) })
	return p, p.send(stream{Data: definition.Creation})
}

// route sorts what pwsh says by pipeline, until it ends.
func (p *pool) route(stdout *io.PipeReader) {
	defer stdout.Close()
	defer close(p.acks)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var packet struct {
			XMLName  xml.Name
			Pipeline uuid.UUID `xml:"PSGuid,attr"`
			Data     data      `xml:",chardata"`
		}
		if xml.NewDecoder(bytes.NewReader(lines.Bytes())).Decode(&packet) != nil {
			continue // a script printed it
		}
		command := ""
		if packet.Pipeline != uuid.Nil {
			command = strings.ToUpper(packet.Pipeline.String())
		}
		switch packet.XMLName.Local {
		case "DataAck", "CommandAck":
			p.acks <- struct{}{}
		case "Data":
			if out, ok := p.outputs.Load(command); ok {
				out.(*output).add("stdout", packet.Data)
			}
		}
	}
	for _, out := range p.outputs.Range {
		out.(*output).finish(1)
	}
}

// ask sends a line, and waits until pwsh has acknowledged it.
func (p *pool) ask(format string, args ...any) error {
	_, err := fmt.Fprintf(p.stdin, format+"\n", args...)
	if _, alive := <-p.acks; !alive {
		return errors.New("the host process has ended")
	}
	return err
}

func (p *pool) command(q *request) (string, error) {
	id := q.Body.CommandLine.ID
	var fragment data
	if err := cmp.Or(uuid.Validate(id), fragment.UnmarshalText([]byte(q.Body.CommandLine.Arguments))); err != nil {
		return "", err
	}
	p.newOutput(id)
	if err := p.ask("<Command PSGuid='%s' />", id); err != nil {
		return "", err
	}
	return id, p.send(stream{Command: id, Data: fragment})
}

func (p *pool) send(input stream) error {
	return p.ask("<Data Stream='Default' PSGuid='%s'>%s</Data>", cmp.Or(input.Command, uuid.Nil.String()), input.Data)
}

func (p *pool) terminate(command string) error {
	_, err := fmt.Fprintf(p.stdin, "<Close PSGuid='%s' />\n", command)
	return err
}
