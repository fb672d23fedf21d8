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
	lines, err := edit(linesOf(old))
	// A missing last line end counts as a change, since cron skips such a line.
	if err != nil || slices.Equal(lines, linesOf(old)) && (old.Data == "" || strings.HasSuffix(old.Data, "\n")) {
		return old, err
	}
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	text := files.OfLines(lines)
	if a.file != "" && !a.env && strings.TrimSpace(text.Data) == "" {
		return files.Text{}, nil
	}
	return text, nil
}

// linesOf drops carriage returns, which cron would take for part of a command.
func linesOf(text files.Text) []string {
	return files.Text{Data: strings.ReplaceAll(text.Data, "\r\n", "\n")}.Lines()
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
	placed := false
	for i := 0; i < len(lines); i++ {
		if lines[i] != marker+a.name {
			edited = append(edited, lines[i])
			continue
		}
		edited, placed = append(edited, job...), true
		if i+1 < len(lines) && !strings.HasPrefix(lines[i+1], marker) {
			i++
		}
	}
	if placed || job == nil {
		return edited, nil
	}
	// The same job, written by hand, is adopted so that it does not run twice.
	for i, line := range edited {
		switch {
		case line != job[1]:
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
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	if a.state == "absent" {
		return slices.DeleteFunc(lines, sets(a.name)), nil
	}
	declaration := a.name + `="` + a.job.Value + `"`
	if first := slices.IndexFunc(lines, sets(a.name)); first >= 0 && lines[first] == declaration {
		return lines, nil
	} else if first >= 0 {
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

func names(lines []string) (jobs, variables []string) {
	jobs, variables = []string{}, []string{}
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, marker); ok {
			jobs = append(jobs, name)
		} else if name, _, ok := strings.Cut(line, "="); ok && name != "" && !strings.ContainsAny(name, " \t") {
			variables = append(variables, name)
		}
	}
	return jobs, variables
}
