// Package gss is the client's side of Windows' two ways to log in without
// sending a password, [NTLM] and [Kerberos]. Each makes a [Context], which is
// first stepped until it is established, and then seals messages.
package gss

import (
	"crypto"
	"crypto/md5"
	_ "crypto/sha256" // for Binding
	_ "crypto/sha512"
	"crypto/x509"
	"encoding/binary"
	"errors"
)

// A Context is one login. Its messages are numbered, so each must reach the other
// side, and in order.
type Context interface {
	// Step takes the server's last token, nil at first, and returns the next to send.
	Step(token []byte) ([]byte, error)
	// Established reports whether the server has nothing more to prove.
	Established() bool
	// Seal encrypts a message. The data is as long as the message.
	Seal(message []byte) (header, data []byte, err error)
	Unseal(header, data []byte) ([]byte, error)
}

var errForged = errors.New("the reply's seal is wrong, so it was changed or replayed on the way")

// A Binding ties a login to one TLS server, so that another can't pass it on. The
// zero Binding ties it to none.
type Binding [md5.Size]byte

// Bind returns the tls-server-end-point binding of RFC 5929, hashed as RFC 4121
// section 4.1.1.2 says.
func Bind(server *x509.Certificate) Binding {
	hash := crypto.SHA256
	switch server.SignatureAlgorithm {
	case x509.SHA384WithRSA, x509.SHA384WithRSAPSS, x509.ECDSAWithSHA384:
		hash = crypto.SHA384
	case x509.SHA512WithRSA, x509.SHA512WithRSAPSS, x509.ECDSAWithSHA512:
		hash = crypto.SHA512
	}
	h := hash.New()
	h.Write(server.Raw)
	data := h.Sum([]byte("tls-server-end-point:"))
	noAddresses := make([]byte, 16)
	return md5.Sum(append(le.AppendUint32(noAddresses, uint32(len(data))), data...))
}

var le = binary.LittleEndian
