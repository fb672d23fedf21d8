package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

// delayed opens another port for a fleet's first host, through which each
// direction takes delay longer.
func delayed(f *fleet, delay time.Duration) (port string, stop func(), err error) {
	addresses, err := f.addresses()
	if err != nil {
		return "", nil, err
	}
	host, _, _ := net.SplitHostPort(addresses[0])
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return "", nil, err
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", addresses[0])
			if err != nil {
				client.Close()
				continue
			}
			go relay(server, client, delay)
			go relay(client, server, delay)
		}
	}()
	return port, func() { listener.Close() }, trust(f, host, port)
}

// trust adds the fleet's host key under another port.
func trust(f *fleet, host, port string) error {
	key, err := os.ReadFile(filepath.Join(f.dir, "host_key.pub"))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(f.dir, "known_hosts"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintf(file, "[%s]:%s %s", host, port, key)
	return err
}

// relay copies each chunk after the delay, without holding up the chunks behind it.
func relay(to io.WriteCloser, from io.Reader, delay time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	line := make(chan chunk, 1024)
	defer close(line)
	go func() {
		defer to.Close()
		for c := range line {
			time.Sleep(time.Until(c.due))
			_, _ = to.Write(c.data) // the reader of the other direction sees a broken link
		}
	}()
	for {
		data := make([]byte, 32<<10)
		n, err := from.Read(data)
		line <- chunk{data[:n], time.Now().Add(delay)}
		if err != nil {
			return
		}
	}
}
