package cron

import (
	"slices"
	"strings"

	"github.com/drover-run/drover/plugins/internal/files"
	"github.com/drover-run/drover/sdk"
)

// marker is Ansible's, so that either program can take over the other's jobs.
const marker = "#Ansible: "

// plan returns old itself if nothing needs to change.
func (a *cron) plan(old files.Text) (files.Text, error) {
	edit := a.editJob
	if a.env {
		edit = a.editVariable
	}
	// To cron, a carriage return is part of the command.
	lines, err := edit(files.Text{Data: strings.ReplaceAll(old.Data, "\r\n", "\n")}.Lines())
	text := files.OfLines(lines)
	switch {
	case err != nil || text.Data == old.Data: // a missing last line end counts, since cron skips such a line
		return old, err
	case a.file != "" && strings.TrimSpace(text.Data) == "":
		return files.Text{}, nil
	}
	return text, nil
}

func (a *cron) line() string {
	fields := a.when[:]
	if a.special != "" {
		fields = []string{"@" + a.special}
	}
	line := strings.Join(fields, " ") + " "
	if a.file != "" {
		line += a.user + " "
	}
	if a.disabled {
		line = "#" + line
	}
	return line + a.job.Value
}

func (a *cron) editJob(lines []string) ([]string, error) {
	var job, edited []string
	if a.state == "present" {
		job = []string{marker + a.name, a.line()}
		if i := slices.Index(lines, job[0]); i >= 0 && i+1 < len(lines) && lines[i+1] == job[1] {
			return lines, nil // another job under a copy of its marker stays
		}
	}
	for i := 0; i < len(lines); i++ {
		if lines[i] != marker+a.name {
			edited = append(edited, lines[i])
			continue
		}
		edited, job = append(edited, job...), nil
		if i+1 < len(lines) && !strings.HasPrefix(lines[i+1], marker) {
			i++
		}
	}
	// The same job, written by hand, is adopted so that it does not run twice.
	for i, line := range edited {
		switch {
		case job == nil || line != job[1]:
		case i == 0 || !strings.HasPrefix(edited[i-1], marker):
			return slices.Insert(edited, i, job[0]), nil
		case edited[i-1] == marker+"None": // left by an Ansible that let a job have no name
			return slices.Replace(edited, i-1, i, job[0]), nil
		}
	}
	return append(edited, job...), nil
}

func (a *cron) editVariable(lines []string) ([]string, error) {
	sets := func(name string) func(string) bool {
		return func(line string) bool { return variable(line) == name }
	}
	if a.state == "absent" {
		return slices.DeleteFunc(lines, sets(a.name)), nil
	}
	declaration := a.name + `="` + a.job.Value + `"`
	if slices.ContainsFunc(lines, sets(a.name)) {
		for i, line := range lines {
			if sets(a.name)(line) {
				lines[i] = declaration
			}
		}
		return lines, nil
	}
	at := 0
	if neighbour := a.after + a.before; neighbour != "" {
		if at = slices.IndexFunc(lines, sets(neighbour)); at < 0 {
			return nil, sdk.Errorf("Variable named '%s' not found.", neighbour).Fix("add that one first")
		} else if a.after != "" {
			at++
		}
	}
	return slices.Insert(lines, at, declaration), nil
}

// variable returns the name that a line sets, or "". crontab(5) allows spaces around it.
func variable(line string) string {
	name, _, ok := strings.Cut(line, "=")
	if words := strings.Fields(name); ok && len(words) == 1 {
		return words[0]
	}
	return ""
}

func names(lines []string) (jobs, variables []string) {
	jobs, variables = []string{}, []string{}
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, marker); ok {
			jobs = append(jobs, name)
		} else if name := variable(line); name != "" {
			variables = append(variables, name)
		}
	}
	return jobs, variables
}
