package yamldata

import (
	"encoding/base64"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/problem"
	"github.com/drover-run/drover/internal/value"
)

// The forms of YAML 1.1's numbers and timestamps, as PyYAML narrows them.
var (
	intForm = lazyRegexp(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)

	floatForm = lazyRegexp(`^(([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)

	timeForm = lazyRegexp(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+])(?:(\d\d?)(?::(\d\d))?)?)?)?$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// implicitTag returns the type that text has when it is written without quotes.
func implicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789"):
	case intForm().MatchString(text):
		return "!!int"
	case floatForm().MatchString(text):
		return "!!float"
	case len(text) >= len("2006-01-02") && timeParts(text) != nil:
		return "!!timestamp"
	}
	return "!!str"
}

// scalar returns the value of text, by its tag or else by its look.
func scalar(text, tag string, bare bool) (any, error) {
	if tag == "" && bare {
		tag = implicitTag(text)
	}
	var v any
	var ok bool
	switch tag {
	case "", "!!str", "!!python/unicode":
		return text, nil
	case "!!null":
		return nil, nil
	case "!!bool":
		word := strings.ToLower(text)
		v, ok = word == "yes" || word == "true" || word == "on", implicitTag(word) == tag
	case "!!int":
		v, ok = parseInt(text)
	case "!!float":
		v, ok = parseFloat(text)
	case "!!timestamp":
		v, ok = parseTime(text)
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		v, ok = string(data), err == nil
	default:
		return nil, unknownTag(tag)
	}
	if !ok {
		return nil, problem.New("this value is not a valid %s", tag[2:]).Fix("correct it, or put it in quotes to make it text")
	}
	return v, nil
}

func parseInt(text string) (any, bool) {
	digits, negative := unsigned(text)
	if len(digits) > value.MaxBits {
		return nil, false
	}
	sum, place := new(big.Int), new(big.Int)
	base := 0 // by its prefix
	for part := range strings.SplitSeq(digits, ":") {
		if _, ok := place.SetString(part, base); !ok {
			return nil, false
		}
		sum.Mul(sum, big.NewInt(60)).Add(sum, place)
		base = 10
	}
	if negative {
		sum.Neg(sum)
	}
	n, err := value.Whole(sum)
	return n, err == nil
}

func parseFloat(text string) (any, bool) {
	digits, negative := unsigned(strings.ToLower(text))
	if digits == ".inf" || digits == ".nan" {
		digits = digits[1:]
	}
	sum := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		place, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(place, 0) {
			return nil, false
		}
		sum = sum*60 + place
	}
	if negative {
		sum = -sum
	}
	return sum, true
}

func unsigned(text string) (digits string, negative bool) {
	digits, negative = strings.CutPrefix(strings.ReplaceAll(text, "_", ""), "-")
	return strings.TrimPrefix(digits, "+"), negative
}

// timeParts returns the groups of timeForm, or nil.
func timeParts(text string) []string {
	m := timeForm().FindStringSubmatch(text)
	if m == nil || (m[8] == "+" || m[8] == "-") != (m[9] != "") {
		return nil
	}
	return m
}

func parseTime(text string) (any, bool) {
	m := timeParts(text)
	if m == nil {
		return nil, false
	}
	m[7] = (m[7] + "000000")[:6] // Python keeps microseconds
	var n [11]int
	for i, part := range m {
		n[i], _ = strconv.Atoi(part) // what is absent, or no number, counts as 0
	}
	zone := time.UTC
	if offset := n[9]*3600 + n[10]*60; m[8] == "-" {
		zone = time.FixedZone("", -offset)
	} else if m[8] == "+" {
		zone = time.FixedZone("", offset)
	}
	at := time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1000, zone)
	exists := n[1] > 0 && int(at.Month()) == n[2] && at.Day() == n[3] && n[4] < 24 && n[5] < 60 && n[6] < 60
	return value.Time{At: at, DateOnly: m[4] == "", Zoned: m[8] != ""}, exists
}
