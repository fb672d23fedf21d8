package wsman

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/drover-run/drover/transport/internal/gss"
)

// An encrypted message, [MS-WSMV] 2.2.9.1.1, only looks like MIME: its headers
// begin with tabs, and no blank line ends them.
const (
	sealedProtocol = "application/HTTP-SPNEGO-session-encrypted"
	sealedType     = `multipart/encrypted;protocol="` + sealedProtocol + `";boundary="Encrypted Boundary"`
	boundary       = "--Encrypted Boundary"
	dataHeader     = "Content-Type: application/octet-stream\r\n"
	sealedStart    = boundary + "\r\n\tContent-Type: " + sealedProtocol + "\r\n\tOriginalContent: type=" + soapType + ";charset=UTF-8;Length=%d\r\n" +
		boundary + "\r\n\t" + dataHeader
	sealedEnd = boundary + "--\r\n"
)

func seal(sealer gss.Context, envelope []byte) ([]byte, error) {
	header, data, err := sealer.Seal(envelope)
	start := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, sealedStart, len(envelope)), uint32(len(header)))
	return slices.Concat(start, header, data, []byte(sealedEnd)), err
}

// unseal passes over the first part, which no seal covers.
func unseal(sealer gss.Context, body []byte) ([]byte, error) {
	_, body, _ = bytes.Cut(body, []byte(dataHeader))
	body, whole := bytes.CutSuffix(body, []byte(sealedEnd))
	if !whole || len(body) < 4 || uint64(binary.LittleEndian.Uint32(body)) > uint64(len(body)-4) {
		return nil, errors.New("the server's encrypted reply is malformed")
	}
	end := 4 + binary.LittleEndian.Uint32(body)
	return sealer.Unseal(body[4:end], body[end:])
}
