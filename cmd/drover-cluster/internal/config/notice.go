package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/drover-run/drover/cmd/drover-cluster/internal/notice"
	"github.com/drover-run/drover/cmd/drover-cluster/internal/order"
	"github.com/drover-run/drover/internal/problem"
)

// A Notice is a webhook that hears of a job's launches.
type Notice struct {
	// Name stands for it in logs, metrics and the history. It is its number, from 1, unless set.
	Name              string
	On                []notice.Event
	URL               string
	URLFile           string `toml:"url_file"`
	AuthorizationFile string `toml:"authorization_file"`

	pos problem.Pos
}

// notices leaves the files to [Notice.Webhook], so that a missing one stops no launch.
func (c *checker) notices(key string, job *Job) {
	named := map[string]bool{}
	for i, n := range job.Notify {
		n.Name = cmp.Or(n.Name, strconv.Itoa(i+1))
		key := key + ".notify." + n.Name
		n.pos = problem.Pos{File: c.path, Within: key}
		if !order.Name.MatchString(n.Name) || named[n.Name] {
			c.fault(key, "this cannot be the webhook's name").Fix("give each its own, of up to 64 letters, digits and _ . -")
		}
		named[n.Name] = true
		if len(n.On) == 0 {
			c.fault(key, "it hears of nothing").Fix("give on = [...], with some of %q", notice.Events)
		}
		for i, event := range n.On {
			if n.On[i] = notice.Event(strings.ToLower(string(event))); !slices.Contains(notice.Events, n.On[i]) {
				c.fault(key+".on", "there is no event %q", event).Fix("the events are %q", notice.Events)
			}
		}
		if (n.URL == "") == (n.URLFile == "") {
			c.fault(key, "it needs one address").Fix("give either url or url_file")
		} else if u, err := url.Parse(n.URL); err == nil && u.User != nil {
			c.fault(key+".url", "it holds credentials").Fix("put it in a file, and name that as url_file")
		}
		n.URLFile, n.AuthorizationFile = c.absolute(n.URLFile), c.absolute(n.AuthorizationFile)
	}
}

// absolute takes a path from the home folder after "~/", and otherwise from the file's.
func (c *checker) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.path), path)
}

// Webhook reads the notice's files. Its errors quote neither them nor the URL.
func (n *Notice) Webhook() (hook notice.Webhook, err error) {
	fault := func(key string, err error) *problem.Problem {
		return problem.At(problem.Pos{File: n.pos.File, Within: fmt.Sprint(n.pos.Within, ".", key)}, "%w", err)
	}
	key := "url"
	if hook.URL = n.URL; n.URLFile != "" {
		key = "url_file"
		if hook.URL, err = readSecret(n.URLFile); err != nil {
			return hook, fault(key, err).Fix("put the URL in a file that the worker's user can read, and give its path")
		}
	}
	if u, err := url.Parse(hook.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return hook, fault(key, errors.New("it does not give one URL")).Fix("begin it with https:// or http://")
	}
	if n.AuthorizationFile == "" {
		return hook, nil
	}
	if hook.Authorization, err = readSecret(n.AuthorizationFile); err == nil && strings.ContainsFunc(hook.Authorization, unicode.IsControl) {
		err = errors.New("its file has more than one line of text")
	}
	if err != nil {
		return hook, fault("authorization_file", err).Fix(`put the header's value, such as "Bearer TOKEN", in a file that the worker's user can read`)
	}
	return hook, nil
}
