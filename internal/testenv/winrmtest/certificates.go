package winrmtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"
)

// tlsConfig makes the certificates, and the binding of RFC 5929 that logins must have.
func (s *Server) tlsConfig() *tls.Config {
	var own, client tls.Certificate
	own, s.CAFile, _ = s.certify("server")
	client, s.CertFile, s.KeyFile = s.certify("client")
	hash := sha512.Sum384(own.Leaf.Raw)
	if s.options.Relayed {
		hash = sha512.Sum384(client.Leaf.Raw)
	}
	s.binding = append([]byte("tls-server-end-point:"), hash[:]...)
	config := &tls.Config{Certificates: []tls.Certificate{own}, ClientAuth: tls.VerifyClientCertIfGiven, ClientCAs: x509.NewCertPool()}
	config.ClientCAs.AddCert(client.Leaf)
	return config
}

// certify writes a certificate that signs itself with SHA-384, and its key.
func (s *Server) certify(name string) (pair tls.Certificate, certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	check(s.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	write := func(suffix, kind string, der []byte) string {
		file := filepath.Join(s.dir, name+suffix)
		check(s.t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return file
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(s.t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(s.t, err)
	certFile, keyFile = write(".pem", "CERTIFICATE", certDER), write(".key", "PRIVATE KEY", keyDER)
	pair, err = tls.LoadX509KeyPair(certFile, keyFile)
	check(s.t, err)
	return pair, certFile, keyFile
}
