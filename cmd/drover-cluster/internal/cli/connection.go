package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/launch"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A connection is the way to Temporal. Its variables are those of Temporal's own CLI.
type connection struct {
	order.Cluster
	address, apiKeyFile       string
	tls                       bool
	ca, cert, key, serverName string
}

func (c *connection) flags(set *pflag.FlagSet) {
	text := func(p *string, name, variable, initial, usage string) {
		set.StringVar(p, name, cmp.Or(os.Getenv(variable), initial), usage+" ($"+variable+")")
	}
	text(&c.address, "address", "TEMPORAL_ADDRESS", "127.0.0.1:7233", "Temporal's `HOST:PORT`")
	text(&c.Namespace, "namespace", "TEMPORAL_NAMESPACE", "default", "Temporal's namespace")
	text(&c.Queue, "queue", "DROVER_QUEUE", "drover", "the task queue of the cluster's workers")
	text(&c.ca, "tls-ca", "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "", "trust the authorities in this `FILE`, and not the system's")
	text(&c.cert, "tls-cert", "TEMPORAL_TLS_CLIENT_CERT_PATH", "", "show the client certificate in this `FILE`")
	text(&c.key, "tls-key", "TEMPORAL_TLS_CLIENT_KEY_PATH", "", "the `FILE` of that certificate's key")
	text(&c.serverName, "tls-server-name", "TEMPORAL_TLS_SERVER_NAME", "", "the `NAME` in the server's certificate")
	set.StringVar(&c.apiKeyFile, "api-key-file", "", "read Temporal's API key from this `FILE` (or set $TEMPORAL_API_KEY)")
	set.BoolVar(&c.tls, "tls", false, "use TLS, as an API key or any --tls-* option implies ($TEMPORAL_TLS)")
}

// dial connects, and has the SDK write its warnings to warnings.
func (c *connection) dial(ctx context.Context, warnings io.Writer) (*launch.Cluster, error) {
	apiKey, err := c.apiKey()
	if err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort: c.address, Namespace: c.Namespace,
		Logger: log.NewStructuredLogger(slog.New(slog.NewTextHandler(warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))),
	}
	// A slice's lease must not be spent waiting to dial a server that is back.
	options.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.2, MaxDelay: time.Second},
		MinConnectTimeout: 20 * time.Second,
	})}
	if apiKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(apiKey)
	}
	asked, err := strconv.ParseBool(cmp.Or(os.Getenv("TEMPORAL_TLS"), "false"))
	if err != nil {
		return nil, problem.New("TEMPORAL_TLS is neither true nor false")
	}
	if asked || c.tls || cmp.Or(apiKey, c.ca, c.cert, c.key, c.serverName) != "" {
		if options.ConnectionOptions.TLS, err = c.tlsConfig(); err != nil {
			return nil, err
		}
	}
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, problem.New("cannot reach Temporal at %s: %w", c.address, err).Fix("check --address and the TLS options, or start one with: drover-cluster dev")
	}
	cluster := &launch.Cluster{Cluster: c.Cluster, Temporal: temporal}
	if _, err := cluster.Retention(ctx); err != nil {
		temporal.Close()
		return nil, problem.New("cannot use the namespace %s: %w", c.Namespace, err).Fix("check --namespace and the API key")
	}
	return cluster, nil
}

func (c *connection) apiKey() (string, error) {
	if c.apiKeyFile == "" {
		return os.Getenv("TEMPORAL_API_KEY"), nil
	}
	data, err := readSaved(c.apiKeyFile)
	if err != nil {
		return "", problem.New("cannot read the API key: %w", err)
	}
	key := strings.TrimSpace(string(data))
	if key == "" {
		return "", problem.At(problem.Pos{File: c.apiKeyFile}, "there is no API key in it")
	}
	return key, nil
}

func (c *connection) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: c.serverName}
	if c.ca != "" {
		data, err := readSaved(c.ca)
		if err != nil {
			return nil, problem.New("--tls-ca: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, problem.At(problem.Pos{File: c.ca}, "there is no certificate in it").Fix("give one in PEM form")
		}
	}
	if c.cert != "" || c.key != "" {
		pair, err := c.clientCertificate()
		if err != nil {
			return nil, problem.New("cannot use the client certificate: %w", err).Fix("give both --tls-cert and --tls-key, in PEM form")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (c *connection) clientCertificate() (tls.Certificate, error) {
	if c.cert == "" || c.key == "" {
		return tls.Certificate{}, errors.New("only one of its two files is named")
	}
	cert, certErr := readSaved(c.cert)
	key, keyErr := readSaved(c.key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(cert, key)
}

// readSaved reads a file without the BOM that an editor may have added.
func readSaved(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}
