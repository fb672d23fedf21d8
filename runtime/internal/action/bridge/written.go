package bridge

import (
	"strings"

	"github.com/drover-run/drover/internal/value"
	"github.com/drover-run/drover/runtime/internal/base/secret"
	"github.com/drover-run/drover/runtime/internal/lang"
	sourcefile "github.com/drover-run/drover/runtime/internal/load/source"
	"github.com/drover-run/drover/runtime/internal/load/vars"
)

// shownVars returns variables for a plugin that only follows a run or adds to its
// inventory. Nothing is evaluated, and a mask stands for each secret.
func shownVars(stack vars.Stack, secrets *secret.Set) value.Dict {
	var pairs []any
	for name := range stack.Names() {
		v, _ := stack.Lookup(name)
		if isPassword(name) {
			v = secret.Mask
		}
		pairs = append(pairs, []any{name, asWritten(v, secrets)})
	}
	return value.DictOf("pairs", pairs)
}

// isPassword knows a connection's password by name, since no mask has it before the login.
func isPassword(variable string) bool {
	return strings.HasPrefix(variable, "ansible_") && (strings.HasSuffix(variable, "_pass") || strings.Contains(variable, "password") ||
		strings.HasSuffix(variable, "_passphrase") || strings.HasSuffix(variable, "_private_key"))
}

func asWritten(v any, secrets *secret.Set) any {
	if _, vaulted := lang.Ciphertext(v); vaulted {
		return secret.Mask
	}
	switch v := lang.Plain(lang.Parts(v)).(type) {
	case *lang.Template:
		return value.DictOf("template", secrets.Text(v.Source()))
	case []any:
		return mapList(v, func(item any) any { return asWritten(item, secrets) })
	case value.Dict:
		pairs := make([]any, 0, v.Len())
		for key, item := range v.All() {
			pairs = append(pairs, []any{asWritten(key, secrets), asWritten(item, secrets)})
		}
		return value.DictOf("pairs", pairs)
	case sourcefile.Tagged: // in a listing of the inventory
		if v.Tag != sourcefile.Vault {
			return secrets.Text(v.Text)
		}
	case value.Time:
		return secrets.Text(value.Str(v))
	case nil, bool, int, float64, string, value.Big:
		masked, _ := secrets.Value(v)
		return masked
	}
	return secret.Mask
}

// parseVars reads what variables_file wrote. Origin stands for the file's name.
func parseVars(r *sourcefile.Reader, text any, origin string) (vars.Layer, error) {
	root, err := r.Parse([]byte(value.Str(text)), origin)
	if err != nil {
		return nil, err
	}
	return root.Layer()
}
