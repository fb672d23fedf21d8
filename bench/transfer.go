package main

import (
	"crypto/rand"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// sshArgs returns the options and the host with which OpenSSH's own programs reach
// a fleet's first host.
func sshArgs(f *fleet) (options []string, host string, err error) {
	addresses, err := f.addresses()
	if err != nil {
		return nil, "", err
	}
	host, port, err := net.SplitHostPort(addresses[0])
	return []string{"-F", os.DevNull, "-o", "Port=" + port, "-i", filepath.Join(f.dir, "client_key"),
		"-o", "UserKnownHostsFile=" + filepath.Join(f.dir, "known_hosts")}, host, err
}

// transfer compares the copy of source with a peer that puts it in a folder.
func (l *lab) transfer(name, source, peer string, command func(options []string, host, dest string) []string) ([]figures, error) {
	f, err := l.fleet(1)
	if err != nil {
		return nil, err
	}
	options, host, err := sshArgs(f)
	if err != nil {
		return nil, err
	}
	argv := command(options, host, filepath.Join(f.dir, "work/h1"))
	trials := append(l.trials(l.runners[:1], name, "copy.yml", f, "-e", "source="+source),
		trial{row: name, by: peer, command: l.program(argv[0], argv[1:]...)})
	for i := range trials {
		trials[i].before = f.wipe
	}
	return l.table(trials...)
}

func largeFile(l *lab) error {
	source := filepath.Join(l.dir, "large")
	if err := writeRandom(source, 200e6); err != nil {
		return err
	}
	group, err := l.transfer("one file of 200 MB", source, "scp", func(options []string, host, dest string) []string {
		return slices.Concat([]string{"scp"}, options, []string{source, host + ":" + dest})
	})
	if err == nil {
		l.within(group[0], 1.3, group[1])
		l.fits(group[0], 150)
	}
	return err
}

func smallFiles(l *lab) error {
	source := filepath.Join(l.dir, "small")
	for i := range 2000 {
		if err := writeRandom(filepath.Join(source, strconv.Itoa(i/100), strconv.Itoa(i)), 1000); err != nil {
			return err
		}
	}
	group, err := l.transfer("2,000 files of 1 KB", source, "tar through ssh", func(options []string, host, dest string) []string {
		return slices.Concat([]string{"sh", "-c", `tar -C "$0" -c small | ssh "$@"`, l.dir}, options, []string{host, "tar", "-C", dest, "-x"})
	})
	if err == nil {
		l.within(group[0], 2, group[1])
	}
	return err
}

func writeRandom(path string, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(file, rand.Reader, size)
	return err
}
