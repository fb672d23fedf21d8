package journal

import (
	"os"
	"slices"

	"github.com/drover-run/drover/internal/value"
)

// Facts gathered on the controller hold drover's own environment, which is where a
// CI system puts its secrets. So those variables are stored by name, and read again.

// describesLogin lists variables that any host may share with the controller by
// chance, and that are no secret.
var describesLogin = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "USER"}

// editEnvironment returns a result with its ansible_env fact changed, if it has one.
func editEnvironment(values value.Dict, edit func(value.Dict) value.Dict) value.Dict {
	facts, _ := values.At("ansible_facts").(value.Dict)
	env, ok := facts.At("ansible_env").(value.Dict)
	if !ok {
		return values
	}
	return values.Set("ansible_facts", facts.Set("ansible_env", edit(env)))
}

// withoutOwnVariables puts null for each value that is the controller's.
func withoutOwnVariables(env value.Dict) value.Dict {
	for key, v := range env.All() {
		name := value.Str(key)
		if own, ok := os.LookupEnv(name); ok && v == own && !slices.Contains(describesLogin, name) {
			env = env.Set(key, nil)
		}
	}
	return env
}

// withOwnVariables undoes that, by the environment as it is now.
func withOwnVariables(env value.Dict) value.Dict {
	for key, v := range env.All() {
		if v != nil {
			continue
		}
		if own, ok := os.LookupEnv(value.Str(key)); ok {
			env = env.Set(key, own)
		} else {
			env = env.Delete(key)
		}
	}
	return env
}
