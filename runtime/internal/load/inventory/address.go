package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/drover-run/drover/internal/problem"
)

// maxHosts is the most hosts that the sources may define.
const maxHosts = 1_000_000

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// SplitPort splits NAME:PORT and [ADDRESS]:PORT. Anything else is all name, with
// port 0. The name may hold ranges.
func SplitPort(address string) (name string, port int) {
	colon := strings.LastIndexByte(address, ':')
	number, err := strconv.ParseUint(address[colon+1:], 10, 16)
	if colon < 1 || err != nil || number == 0 {
		return address, 0
	}
	name = address[:colon]
	if inner := strings.TrimSuffix(name[1:], "]"); name[0] == '[' && len(inner) == len(name)-2 {
		if sample := withoutRanges(inner); isIPv6(sample) || !strings.ContainsAny(sample, ":[]") {
			return inner, int(number)
		}
	}
	if strings.Contains(withoutRanges(name), ":") {
		return address, 0
	}
	return name, int(number)
}

func isIPv6(text string) bool {
	addr, err := netip.ParseAddr(text)
	return err == nil && addr.Is6()
}

// withoutRanges puts a digit in place of each range.
func withoutRanges(name string) string {
	var b strings.Builder
	for {
		head, _, tail, ok := cutRange(name)
		if !ok {
			return b.String() + name
		}
		b.WriteString(head + "0")
		name = tail
	}
}

func cutRange(name string) (head, bounds, tail string, ok bool) {
	head, rest, _ := strings.Cut(name, "[")
	bounds, tail, ok = strings.Cut(rest, "]")
	return head, bounds, tail, ok
}

// expand returns the names that one with ranges, such as web[01:20], stands for.
func expand(name string) ([]string, error) {
	names := []string{""}
	for rest := name; ; {
		head, bounds, tail, ok := cutRange(rest)
		if !ok {
			if strings.ContainsAny(rest, "[]") {
				return nil, problem.New("the host %s has an unmatched bracket", name).Fix(rangeForms)
			}
			for n := range names {
				names[n] += rest
			}
			return names, nil
		}
		steps, err := rangeSteps(bounds, maxHosts/len(names))
		if err != nil {
			return nil, problem.New("the range in %s %w", name, err).Fix(rangeForms)
		}
		longer := make([]string, 0, len(names)*len(steps))
		for _, start := range names {
			for _, step := range steps {
				longer = append(longer, start+head+step)
			}
		}
		names, rest = longer, tail
	}
}

const rangeForms = "write a range as [1:9], [01:20], [a:f] or, with a step, [0:10:2]"

// rangeSteps returns the texts of FIRST:LAST[:STEP]. Its errors end a sentence.
func rangeSteps(bounds string, limit int) ([]string, error) {
	parts := strings.Split(bounds, ":")
	if len(parts) < 2 || len(parts) > 3 {
		return nil, errors.New("needs a start and an end")
	}
	from, to := cmp.Or(parts[0], "0"), parts[1]
	step, err := strconv.Atoi(append(parts, "1")[2])
	if err != nil || step < 1 {
		return nil, errors.New("needs a step of 1 or more")
	}
	first, last := strings.Index(letters, from), strings.Index(letters, to)
	text := func(n int) string { return letters[n : n+1] }
	if len(from) != 1 || len(to) != 1 || first < 0 || last < 0 {
		var badFirst, badLast error
		first, badFirst = strconv.Atoi(from)
		last, badLast = strconv.Atoi(to)
		width := 0
		if from[0] == '0' && len(from) > 1 {
			width = len(from)
		}
		switch {
		case badFirst != nil || badLast != nil || first < 0:
			return nil, errors.New("needs two numbers or two letters")
		case width > 0 && len(to) != width:
			return nil, errors.New("needs as many digits at its end as at its padded start")
		}
		text = func(n int) string { return fmt.Sprintf("%0*d", width, n) }
	}
	switch {
	case first > last:
		return nil, errors.New("starts after its end")
	case (last-first)/step >= limit:
		return nil, fmt.Errorf("gives more than the limit of %d hosts", maxHosts)
	}
	steps := make([]string, (last-first)/step+1)
	for n := range steps {
		steps[n] = text(first + n*step)
	}
	return steps, nil
}
