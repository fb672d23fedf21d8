// Command bench measures drover beside its peers on one fleet of loopback hosts,
// and prints the figures and then each target as met or missed. Run it through
// "make bench", on an idle Linux machine with ansible-playbook on PATH.
// docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

func main() {
	log.SetFlags(0)
	only := flag.String("rows", "", "the rows to run, separated by commas; all if empty")
	mitogen := flag.String("mitogen", "", "a copy of Mitogen, to run it too")
	sources := flag.String("sources", "", "a folder with the sources of bench/projects, to time those too")
	alone := flag.Bool("alone", false, "leave out Ansible and Mitogen")
	subjects := regexp.MustCompile("")
	flag.TextVar(subjects, "subjects", subjects, "a `pattern` that picks the sweep's subjects, such as 'action (copy|file)'")
	floor := flag.String("floor", "", "be the floor: the bare client for the fleet in this folder")
	hosts := flag.Int("hosts", 0, "how many of the fleet's hosts the floor uses")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *floor != "" {
		err = runFloor(*floor, *hosts)
	} else {
		err = run(ctx, *only, *mitogen, *sources, subjects, *alone)
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, only, mitogen, sources string, subjects *regexp.Regexp, alone bool) (err error) {
	chosen, err := choose(only)
	if err != nil {
		return err
	}
	l, err := newLab(ctx, mitogen, sources, alone)
	if err != nil {
		return err
	}
	l.subjects = subjects
	defer func() { err = errors.Join(err, l.close()) }()
	if _, err := l.once(l.trials(l.runners[:1], "", "warm.yml", nil)[0]); err != nil {
		return err
	}

	fmt.Println("| row | run by | wall | CPU | peak memory | round trips | forks | times the first's wall |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
	// A row that fails must not cost the others their turn.
	for _, r := range chosen {
		if failure := r.run(l); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failure))
			l.verdicts = append(l.verdicts, verdict{"the row " + r.name, "", "**failed**"})
		}
		if ctx.Err() != nil {
			break
		}
	}
	for _, text := range l.appendices {
		fmt.Print("\n", text)
	}
	l.printVerdicts()
	return err
}

func choose(only string) ([]row, error) {
	if only == "" {
		return rows, nil
	}
	var chosen []row
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(rows, func(r row) bool { return r.name == name })
		if i < 0 {
			var names []string
			for _, r := range rows {
				names = append(names, r.name)
			}
			return nil, fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}
