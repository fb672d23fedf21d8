package facts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover-run/drover/internal/pyjson"
	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/seal"
)

// stored is one host's facts as they are on disk.
type stored struct {
	clear value.Dict
	// sealed has a dict for each fact, with the key and the value if there was a key to seal
	// it with. Its flags say whether it is a "secret", and whether it was "gathered".
	sealed value.Dict
}

// with returns s with further facts. It seals those of a secret task, those that hold a
// known secret, and the environment, which is where tokens usually are.
func (c *Cache) with(s stored, given value.Dict, secret bool) (stored, error) {
	gathered := Facts{Given: given}.Gathered()
	s.clear, s.sealed = s.clear.Merge(given), s.sealed.Delete(given.Keys()...)
	for name, v := range s.clear.All() {
		fresh := given.Has(name)
		_, holds := c.secrets.Value(v)
		tainted := secret && fresh
		if !holds && !tainted && name != "ansible_env" {
			continue
		}
		surveyed := gathered && fresh || name == "ansible_env"
		fact := value.DictOf("secret", tainted || holds && !surveyed, "gathered", surveyed)
		plain, err := pyjson.Encode(v, pyjson.Options{})
		if err != nil {
			return s, err
		}
		if box, err := c.box(); err == nil {
			fact = fact.Set("key", box.Key).Set("value", string(box.Append(nil, []byte(plain))))
		} else if !surveyed {
			c.warnOnce(fmt.Sprintf("secret facts such as %v are not cached: %v", name, err))
		}
		s.clear, s.sealed = s.clear.Delete(name), s.sealed.Set(name, fact)
	}
	return s, nil
}

// open returns the facts of s whose keys are there. Without one that was gathered, the
// host counts as not gathered.
func (c *Cache) open(host string, s stored) Facts {
	given, complete := s.clear, true
	var secrets []any
	for name, entry := range s.sealed.All() {
		fact, _ := entry.(value.Dict)
		switch v, err := c.unseal(fact); {
		case err == nil:
			if given = given.Set(name, v); fact.At("secret") == true {
				secrets = append(secrets, name)
			}
		case fact.At("gathered") == true:
			complete = false
		default:
			cause, _, _ := strings.Cut(err.Error(), "\n")
			c.warnOnce(fmt.Sprintf("secret facts in the cache, such as %v of %s, are left out: %s\n  fix: set them again; with the setting journal_key they last", name, host, cause))
		}
	}
	if !complete {
		given = given.Delete("module_setup", GatheredMark)
	}
	// The file's facts came from a target, whatever the run that wrote it allowed.
	given = given.Delete(slices.DeleteFunc(slices.Clone(given.Keys()), func(key any) bool { return !reserved(key) })...)
	return Facts{}.merge(given).conceal(secrets)
}

func (c *Cache) unseal(fact value.Dict) (any, error) {
	key, _ := fact.At("key").(string)
	if key == "" {
		return nil, errNotKept
	}
	box, err := c.keys.Open(key)
	if err != nil {
		return nil, err
	}
	plain, err := box.Open(value.Str(fact.At("value")))
	if err != nil {
		return nil, err
	}
	v, err := pyjson.Decode(plain)
	if err != nil {
		return nil, seal.ErrDamaged
	}
	return v, nil
}

var errNotKept = errors.New("there was no key to seal them with")

func reserved(key any) bool {
	name, _ := key.(string)
	return Reserved(name)
}

func (c *Cache) warnOnce(text string) { c.warned.Do(func() { c.warn(text) }) }
