package wsman

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover-run/drover/internal/problem"
)

func (c *Client) tlsConfig() (config *tls.Config, err error) {
	config = &tls.Config{InsecureSkipVerify: c.TrustAnyHost}
	if c.CAFile != "" && !c.TrustAnyHost {
		if config.RootCAs, err = authorities(c.CAFile); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(c.Auth, certificate) {
		return config, nil
	}
	cert, err := readPEM(c.CertFile)
	if err != nil {
		return nil, err
	}
	key, err := readPEM(cmp.Or(c.KeyFile, c.CertFile))
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, problem.New("the certificate %s and its key: %w", c.CertFile, err).Fix("give both as PEM, and the key without a passphrase")
	}
	// Windows asks for the certificate only once it has seen the request. Go can
	// answer that in TLS 1.2, but not in 1.3.
	config.MaxVersion, config.Renegotiation = tls.VersionTLS12, tls.RenegotiateOnceAsClient
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	return config, nil
}

// authorities reads the certificates in a file, or in the files of a folder.
func authorities(path string) (*x509.CertPool, error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	pool, found := x509.NewCertPool(), false
	for _, file := range files {
		text, err := readPEM(file)
		if err != nil {
			return nil, err
		}
		found = pool.AppendCertsFromPEM(text) || found
	}
	if !found {
		return nil, problem.New("%s holds no certificate in PEM", path).Fix("convert a binary one with: openssl x509 -inform der")
	}
	return pool, nil
}

// readPEM reads a file that Windows may have saved, with a BOM or as UTF-16.
func readPEM(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, problem.New("a certificate or key for WinRM can't be read: %w", err).Fix("give its full path on the controller")
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return bytes.TrimSpace(data), err
}
