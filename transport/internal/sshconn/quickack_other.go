//go:build !linux

package sshconn

import "syscall"

func quickAck(syscall.Conn) {}
