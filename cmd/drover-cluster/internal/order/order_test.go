package order

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

// The file holds orders that the first release signed, with Ed25519, ECDSA and RSA.
func TestStoredOrdersVerify(t *testing.T) {
	var byFingerprint map[string]Signed
	data, err := os.ReadFile("testdata/orders_v1.json")
	if err := errors.Join(err, json.Unmarshal(data, &byFingerprint)); err != nil || len(byFingerprint) != 3 {
		t.Fatalf("read %d orders, %v", len(byFingerprint), err)
	}
	for fingerprint, s := range byFingerprint {
		if o, key, err := s.Verify(); err != nil || ssh.FingerprintSHA256(key) != fingerprint || o.Launch.Job != "deploy" {
			t.Errorf("%s: got %+v, %v", fingerprint, o, err)
		}
		s.Order = strings.Replace(s.Order, "deploy", "delete", 1)
		if _, _, err := s.Verify(); err == nil {
			t.Errorf("%s: an altered order passed", fingerprint)
		}
	}
}
