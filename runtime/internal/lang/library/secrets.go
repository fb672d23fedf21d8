package library

import (
	"unicode/utf8"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/internal/vault"
	"github.com/drover-run/drover/runtime/internal/base/outside"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	"github.com/drover-run/drover/runtime/internal/lang/library/crypt"
)

var secretFilters = []definition{
	{"password_hash", `password, hashtype="sha512", salt=null, salt_size=null, rounds=null, ident=null`, passwordHash},
	{"vault", `data, secret, salt=null, vault_id="filter_default", wrap_object=false`, encrypt},
	{"unvault", `vault, secret, vault_id="filter_default"`, decrypt},
	{"register_secret", `value, validation_action="error"`, registerSecret},
	{"mask_secrets", `value, mask_placeholder="$REDACTED$"`, func(c *call) any { return c.lib.Secrets().Replace(c.text(0), c.text(1)) }},
}

// takesCiphertext lists the functions for [lang.Func.Sealed].
var takesCiphertext = []string{"unvault", "vault_encrypted"}

func isVaulted(c *call) any {
	_, vaulted := lang.Ciphertext(c.Given(0))
	return vaulted
}

// registerSecret has a text masked in output from now on.
func registerSecret(c *call) any {
	const shortest, unfit = 4, "only a text of at least 4 characters can be registered as a secret"
	text, _ := c.Args[0].(string)
	switch action := c.choice(1, "error", "warn", "ignore"); {
	case utf8.RuneCountInString(text) >= shortest:
		c.lib.Secrets().Add(text)
		secret.Touch(c.Context)
	case action == "error":
		return c.failf(unfit)
	case action == "warn":
		c.Warn(unfit)
	}
	return c.Given(0)
}

func passwordHash(c *call) any {
	scheme := crypt.SHA512
	switch c.choice(1, "sha512", "sha256", "md5", "blowfish", "bcrypt", "sha512_crypt", "sha256_crypt", "md5_crypt") {
	case "sha256", "sha256_crypt":
		scheme = crypt.SHA256
	case "md5", "md5_crypt":
		scheme = crypt.MD5
	case "blowfish", "bcrypt":
		scheme = crypt.Bcrypt
	}
	count := func(i, fallback int) int {
		if !c.flag(i) {
			return fallback
		}
		n, ok := value.Int(c.Args[i])
		if !ok {
			c.mistyped(i, "an integer")
		}
		return n
	}
	salt, ident, rounds := c.str(2), "", count(4, 0)
	if !c.flag(2) {
		size := count(3, scheme.SaltSize)
		if size < 0 || size > scheme.SaltSize {
			return c.failf("salt_size must be at most %d", scheme.SaltSize)
		}
		salt = string(mapped(make([]byte, size), func(byte) byte {
			return crypt.Alphabet[c.picker(nil).Uint64N(uint64(len(crypt.Alphabet)))]
		}))
	}
	if c.flag(5) {
		ident = c.str(5)
	}
	password := c.text(0)
	if c.err != nil {
		return nil
	}
	return c.check(scheme.Hash(password, salt, rounds, ident))
}

func encrypt(c *call) any {
	if c.flag(4) {
		return c.failf("wrap_object is not supported: write the result under a !vault tag instead")
	}
	plain, key := []byte(c.text(0)), vault.NewSecret(c.text(3), c.text(1))
	key.Salt = c.lib.VaultSalt
	if c.Args[2] != nil {
		if key.Salt = c.str(2); !c.flag(2) {
			return c.failf("the salt is empty")
		}
	}
	seal := func() (any, error) {
		sealed, err := vault.Encrypt(plain, key)
		return string(sealed), err
	}
	if key.Salt == "" {
		return c.check(outside.Input(c.Context, "vault", c.Args, seal)) // for its random salt
	}
	return c.check(seal())
}

func decrypt(c *call) any {
	text, keys := c.text(0), vault.Keyring{Secrets: []vault.Secret{vault.NewSecret(c.text(2), c.text(1))}}
	if !vault.Encrypted([]byte(text)) {
		return text
	}
	secret.Touch(c.Context)
	plain, err := keys.Decrypt([]byte(text))
	return c.check(string(plain), err)
}
