package gss

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/drover-run/drover/internal/problem"
)

// This file is RFC 4121, whose section numbers it gives, over gokrb5's messages and
// ciphers. That library's own GSS layer neither checks the server's reply nor seals.

// How tokens begin, 4.1 and 4.2.6.2.
const (
	mechanism    = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	tokenRequest = mechanism + "\x01\x00"
	tokenReply   = mechanism + "\x02\x00"
	tokenError   = mechanism + "\x03\x00"
	tokenWrap    = "\x05\x04"
)

// A wrap token's flags, 4.2.2, and the size of its header.
const (
	byAcceptor     = 1
	sealed         = 2
	acceptorSubkey = 4

	wrapHeaderSize = 16
)

type kerberos struct {
	request       []byte // until it is sent
	authenticator types.Authenticator
	key           types.EncryptionKey
	cipher        etype.EType // once established
	flags         byte
	sent, taken   uint64 // sequence numbers
}

func newKerberos(user *credentials.Credentials, ticket messages.Ticket, key types.EncryptionKey, binding Binding) (*kerberos, error) {
	const wanted = 0x3e // mutual, replay, sequence, confidentiality, integrity; 4.1.1.1
	auth, err := types.NewAuthenticator(user.Domain(), user.CName())
	if err != nil {
		return nil, err
	}
	auth.Cksum.CksumType = chksumtype.GSSAPI
	auth.Cksum.Checksum = le.AppendUint32(append(le.AppendUint32(nil, uint32(len(binding))), binding[:]...), wanted)
	request, err := messages.NewAPReq(ticket, key, auth)
	if err != nil {
		return nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	body, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	token, err := asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(tokenRequest), body...)})
	return &kerberos{request: token, authenticator: auth, key: key, flags: sealed, sent: uint64(auth.SeqNumber)}, err
}

func (k *kerberos) Established() bool { return k.cipher != nil }

func (k *kerberos) Step(token []byte) (next []byte, err error) {
	if k.request != nil {
		next, k.request = k.request, nil
		return next, nil
	}
	defer survive(&err)
	var framed asn1.RawValue
	_, _ = asn1.Unmarshal(token, &framed) // what is not framed begins like neither
	if body, ok := bytes.CutPrefix(framed.Bytes, []byte(tokenReply)); ok {
		return nil, k.verify(body)
	}
	var refusal messages.KRBError
	if body, ok := bytes.CutPrefix(framed.Bytes, []byte(tokenError)); ok && refusal.Unmarshal(body) == nil {
		return nil, fmt.Errorf("the server refused the ticket: %s", rootCause(refusal))
	}
	return nil, errImpostor
}

var errImpostor = errors.New("the server did not prove that it is the one that the ticket is for")

// verify checks that the server could read the ticket, and takes its key.
func (k *kerberos) verify(body []byte) error {
	var reply messages.APRep
	var part messages.EncAPRepPart
	if reply.Unmarshal(body) != nil {
		return errImpostor
	}
	plain, err := crypto.DecryptEncPart(reply.EncPart, k.key, keyusage.AP_REP_ENCPART)
	if err != nil || part.Unmarshal(plain) != nil || part.CTime.Unix() != k.authenticator.CTime.Unix() || part.Cusec != k.authenticator.Cusec {
		return errImpostor
	}
	if part.Subkey.KeyType != 0 {
		k.key = part.Subkey
		k.flags |= acceptorSubkey
	}
	k.taken = uint64(uint32(part.SequenceNumber)) // some servers write it signed
	k.cipher, err = crypto.GetEtype(k.key.KeyType)
	return err
}

func (k *kerberos) Seal(message []byte) (header, data []byte, err error) {
	if k.key.KeyType == etypeID.RC4_HMAC || k.key.KeyType == etypeID.DES3_CBC_SHA1_KD {
		return nil, nil, problem.New("messages can't be encrypted with a Kerberos key of RC4 or DES").Fix("allow AES for the host's account, or use HTTPS")
	}
	header = wrapHeader(k.flags, 0, k.sent)
	k.sent++
	_, encrypted, err := k.cipher.EncryptMessage(k.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	if err != nil {
		return nil, nil, err
	}
	// Windows wants all that follows the message rotated to the front, 4.2.5.
	start := k.cipher.GetConfounderByteSize()
	end := start + len(message)
	binary.BigEndian.PutUint16(header[6:], uint16(len(encrypted)-end))
	return slices.Concat(header, encrypted[end:], encrypted[:start]), encrypted[start:end], nil
}

func (k *kerberos) Unseal(header, data []byte) (_ []byte, err error) {
	defer survive(&err)
	if len(header) <= wrapHeaderSize {
		return nil, errForged
	}
	filler, rotated := binary.BigEndian.Uint16(header[4:]), slices.Concat(header[wrapHeaderSize:], data)
	by := int(binary.BigEndian.Uint16(header[6:])) % len(rotated)
	plain, err := k.cipher.DecryptMessage(k.key.KeyValue, slices.Concat(rotated[by:], rotated[:by]), keyusage.GSSAPI_ACCEPTOR_SEAL)
	plain, ours := bytes.CutSuffix(plain, wrapHeader(k.flags|byAcceptor, filler, k.taken))
	if err != nil || !ours || len(plain) < int(filler) {
		return nil, errForged
	}
	k.taken++
	return plain[:len(plain)-int(filler)], nil
}

// wrapHeader returns a header as it is encrypted, with no rotation.
func wrapHeader(flags byte, filler uint16, sequence uint64) []byte {
	header := binary.BigEndian.AppendUint16(append([]byte(tokenWrap), flags, 0xff), filler)
	return binary.BigEndian.AppendUint64(append(header, 0, 0), sequence)
}
