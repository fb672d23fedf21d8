package windows

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
	"github.com/drover-run/drover/sdk/sdktest"
)

func init() { sdk.Register(Plugins...) }

// open connects to the host "h", unless the arguments name another.
func open(connection string, args ...any) (abi.Op, error) {
	return new(sdktest.Host).Connection(connection, abi.DictOf(append([]any{"host", "h"}, args...)...))
}

func TestAddressAndLogin(t *testing.T) {
	for want, args := range map[string][]any{
		"https://h:5986/wsman basic HTTP/h":             {"winrm"},
		"http://h:5985/wsman basic HTTP/h":              {"winrm", "port", 5985},
		"http://h:5986/wsman kerberos,ntlm HTTP/h":      {"winrm", "scheme", "http", "transport", []any{"Kerberos", " NTLM"}},
		"https://h:443/x certificate HTTP/h":            {"winrm", "port", 443, "path", "x", "cert_pem", "c"},
		"https://h:5986/wsman kerberos HOST/real":       {"winrm", "user", "u@R", "service", "HOST", "kerberos_hostname_override", "real"},
		"https://[fe80::1%25e]:5986/wsman basic HTTP/k": {"winrm", "host", "fe80::1%e", "kerberos_hostname_override", "k"},
		"https://h:5986/wsman kerberos WSMAN/h":         {"psrp"},
		"http://h:5985/wsman ntlm WSMAN/h":              {"psrp", "protocol", "http", "user", "u", "password", "p"},
		"http://h:5985/wsman kerberos,ntlm WSMAN/h":     {"psrp", "port", 5985, "user", "u@R", "password", "p"},
		"https://[::1]:5986/wsman basic WSMAN/::1":      {"psrp", "host", "[::1]", "auth", "Basic"},
	} {
		op, err := open(args[0].(string), args[1:]...)
		if err != nil {
			t.Fatalf("%v: %v", args, err)
		}
		o := op.(*abi.OpenWinRM)
		if got := o.URL + " " + strings.Join(o.Auth, ",") + " " + o.Service; got != want || o.TrustAnyHost || o.NoChannelBinding || o.Encryption != "auto" {
			t.Errorf("%v: got %+v, want %s and every safeguard", args, o, want)
		}
	}
}

func TestOptionsReachTheSession(t *testing.T) {
	const url, s = "https://h:5986/wsman", time.Second
	for _, tc := range []struct {
		args []any
		want abi.Op
	}{
		{
			[]any{"winrm", "server_cert_validation", "ignore", "send_cbt", false, "kinit_mode", "manual", "connection_timeout", 5.0, "message_encryption", "always"},
			&abi.OpenWinRM{
				URL: url, Auth: []string{"basic"}, Service: "HTTP/h", Encryption: "always", TrustAnyHost: true, NoChannelBinding: true, CachedTicket: true,
				Timeout: 15 * s, OperationTimeout: 5 * s, ReadTimeout: 15 * s,
			},
		},
		{
			[]any{"psrp", "ca_cert", "ca", "ignore_proxy", true, "operation_timeout", 1.0, "read_timeout", 2.0, "connection_timeout", 3.0, "reconnection_retries", 4, "max_envelope_size", 9000},
			&abi.OpenWinRM{
				URL: url, Configuration: "Microsoft.PowerShell", Auth: []string{"kerberos"}, Service: "WSMAN/h", Encryption: "auto", CAFile: "ca", Direct: true,
				OperationTimeout: s, ReadTimeout: 2 * s, Timeout: 3 * s, Retries: 4, Backoff: 2 * s, MaxEnvelope: 9000,
			},
		},
		{
			[]any{"psrp", "protocol", "ssh", "user", "u", "private_key_file", "key", "ssh_args", "-4", "configuration_name", "pwsh", "ssh_executable", "ssh"},
			&abi.OpenSSH{Host: "h", User: "u", KeyFile: "key", Args: "-4  ", Subsystem: "pwsh", Program: "ssh", System: true},
		},
	} {
		got, err := open(tc.args[0].(string), tc.args[1:]...)
		if err != nil {
			t.Fatal(err)
		}
		reflect.ValueOf(got).Elem().FieldByName("Session").SetZero()
		if !reflect.DeepEqual(got, tc.want) {
			t.Errorf("got  %+v\nwant %+v", got, tc.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, args := range map[string][]any{
		"as CredSSP is not":                 {"psrp", "unsupported", []any{"ansible_psrp_credssp_minimum_version"}},
		"without kinit":                     {"winrm", "unsupported", []any{"ansible_winrm_kinit_cmd"}},
		"not support ansible_winrm_prot":    {"winrm", "unsupported", []any{"ansible_winrm_prot"}},
		"delegation is not supported":       {"winrm", "kerberos_delegation", true},
		"managed needs a password":          {"winrm", "kinit_mode", "managed"},
		"-5 seconds is negative":            {"winrm", "read_timeout_sec", -5.0},
		"-0.5 seconds is negative":          {"psrp", "protocol", "ssh", "timeout", -0.5},
		"can't be a host's name":            {"winrm", "host", "other/@h"},
		"ansible_psrp_ca_cert is for WinRM": {"psrp", "protocol", "ssh", "ca_cert", "ca"},
	} {
		if _, err := open(args[0].(string), args[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}
