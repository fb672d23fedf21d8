package output

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A numbered is a host's name, cut around its last number.
type numbered struct {
	before, digits, after string
	number                int
}

func cutNumber(name string) numbered {
	isDigit := func(r rune) bool { return r >= '0' && r <= '9' }
	end := strings.LastIndexFunc(name, isDigit) + 1
	start := len(strings.TrimRightFunc(name[:end], isDigit))
	number, err := strconv.Atoi(name[start:end])
	if err != nil {
		return numbered{before: name}
	}
	return numbered{name[:start], name[start:end], name[end:], number}
}

func compareNumbered(a, b numbered) int {
	return cmp.Or(cmp.Compare(a.before, b.before), cmp.Compare(a.after, b.after),
		cmp.Compare(len(a.digits), len(b.digits)), cmp.Compare(a.number, b.number))
}

// CompareHosts orders names so that web2 comes before web10.
func CompareHosts(a, b string) int { return compareNumbered(cutNumber(a), cutNumber(b)) }

// plus returns the name that a range beginning at n has i places on.
func (n numbered) plus(i int) numbered {
	n.number += i
	n.digits = fmt.Sprintf("%0*d", len(n.digits), n.number)
	return n
}

// HostList names hosts in order, with three or more in a row as an inventory's
// range: web[01:40]. Those that don't fit in about width bytes are only counted.
func HostList(hosts []string, width int) string {
	names := make([]numbered, len(hosts))
	for i, host := range hosts {
		names[i] = cutNumber(host)
	}
	slices.SortFunc(names, compareNumbered)
	var list strings.Builder
	for len(names) > 0 {
		first, n := names[0], 1
		for first.digits != "" && n < len(names) && names[n] == first.plus(n) {
			n++
		}
		text := first.before + "[" + first.digits + ":" + names[n-1].digits + "]" + first.after
		if n < 3 {
			text, n = first.before+first.digits+first.after, 1
		}
		if list.Len() > 0 {
			if list.Len()+len(text) > width {
				return fmt.Sprintf("%s and %d more", list.String(), len(names))
			}
			list.WriteString(", ")
		}
		list.WriteString(text)
		names = names[n:]
	}
	return list.String()
}
