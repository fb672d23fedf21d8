package winrmtest

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// A login is a connection's, under loginKey in its context.
type login struct {
	context     int // GSSAPI's
	established bool
}

type loginKey struct{}

// admit reports whether a request is the user's. If not, it has been answered.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, l *login) bool {
	scheme, encoded, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token, _ := base64.StdEncoding.DecodeString(encoded) // what is damaged logs no one in
	switch scheme {
	case "":
		if l.established {
			return true
		}
	case "Basic":
		s.count("Basic")
		if pair, _ := charmap.ISO8859_1.NewDecoder().Bytes(token); string(pair) == User+":"+Password {
			return true
		}
	case "http://schemas.dmtf.org/wbem/wsman/1/wsman/secprofile/https/mutual":
		s.count("Certificate")
		if r.TLS != nil && len(r.TLS.VerifiedChains) > 0 {
			return true
		}
	case "Negotiate":
		if s.gssapi == nil {
			break
		}
		step, err := s.gssapi.call(gssCall{Verb: "accept", Context: l.context, Data: token, Binding: s.binding})
		if err != nil {
			s.t.Logf("WinRM refused a login: %v", err)
			*l = login{}
			break
		}
		*l = login{step.Context, step.Mechanism != ""}
		if len(step.Data) > 0 {
			w.Header().Set("WWW-Authenticate", "Negotiate "+base64.StdEncoding.EncodeToString(step.Data))
		}
		if l.established {
			s.count(step.Mechanism)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
		return l.established
	}
	s.challenge(w)
	return false
}

func (s *Server) challenge(w http.ResponseWriter) {
	if s.gssapi != nil {
		w.Header().Add("WWW-Authenticate", "Negotiate")
	}
	w.Header().Add("WWW-Authenticate", `Basic realm="WSMAN"`)
	w.WriteHeader(http.StatusUnauthorized)
}

// An encrypted message, [MS-WSMV] 2.2.9.1.1.
const (
	sealedType  = `multipart/encrypted;protocol="application/HTTP-SPNEGO-session-encrypted";boundary="Encrypted Boundary"`
	sealedStart = "--Encrypted Boundary\r\n" +
		"\tContent-Type: application/HTTP-SPNEGO-session-encrypted\r\n" +
		"\tOriginalContent: type=" + soapType + ";Length=%d\r\n" +
		"--Encrypted Boundary\r\n" +
		"\tContent-Type: application/octet-stream\r\n"
	sealedEnd = "--Encrypted Boundary--\r\n"
)

var sealedPattern = regexp.MustCompile("^" + strings.Replace(regexp.QuoteMeta(sealedStart), "%d", `(\d+)`, 1))

func (s *Server) unseal(l *login, body []byte) ([]byte, error) {
	start := sealedPattern.FindSubmatch(body)
	body, whole := bytes.CutSuffix(body, []byte(sealedEnd))
	if start == nil || !whole || !l.established {
		return nil, errors.New("the encrypted message is malformed, or has no login")
	}
	body = body[len(start[0]):]
	end := 4 + binary.LittleEndian.Uint32(body)
	plain, err := s.gssapi.call(gssCall{Verb: "unwrap", Context: l.context, Header: body[4:end], Data: body[end:]})
	if err == nil && strconv.Itoa(len(plain.Data)) != string(start[1]) {
		err = fmt.Errorf("a message of %d bytes claims %s", len(plain.Data), start[1])
	}
	return plain.Data, err
}

func (s *Server) seal(l *login, message []byte) []byte {
	sealed, err := s.gssapi.call(gssCall{Verb: "wrap", Context: l.context, Data: message})
	if err != nil {
		s.t.Errorf("WinRM could not seal its reply: %v", err)
	}
	start := binary.LittleEndian.AppendUint32(fmt.Appendf(nil, sealedStart, len(message)), uint32(len(sealed.Header)))
	return slices.Concat(start, sealed.Header, sealed.Data, []byte(sealedEnd))
}
