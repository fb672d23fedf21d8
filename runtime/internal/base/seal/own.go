package seal

import (
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"

	"filippo.io/age"
)

// Whoever knows a public key can make a [Box] that its identity opens. What this file seals
// can come only from one who has the identity itself.

// SealOwn is [Box.Append] for text that is to be trusted when it is read again, for one
// purpose. It makes a key if there is none.
func (k *Keys) SealOwn(purpose string, dst, plain []byte) ([]byte, error) {
	identity, _, err := k.identity()
	if err != nil {
		return nil, err
	}
	box, err := ownBox(identity, purpose)
	if err != nil {
		return nil, err
	}
	return box.Append(dst, plain), nil
}

// OpenOwn undoes [Keys.SealOwn].
func (k *Keys) OpenOwn(purpose, text string) ([]byte, error) {
	var unreadable error
	for _, path := range k.all() {
		identities, err := readKey(path)
		if err != nil {
			unreadable = err
			continue
		}
		if box, err := ownBox(identities[0], purpose); err == nil {
			if plain, err := box.Open(text); err == nil {
				return plain, nil
			}
		}
	}
	return nil, cmp.Or(unreadable, ErrDamaged)
}

func ownBox(identity age.Identity, purpose string) (*Box, error) {
	private, ok := identity.(fmt.Stringer)
	if !ok {
		return nil, fmt.Errorf("no key can be derived from a %T", identity)
	}
	key, err := hkdf.Key(sha256.New, []byte(private.String()), nil, purpose, keySize)
	if err != nil {
		return nil, err
	}
	return newBox(key, "")
}
