package config

import (
	"errors"
	"fmt"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover-run/drover/internal/localpath"
)

// An input is one place's value for a setting.
type input struct {
	// texts has one element, unless the place has lists of its own: a TOML array,
	// or a repeated flag.
	texts  []string
	dir    string // what paths are relative to
	origin string
	flag   bool
	getenv func(string) string
}

func (in input) one() (string, error) {
	if len(in.texts) != 1 {
		return "", errors.New("it takes one value, not a list")
	}
	return in.texts[0], nil
}

// A field reads inputs into one field of [Settings], and shows it.
type field struct {
	set  func(input) error
	show func() string
	// adds says that flags add to the other places' value.
	adds bool
	// secret says that the value is never shown.
	secret bool
}

func adding(f field) field {
	f.adds = true
	return f
}

func scalar[T any](p *T, parse func(string, input) (T, error), show func(T) string) field {
	return field{
		set: func(in input) error {
			s, err := in.one()
			if err == nil {
				*p, err = parse(s, in)
			}
			return err
		},
		show: func() string { return show(*p) },
	}
}

func same(s string) string { return s }

func text(p *string) field {
	return scalar(p, func(s string, _ input) (string, error) { return s, nil }, same)
}

func secret(p *string) field {
	f := text(p)
	f.show = func() string { return strings.Repeat("********", min(1, len(*p))) }
	f.secret = true
	return f
}

func choice(p *string, choices ...string) field {
	return scalar(p, func(s string, _ input) (string, error) {
		if name := ShortName(strings.ToLower(s)); slices.Contains(choices, name) {
			return name, nil
		}
		return "", fmt.Errorf("%q is not one of %s", s, strings.Join(choices, ", "))
	}, same)
}

// ShortName returns a plugin's name without its collection.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func parseBool(s string) (b, ok bool) {
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "true", "t", "yes", "y", "on", "1":
		return true, true
	case "false", "f", "no", "n", "off", "0", "":
		return false, true
	}
	return false, false
}

func boolean(p *bool) field {
	return scalar(p, func(s string, _ input) (bool, error) {
		b, ok := parseBool(s)
		if !ok {
			return false, fmt.Errorf("%q is neither true nor false", s)
		}
		return b, nil
	}, strconv.FormatBool)
}

func booleanOrAuto(p *string) field {
	return scalar(p, func(s string, _ input) (string, error) {
		if b, ok := parseBool(s); ok {
			return strconv.FormatBool(b), nil
		} else if !strings.EqualFold(s, "auto") {
			return "", fmt.Errorf("%q is not one of true, false, auto", s)
		}
		return "auto", nil
	}, same)
}

func parseNumber(s string, _ input) (int, error) {
	if s == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(strings.TrimSpace(s), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 to 2147483647", s)
	}
	return int(n), nil
}

func number(p *int) field { return scalar(p, parseNumber, strconv.Itoa) }

func seconds(p *time.Duration) field {
	return scalar(p, func(s string, in input) (time.Duration, error) {
		n, err := parseNumber(s, in)
		return time.Duration(n) * time.Second, err
	}, func(d time.Duration) string { return strconv.Itoa(int(d / time.Second)) })
}

func forks(p *int) field {
	return scalar(p, func(s string, in input) (int, error) {
		if strings.EqualFold(s, "auto") {
			return Auto, nil
		}
		n, err := parseNumber(s, in)
		if err != nil || n == 0 && s != "" {
			return 0, fmt.Errorf("%q is neither auto nor a whole number above 0", s)
		}
		return n, nil
	}, func(n int) string {
		switch n {
		case 0:
			return ""
		case Auto:
			return "auto"
		}
		return strconv.Itoa(n)
	})
}

func path(p *string) field {
	return scalar(p, func(s string, in input) (string, error) { return in.resolve(s), nil }, same)
}

func list(p *[]string) field {
	return items(p, func(in input, s string) []string { return split(s, ",") })
}

// allowList keeps each item whole. It is nil only if no place sets it, since an
// empty one allows nothing.
func allowList(p *[]string) field {
	return field{
		set: func(in input) error {
			if in.origin != FromDefault {
				*p = append([]string{}, in.texts...)
			}
			return nil
		},
		show: func() string { return strings.Join(*p, ", ") },
	}
}

// paths splits on separator, except in a flag, which is repeated instead. A
// flag's value is left as typed, since an inventory may be a list of hosts.
func paths(p *[]string, separator string) field {
	return items(p, func(in input, s string) []string {
		if in.flag {
			return []string{s}
		}
		names := split(s, separator)
		for i, name := range names {
			names[i] = in.resolve(name)
		}
		return names
	})
}

func items(p *[]string, parse func(input, string) []string) field {
	return field{
		set: func(in input) error {
			for _, s := range in.texts {
				*p = append(*p, parse(in, s)...)
			}
			return nil
		},
		show: func() string { return strings.Join(*p, ", ") },
	}
}

func split(s, separator string) []string {
	parts := []string{s}
	if separator != "" {
		parts = strings.Split(s, separator)
	}
	for i, part := range parts {
		parts[i] = unquote(strings.TrimSpace(part))
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// unquote removes one pair of quotes from around s.
func unquote(s string) string {
	if len(s) > 1 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] && !strings.Contains(s[1:len(s)-1], s[:1]) {
		return s[1 : len(s)-1]
	}
	return s
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\w+|\$\{\w+\}`) })

// resolve makes a path absolute, after expanding ~ and the variables that are
// set. "-" stands for standard input, and stays.
func (in input) resolve(name string) string {
	if name == "" || name == "-" && in.flag {
		return name
	}
	if strings.Contains(name, "{{CWD}}") {
		cwd, _ := localpath.Current()
		name = strings.ReplaceAll(name, "{{CWD}}", cwd)
	}
	name = variable().ReplaceAllStringFunc(name, func(ref string) string {
		if v := in.getenv(strings.Trim(ref, "${}")); v != "" {
			return v
		}
		return ref
	})
	if who, tilde := strings.CutPrefix(name, "~"); tilde {
		who, rest, _ := strings.Cut(who, "/")
		if home := in.home(who); home != "" {
			name = filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(in.dir, name)
}

func (in input) home(who string) string {
	find := func() (*user.User, error) { return user.Lookup(who) }
	if who == "" {
		if home := in.getenv("HOME"); home != "" {
			return home
		}
		find = user.Current
	}
	if u, err := find(); err == nil {
		return u.HomeDir
	}
	return ""
}
