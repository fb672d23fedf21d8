package sshconn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/drover-run/drover/internal/problem"
)

// useOpenSSH is the remedy for what only the system's ssh can do.
const useOpenSSH = "set ansible_connection to openssh, which runs the system's ssh"

var synonyms = map[string]string{
	"challengeresponseauthentication": "kbdinteractiveauthentication",
	"pubkeyacceptedkeytypes":          "pubkeyacceptedalgorithms",
}

const (
	honoured = ` addressfamily batchmode bindaddress certificatefile ciphers connectionattempts connecttimeout forwardagent
		globalknownhostsfile hashknownhosts hostkeyalgorithms hostkeyalias hostname identitiesonly identityagent identityfile
		kbdinteractiveauthentication kexalgorithms macs nohostauthenticationforlocalhost passwordauthentication port
		preferredauthentications proxycommand proxyjump pubkeyacceptedalgorithms pubkeyauthentication sendenv
		serveralivecountmax serveraliveinterval setenv stricthostkeychecking user userknownhostsfile `
	// These ask for what always holds, tune what drover does its own way, or
	// serve only a person at a terminal.
	harmless = ` addkeystoagent canonicaldomains canonicalizefallbacklocal canonicalizehostname canonicalizemaxdots
		canonicalizepermittedcnames checkhostip clearallforwardings compression compressionlevel controlmaster controlpath
		controlpersist enableescapecommandline enablesshkeysign escapechar exitonforwardfailure fingerprinthash forwardx11
		forwardx11timeout forwardx11trusted gatewayports gssapiauthentication gssapidelegatecredentials gssapikexalgorithms
		gssapikeyexchange gssapitrustdns hostbasedacceptedalgorithms hostbasedauthentication ignoreunknown ipqos loglevel
		logverbose numberofpasswordprompts obscurekeystroketiming permitlocalcommand protocol rekeylimit requesttty
		streamlocalbindmask streamlocalbindunlink syslogfacility tcpkeepalive updatehostkeys usekeychain useroaming
		verifyhostkeydns visualhostkey warnweakcrypto xauthlocation `
)

var accepted = strings.Fields(honoured + harmless)

// unsupported are the options that a configuration file may set only to their
// default, with that default. Whatever else a file holds changes nothing that a
// task can see, or fails with its own cause.
var unsupported = map[string]string{
	"bindinterface": "", "knownhostscommand": "none", "proxyusefdpass": "no", "remotecommand": "none",
	"remoteforward": "", "revokedhostkeys": "none", "tunnel": "no",
}

func (o options) refuseUnsupported() error {
	for name, fallback := range unsupported {
		if value := strings.ToLower(o.get(name, fallback)); value != fallback && value != "false" {
			return unsupportedOption(name)
		}
	}
	return nil
}

func unsupportedOption(name string) error {
	return problem.New("the ssh connection does not support the option %s", name).Fix(useOpenSSH)
}

// flags are ssh's letters that stand for an option. One with no value takes one.
var flags = map[byte][2]string{
	'4': {"addressfamily", "inet"}, '6': {"addressfamily", "inet6"}, 'A': {"forwardagent", "yes"}, 'a': {"forwardagent", "no"},
	'b': {"bindaddress"}, 'c': {"ciphers"}, 'i': {"identityfile"}, 'J': {"proxyjump"}, 'l': {"user"}, 'm': {"macs"},
	'p': {"port"}, 'S': {"controlpath"}, 'o': {}, 'F': {},
}

const harmlessFlags = "CMqTtvxXYk"

// parseArgs takes in ssh's options, and returns the file that -F names.
func (o options) parseArgs(args []string) (file string, err error) {
	for len(args) > 0 {
		letters, ok := strings.CutPrefix(args[0], "-")
		if !ok || letters == "" {
			return "", problem.New("%q among ssh's arguments is not an option", args[0]).Fix("put quotes around a value that has spaces")
		}
		for args = args[1:]; letters != ""; {
			letter := letters[0]
			letters = letters[1:]
			flag, known := flags[letter]
			if strings.IndexByte(harmlessFlags, letter) >= 0 {
				continue
			} else if !known {
				return "", unsupportedOption("-" + string(letter))
			}
			if flag[1] == "" {
				if flag[1], letters = letters, ""; flag[1] == "" && len(args) > 0 {
					flag[1], args = args[0], args[1:]
				}
			}
			switch {
			case flag[1] == "":
				return "", problem.New("ssh's option -%c lacks its value", letter)
			case letter == 'F':
				file = flag[1]
			case letter == 'o':
				err = o.parseOption(flag[1])
			default:
				o.setProxy(flag[0], flag[1:])
			}
			if err != nil {
				return "", err
			}
		}
	}
	return file, nil
}

func (o options) parseOption(text string) error {
	name, words, err := parseLine(text)
	if err != nil {
		return problem.New("ssh's option %q: %w", text, err)
	}
	if _, judgedLater := unsupported[name]; !judgedLater && synonyms[name] == "" && !slices.Contains(accepted, name) {
		return unsupportedOption(strings.TrimSpace(text)[:len(name)])
	}
	o.setProxy(name, words)
	return nil
}

// setProxy is set, except that the first of ProxyJump and ProxyCommand wins.
func (o options) setProxy(name string, words []string) {
	if name == "proxyjump" && o["proxycommand"] != nil || name == "proxycommand" && o["proxyjump"] != nil {
		return
	}
	o.set(name, words)
}

// backslashes are literal before anything but a quote, as in DOMAIN\user.
var backslashes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, `\'`, `\ `, `\ `, `\`, `\\`)

// parseLine splits "Name value" or "Name=value".
func parseLine(line string) (name string, words []string, err error) {
	line = strings.TrimSpace(line)
	i := strings.IndexAny(line, " \t=")
	if i < 0 {
		return "", nil, errors.New("it lacks a value")
	}
	name = strings.ToLower(line[:i])
	value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line[i:]), "="))
	if strings.HasSuffix(name, "command") {
		return name, []string{value}, nil
	}
	if value != "" && !strings.ContainsAny(value, "\"'\\# \t\r\n") { // most are, and shlex takes kilobytes
		return name, []string{value}, nil
	}
	if words, err = shlex.Split(backslashes.Replace(value)); err == nil && len(words) == 0 {
		err = fmt.Errorf("%s lacks a value", line[:i])
	}
	return name, words, err
}

// matches applies a list of ssh's patterns, in which * and ? are wild and ! vetoes.
func matches(patterns []string, text string) (matched bool) {
	for _, pattern := range patterns {
		pattern, veto := strings.CutPrefix(pattern, "!")
		if wildcard(pattern, text) {
			if veto {
				return false
			}
			matched = true
		}
	}
	return matched
}

func wildcard(pattern, text string) bool {
	star, resume := -1, 0
	for p, t := 0, 0; ; {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume, p = p, t, p+1
		case p == len(pattern) && t == len(text):
			return true
		case p < len(pattern) && t < len(text) && (pattern[p] == '?' || pattern[p] == text[t]):
			p, t = p+1, t+1
		case star >= 0 && resume < len(text):
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
}

// algorithms applies an option such as Ciphers to x/crypto's lists. It keeps
// their order, which puts the fastest first.
func (o options) algorithms(name string, usual, insecure []string) ([]string, error) {
	list := o.get(name, "")
	if list == "" {
		return nil, nil
	}
	patterns := strings.Split(strings.TrimLeft(list, "+-^"), ",")
	chosen := slices.DeleteFunc(slices.Concat(usual, insecure), func(algorithm string) bool {
		named, isUsual := matches(patterns, algorithm), slices.Contains(usual, algorithm)
		switch list[0] {
		case '-':
			return named || !isUsual
		case '+', '^':
			return !named && !isUsual
		}
		return !named
	})
	if len(chosen) == 0 {
		return nil, unsupportedOption(name + "=" + list)
	}
	return chosen, nil
}
