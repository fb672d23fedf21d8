package sdk

import (
	"strconv"
	"strings"

	"github.com/drover-run/drover/sdk/abi"
)

// Sprintf is a small fmt.Sprintf, for modules that would rather not link fmt and
// reflect. It knows the verbs %s, %v, %w, %d, %q, %o and %x, and for numbers a
// width with leading zeros, as in %04o.
func Sprintf(format string, args ...any) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		out.WriteString(before)
		rest := strings.TrimLeft(after, "0123456789")
		if !found || rest == "" {
			return out.String()
		}
		width, _ := strconv.Atoi(after[:len(after)-len(rest)])
		switch verb := rest[0]; {
		case verb == '%':
			out.WriteByte('%')
		case len(args) == 0:
			out.WriteString("%!" + rest[:1] + "(MISSING)")
		default:
			out.WriteString(formatArg(args[0], verb, width))
			args = args[1:]
		}
		format = rest[1:]
	}
}

func formatArg(v any, verb byte, width int) string {
	text := ""
	switch v := v.(type) {
	case nil:
		text = "<nil>"
	case string:
		text = v
	case abi.FileKind:
		text = string(v)
	case abi.HostOutcome:
		text = string(v)
	case error:
		text = v.Error()
	case bool:
		text = strconv.FormatBool(v)
	case float64:
		text = strconv.FormatFloat(v, 'g', -1, 64)
	case int:
		return formatInt(int64(v), verb, width)
	case int64:
		return formatInt(v, verb, width)
	case []string:
		text = "[" + strings.Join(v, " ") + "]"
	default:
		var err error
		if text, err = FormatJSON(v); err != nil {
			text = "%!" + string(verb) + "(" + err.Error() + ")"
		}
	}
	if verb == 'q' {
		return strconv.Quote(text)
	}
	return text
}

func formatInt(n int64, verb byte, width int) string {
	base := 10
	switch verb {
	case 'o':
		base = 8
	case 'x':
		base = 16
	}
	text := strconv.FormatInt(n, base)
	digits := strings.TrimPrefix(text, "-")
	return text[:len(text)-len(digits)] + strings.Repeat("0", max(0, width-len(text))) + digits
}

// Errorf returns an error formatted as by [Sprintf]. It keeps the code and the
// remedy of an error among args, so errors.Is still finds [abi.ErrNotFound].
// Add a remedy with its Fix method.
func Errorf(format string, args ...any) *abi.Error {
	e := &abi.Error{}
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			e = abi.AsError(err)
		}
	}
	e.Message = Sprintf(format, args...)
	return e
}
