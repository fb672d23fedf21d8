package web

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/sdk/abi"
)

// A Cookie is one that a server has set.
type Cookie struct {
	Name, Value  string
	domain, path string
	secure       bool
}

// A Jar holds the cookies of one request and its redirects.
type Jar []Cookie

// take returns j with the cookies that r sets, and without those that it ends.
func (j Jar) take(r *Response, now func() time.Time) Jar {
	_, authority, rest := split(r.URL)
	page, _ := cutQuery(rest)
	for _, h := range r.Headers {
		if !strings.EqualFold(h.Name, "Set-Cookie") {
			continue
		}
		pair, attributes, _ := strings.Cut(h.Value, ";")
		name, value, _ := strings.Cut(pair, "=")
		c := Cookie{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), domain: hostname(authority), path: page[:max(0, strings.LastIndexByte(page, '/'))]}
		if path := Parameter(attributes, "path"); path != "" {
			c.path = strings.TrimSuffix(path, "/")
		}
		if domain := strings.TrimPrefix(strings.ToLower(Parameter(attributes, "domain")), "."); domain != "" {
			if !within(c.domain, domain) || domain != c.domain && !strings.Contains(domain, ".") {
				continue
			}
			c.domain = domain
		}
		for word := range strings.SplitSeq(attributes, ";") {
			c.secure = c.secure || strings.EqualFold(strings.TrimSpace(word), "secure")
		}
		j = slices.DeleteFunc(j, func(old Cookie) bool { return old.Name == c.Name && old.domain == c.domain && old.path == c.path })
		if c.Name != "" && !expired(attributes, now) {
			at := len(j) // those of one path stand together, as in Ansible
			for i, other := range j {
				if other.domain == c.domain && other.path == c.path {
					at = i + 1
				}
			}
			j = slices.Insert(j, at, c)
		}
	}
	return j
}

func expired(attributes string, now func() time.Time) bool {
	if age, err := strconv.Atoi(Parameter(attributes, "max-age")); err == nil {
		return age <= 0
	}
	_, date, _ := strings.Cut(strings.ReplaceAll(Parameter(attributes, "expires"), "-", " "), ", ")
	for _, layout := range []string{"2 Jan 2006 15:04:05 MST", "2 Jan 06 15:04:05 MST"} {
		if end, err := time.Parse(layout, date); err == nil {
			return end.Before(now())
		}
	}
	return false
}

// forURL returns the cookies that a request carries.
func (j Jar) forURL(url string) Jar {
	scheme, authority, rest := split(url)
	page, _ := cutQuery(rest)
	return slices.DeleteFunc(slices.Clone(j), func(c Cookie) bool {
		return !within(hostname(authority), c.domain) || !strings.HasPrefix(page+"/", c.path+"/") || c.secure && scheme != "https"
	})
}

// String writes the cookies as a Cookie header has them.
func (j Jar) String() string {
	pairs := make([]string, len(j))
	for i, c := range j {
		pairs[i] = c.Name + "=" + c.Value
	}
	return strings.Join(pairs, "; ")
}

// Dict returns each cookie's value under its name.
func (j Jar) Dict() abi.Dict {
	all := abi.Dict{}
	for _, c := range j {
		all.Set(c.Name, c.Value)
	}
	return all
}
