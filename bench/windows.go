package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
)

// psrp measures what a kept runspace saves, and what a large file costs. The host is
// PowerShell on this machine, as a subsystem of the fleet's OpenSSH.
func psrp(l *lab) error {
	const more = 200
	pwsh, err := exec.LookPath("pwsh")
	if err != nil {
		return fmt.Errorf("%w\n  fix: micromamba create -p DIR -c conda-forge powershell, and put DIR/bin on PATH", err)
	}
	f, err := l.fleet(1)
	if err != nil {
		return err
	}
	tasks := func(n int) []trial {
		return l.trials(l.runners[:1], fmt.Sprintf("psrp_tasks.yml, n = %d", n), "psrp_tasks.yml", f, "-e", fmt.Sprint("n=", n))
	}
	start := trial{row: "starting PowerShell", by: "pwsh", command: l.program("env", "POWERSHELL_TELEMETRY_OPTOUT=1", pwsh, "-NoProfile", "-Command", "exit")}
	group, err := l.table(slices.Concat(tasks(1), tasks(1+more), []trial{start})...)
	if err != nil {
		return err
	}
	l.atMost("a task over psrp, after the first", ratio((group[1].wall-group[0].wall)/more, group[2].wall), 0.2, "times as long as starting pwsh")

	var copies []figures
	for _, megabytes := range []int64{50, 150} {
		copied, err := l.psrpCopy(f, megabytes)
		if err != nil {
			return err
		}
		copies = append(copies, copied...)
	}
	l.atMost(copies[1].row, float64(copies[1].memory-copies[0].memory)/1e6, 40, "MB more memory than one of 50 MB")
	return nil
}

// psrpCopy measures the copy of one file, and checks that it arrived whole.
func (l *lab) psrpCopy(f *fleet, megabytes int64) ([]figures, error) {
	source := filepath.Join(l.dir, "psrp")
	if err := writeRandom(source, megabytes*1e6); err != nil {
		return nil, err
	}
	t := l.trials(l.runners[:1], fmt.Sprintf("one file of %d MB over psrp", megabytes), "psrp_copy.yml", f, "-e", "source="+source)[0]
	t.before = f.wipe
	group, err := l.table(t)
	if err == nil {
		_, err = l.output("cmp", source, filepath.Join(f.dir, "work/h1/large"))
	}
	return group, err
}
