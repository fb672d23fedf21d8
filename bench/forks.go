package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// forksSoFar counts the processes and threads that this machine has ever started.
func forksSoFar() (int, error) {
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(text)) {
		if count, ok := strings.CutPrefix(line, "processes "); ok {
			return strconv.Atoi(strings.TrimSpace(count))
		}
	}
	return 0, errors.New("/proc/stat does not count processes")
}

// taskKinds are the tags in forks.yml.
var taskKinds = []string{"ping", "command", "shell", "creates", "stat", "directory", "link", "copy", "template", "lineinfile"}

// forks finds what each kind of task starts on the target, both when it has work to
// do and when it is repeated. A longer loop less a shorter one leaves out the login
// and the controller's threads.
func forks(l *lab) error {
	const few, many = 1, 101
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	table := "| task | forks on the target | when repeated |\n| --- | ---: | ---: |\n"
	for _, kind := range taskKinds {
		var extra [2]int
		for n, sign := range map[int]int{few: -1, many: 1} {
			if err := f.wipe(); err != nil {
				return err
			}
			for run := range extra {
				got, err := l.once(l.trials(l.runners[:1], kind, "forks.yml", f, "-t", kind, "-e", "n="+strconv.Itoa(n))[0])
				if err != nil {
					return err
				}
				extra[run] += sign * got.forks
			}
		}
		table += fmt.Sprintf("| %s | %.0f | %.0f |\n", kind, float64(max(0, extra[0]))/(many-few), float64(max(0, extra[1]))/(many-few))
	}
	l.appendices = append(l.appendices, table)
	return nil
}
