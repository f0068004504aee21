package ledger

import (
	"errors"
	"net"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheKernelIsToldToGiveUpOnASilentServer(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	settings, err := postgresSettings("postgres://" + server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	conn, err := settings.DialFunc(t.Context(), "tcp", server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	socket, err := conn.(*net.TCPConn).File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	limitMS, limitErr := unix.GetsockoptInt(int(socket.Fd()), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT)
	idleS, idleErr := unix.GetsockoptInt(int(socket.Fd()), unix.IPPROTO_TCP, unix.TCP_KEEPIDLE)
	if err := errors.Join(limitErr, idleErr); err != nil || limitMS != 10_000 || idleS != 5 {
		t.Fatalf("it probes after %d s, and gives up after %d ms: %v", idleS, limitMS, err)
	}
}
