package main

import (
	"bufio"
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"
)

// floorCommands is how many commands.yml runs on each host.
const floorCommands = 20

// runFloor does the least that any client could for commands.yml: it connects to
// each host, and runs the commands one by one through one plain shell.
func runFloor(dir string, hosts int) error {
	addresses, err := (&fleet{dir: dir}).addresses()
	if err != nil {
		return err
	}
	config, err := floorConfig(dir)
	if err != nil {
		return err
	}
	var all errgroup.Group
	handshakes := make(chan struct{}, 32)
	for _, address := range addresses[:hosts] {
		all.Go(func() error {
			handshakes <- struct{}{}
			client, err := ssh.Dial("tcp", address, config)
			<-handshakes
			if err != nil {
				return err
			}
			defer client.Close()
			return floorShell(client)
		})
	}
	return all.Wait()
}

func floorConfig(dir string) (*ssh.ClientConfig, error) {
	var keys [2]ssh.Signer
	for i, name := range []string{"client_key", "host_key"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if keys[i], err = ssh.ParsePrivateKey(text); err != nil {
			return nil, err
		}
	}
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	return &ssh.ClientConfig{
		User: me.Username, Auth: []ssh.AuthMethod{ssh.PublicKeys(keys[0])},
		HostKeyCallback: ssh.FixedHostKey(keys[1].PublicKey()),
	}, nil
}

func floorShell(client *ssh.Client) error {
	session, err := client.NewSession()
	if err != nil {
		return err
	}
	in, _ := session.StdinPipe() // these fail only on a session that has started
	out, _ := session.StdoutPipe()
	if err := session.Start("sh"); err != nil {
		return err
	}
	replies := bufio.NewReader(out)
	for range floorCommands {
		if _, err := fmt.Fprintln(in, "/bin/true; echo $?"); err != nil {
			return err
		}
		if status, err := replies.ReadString('\n'); status != "0\n" {
			return fmt.Errorf("the shell answered %q: %w", status, err)
		}
	}
	return nil
}
