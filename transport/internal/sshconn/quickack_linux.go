package sshconn

import "syscall"

// quickAck turns off delayed acknowledgements until the next read. It only saves
// time, so its failure does not matter.
func quickAck(socket syscall.Conn) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	}
}
