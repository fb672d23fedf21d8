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

	source := filepath.Join(l.dir, "psrp")
	if err := writeRandom(source, 50e6); err != nil {
		return err
	}
	copying := l.trials(l.runners[:1], "one file of 50 MB over psrp", "psrp_copy.yml", f, "-e", "source="+source)[0]
	copying.before = f.wipe
	large, err := l.table(copying)
	if err != nil {
		return err
	}
	l.atMost(large[0].row, float64(large[0].memory-group[0].memory)/1e6, 40, "MB more than one task")
	_, err = l.output("cmp", source, filepath.Join(f.dir, "work/h1/large"))
	return err
}
