// Package wait holds wait_for, which waits for a port or a file on the target.
package wait

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
	"github.com/drover-run/drover/sdk/abi"
)

// Plugins lists this package's plugins, for a module to register.
var Plugins = []sdk.Plugin{sdk.Action[waitFor]("ansible.builtin.wait_for")}

type waitFor struct {
	host, path, state, pattern, msg             string
	port, timeout, connectTimeout, delay, pause int
	active, excluded                            []string

	listen   time.Duration // how long the next connection waits for text
	match    abi.Match
	searched string // the text that match is in
	entry    abi.Entry
}

func (w *waitFor) Declare(s *sdk.Spec) {
	s.Doc("Waits until a port answers or a file is there, or until they are gone. With neither, it waits for timeout.")
	s.String(&w.host, "host", "The host to connect to, from the target.").Default("127.0.0.1")
	s.Int(&w.port, "port", "The TCP port.")
	s.Path(&w.path, "path", "The file.")
	s.String(&w.state, "state", "started or present: it is there. stopped or absent: it is gone. drained: the port has no connections.").Default("started").
		Choices("absent", "drained", "present", "started", "stopped")
	s.String(&w.pattern, "search_regex", "A Python pattern that the file must hold, or the port must send. ^ and $ match at every line. It has no effect with absent or stopped.")
	s.Int(&w.timeout, "timeout", "Seconds after which the task fails. They include delay.").Default(300)
	s.Int(&w.connectTimeout, "connect_timeout", "Seconds to give each connection.").Default(5)
	s.Int(&w.delay, "delay", "Seconds before the first look.")
	s.Int(&w.pause, "sleep", "Seconds between looks.").Default(1)
	s.Strings(&w.active, "active_connection_states", "For drained, the TCP states that count.").
		Default([]any{"ESTABLISHED", "FIN_WAIT1", "FIN_WAIT2", "SYN_RECV", "SYN_SENT", "TIME_WAIT"})
	s.Strings(&w.excluded, "exclude_hosts", "For drained, the peers that do not count.")
	s.String(&w.msg, "msg", "The message for a time-out.")
	s.Returns("elapsed", "The seconds that it took.")
	s.Returns("match_groups", "The groups of search_regex; match_groupdict has the named ones.")
}

func (w *waitFor) Run(h *sdk.Host, r *sdk.Result) error {
	switch {
	case w.port != 0 && w.path != "":
		return sdk.Errorf("port and path parameter can not both be passed to wait_for")
	case w.path != "" && (w.state == "stopped" || w.state == "drained"):
		return sdk.Errorf("state=%s should only be used for checking a port in the wait_for module", w.state)
	case w.excluded != nil && w.state != "drained":
		return sdk.Errorf("exclude_hosts should only be with state=drained")
	}
	if _, err := sdk.Search("(?m)"+w.pattern, ""); err != nil {
		return sdk.Errorf("Invalid regular expression: %v", err)
	}
	began := h.Now()
	h.Sleep(time.Duration(w.delay) * time.Second)
	err := w.wait(h, began.Add(time.Duration(w.timeout)*time.Second))
	if r.Set("elapsed", int(h.Now().Sub(began).Seconds())); err != nil {
		return err
	}
	groups := w.groups()
	r.Dict = append(r.Dict, abi.DictOf("state", w.state, "port", orNil(w.port), "path", orNil(w.path), "search_regex", orNil(w.pattern),
		"match_groups", groups, "match_groupdict", append(abi.Dict{}, w.match.Named...))...)
	if w.state != "absent" {
		files.Describe(r, w.entry)
	}
	return nil
}

// groups returns those of the match, with nil for each that took no part.
func (w *waitFor) groups() []any {
	groups := []any{}
	for i, text := range w.match.Groups[min(1, len(w.match.Groups)):] {
		groups = append(groups, text)
		// A condition on the group, after the pattern, tells an empty one from one without a part.
		if text == "" {
			probe, _ := sdk.Search(sdk.Sprintf("(?m)(?:%s)(?(%d)(?P<drover_took_part>))", w.pattern, i+1), w.searched)
			if len(probe) > 0 && probe[0].Named.At("drover_took_part") == nil {
				groups[i] = nil
			}
		}
	}
	return groups
}

func orNil[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

func (w *waitFor) wait(h *sdk.Host, deadline time.Time) error {
	look, gone := w.connects, w.state == "stopped" || w.state == "absent"
	switch {
	case w.state == "drained":
		drain, err := w.newDrain(h)
		if err != nil {
			return err
		}
		look = drain.done
	case w.path != "":
		look = w.exists
	case w.port == 0:
		h.Sleep(time.Duration(w.timeout) * time.Second)
		return nil
	}
	for {
		if there, err := look(h); err != nil || there != gone {
			return err
		}
		left := deadline.Sub(h.Now())
		if left <= 0 {
			return sdk.Errorf("%s", cmp.Or(w.msg, w.timedOut(gone)))
		}
		h.Sleep(min(left, time.Duration(w.pause)*time.Second))
	}
}

func (w *waitFor) timedOut(gone bool) string {
	const opening = "Timeout when waiting for "
	subject := cmp.Or(w.path, w.host+":"+strconv.Itoa(w.port))
	switch {
	case w.state == "drained":
		return opening + subject + " to drain"
	case gone && w.path != "":
		return opening + subject + " to be absent."
	case gone:
		return opening + subject + " to stop."
	case w.pattern != "":
		return opening + "search string " + w.pattern + " in " + subject
	case w.path != "":
		return opening + "file " + subject
	}
	return opening + subject
}

func (w *waitFor) exists(h *sdk.Host) (bool, error) {
	self, look, read := abi.Stat{Path: w.path}, abi.Stat{Path: w.path, Follow: true}, abi.Read{Path: w.path}
	if w.pattern == "" || w.state == "absent" {
		err := h.Do(&self, &look)
		if look.Entry.Kind != abi.Absent {
			w.entry = self.Entry
		}
		return look.Entry.Kind != abi.Absent, err
	}
	switch err := h.Do(&self, &read); {
	case errors.Is(err, abi.ErrNotFound), errors.Is(read.Err, abi.ErrPermission):
		return false, nil
	case err != nil:
		return false, err
	}
	w.entry = self.Entry
	return w.holds(read.Data)
}

func (w *waitFor) holds(text string) (bool, error) {
	text = strings.ToValidUTF8(text, "\ufffd")
	matches, err := sdk.Search("(?m)"+w.pattern, text)
	if len(matches) > 0 {
		w.match, w.searched = matches[0], text
	}
	return len(matches) > 0, err
}

// greetingLimit bounds what is read from a port for search_regex.
const greetingLimit = 1 << 20

func (w *waitFor) connects(h *sdk.Host) (bool, error) {
	address := w.host
	if strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	dial := abi.Dial{Address: address + ":" + strconv.Itoa(w.port), Timeout: time.Duration(w.connectTimeout) * time.Second}
	searching := w.pattern != "" && w.state != "stopped" && w.state != "absent"
	if searching {
		// A server that greets and then listens would use up all of a long wait.
		w.listen = cmp.Or(w.listen, 500*time.Millisecond)
		dial.Receive, dial.Timeout = greetingLimit, w.listen
	}
	err := h.Do(&dial)
	if err != nil && (strings.Contains(err.Error(), "prohibited") || strings.Contains(err.Error(), "unsupported")) {
		if err = w.dialByProgram(h, &dial); err != nil {
			return false, err
		}
	}
	if dial.Err == nil || errors.Is(dial.Err, abi.ErrTimeout) {
		w.listen = min(2*w.listen, time.Duration(max(w.connectTimeout, w.timeout/4))*time.Second)
	}
	if dial.Err != nil || !searching {
		return dial.Err == nil, nil
	}
	return w.holds(dial.Data)
}

// dialByProgram answers dial where the connection may not forward ports. To take
// that refusal for a closed port would be wrong.
func (w *waitFor) dialByProgram(h *sdk.Host, dial *abi.Dial) error {
	const missing = 125
	read, scan := "", "-z"
	if dial.Receive > 0 {
		read, scan = " && exec cat <&3", ""
	}
	run := abi.Exec{Timeout: dial.Timeout, Script: "set -- " + sdk.Quote(w.host, strconv.Itoa(w.port)) + `
command -v bash >/dev/null && exec bash -c 'exec 3<>"/dev/tcp/$1/$2"` + read + `' bash "$@"
command -v nc >/dev/null || exit ` + strconv.Itoa(missing) + `
nc -h 2>&1 | grep -q -e -z && exec nc ` + scan + ` "$@"
exec nc "$@"`}
	switch err := h.Do(&run); {
	case run.Status == missing:
		return sdk.Errorf("the connection cannot forward ports (%v), and the target has neither bash nor nc", dial.Err).Fix("install one of them")
	case err != nil && !errors.Is(err, abi.ErrTimeout):
		return err
	case run.Status == 0 && err == nil || run.Stdout != "":
		dial.Err, dial.Data = nil, run.Stdout
	case err != nil:
		dial.Err = err
	}
	return nil
}
