package account

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/plugins/internal/tool"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

type getent struct {
	database, service, split string
	key                      sdk.Optional[string]
	failKey                  bool
}

func (a *getent) Declare(s *sdk.Spec) {
	s.Doc("Reads a database of the name service into the fact getent_DATABASE, which maps each entry's first field to its others. " +
		"A first field that comes more than once maps to a list of such lists.")
	s.CheckMode()
	s.String(&a.database, "database", "The database, such as passwd, group or hosts.").Required()
	sdk.Opt(s.String, &a.key, "key", "The entry to look up. Without it, all are read.")
	s.String(&a.service, "service", "Ask this source alone, such as files.")
	s.String(&a.split, "split", "What separates the fields. By default a colon in the account databases, and white space in the others.")
	s.Bool(&a.failKey, "fail_key", "Fail if the key is not found. Otherwise it maps to null.").Default(true)
}

// The exit statuses of getent(1).
const (
	unknownDatabase = 1
	unknownKey      = 2
	notEnumerable   = 3
)

func (a *getent) Run(h *sdk.Host, r *sdk.Result) error {
	if strings.HasPrefix(a.database, "-") || strings.HasPrefix(a.key.Value, "-") {
		return sdk.Errorf("neither database nor key may begin with a dash").Fix("choose a source with the argument service")
	}
	key, err := files.Expand(h, a.key.Value)
	if err != nil {
		return err
	}
	query := tool.Query(slices.Concat(words("getent"), tool.Flag(a.service != "", "-s", a.service), words(a.database), tool.Flag(a.key.Set, key))...)
	if err := h.Do(query); err != nil {
		return err
	}
	const missing = "One or more supplied key could not be found in the database."
	switch fact := "getent_" + a.database; {
	case query.Status == 0:
		r.Fact(fact, a.parse(query.Stdout))
	case query.Status == unknownKey && !a.failKey:
		r.Set("msg", missing)
		r.Fact(fact, abi.DictOf(a.key.Value, nil))
	case query.Status == unknownKey:
		return sdk.Errorf(missing).Fix("set fail_key: false if that is expected")
	case query.Status == unknownDatabase:
		return sdk.Errorf("Missing arguments, or database unknown.").Fix("getent --help lists the target's databases")
	case query.Status == notEnumerable:
		return sdk.Errorf("Enumeration not supported on this database.").Fix("give a key")
	default:
		return tool.Failure("getent failed", query)
	}
	return nil
}

func (a *getent) parse(output string) abi.Dict {
	separator := a.split
	if separator == "" && slices.Contains(words("passwd", "shadow", "group", "gshadow"), a.database) {
		separator = ":"
	}
	var keys []string
	records := map[string][]any{}
	for _, line := range tool.Lines(output) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(line, separator)
		}
		if len(fields) == 0 {
			continue
		}
		if records[fields[0]] == nil {
			keys = append(keys, fields[0])
		}
		records[fields[0]] = append(records[fields[0]], fields[1:])
	}
	table := make(abi.Dict, len(keys))
	for i, key := range keys {
		if table[i] = (abi.Pair{Key: key, Value: records[key]}); len(records[key]) == 1 {
			table[i].Value = records[key][0]
		}
	}
	return table
}
