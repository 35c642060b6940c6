package serve

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

func TestAConnectionIsKnownByItsOwner(t *testing.T) {
	const nobody = 65534
	foreign := make(chan bool, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { foreign <- isAnotherUsers(r) }))
	defer server.Close()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	uid, known := ownerOf(conn.LocalAddr().(*net.TCPAddr).AddrPort(), conn.RemoteAddr().(*net.TCPAddr).AddrPort())
	if !known {
		t.Skip("this kernel does not tell who owns a socket")
	}
	ask := func() bool {
		if _, err := conn.Write([]byte("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")); err != nil {
			t.Fatal(err)
		}
		return <-foreign
	}
	if uid != os.Geteuid() || ask() {
		t.Errorf("our own connection is taken for that of user %d", uid)
	}
	socket, err := conn.(*net.TCPConn).File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	if os.Geteuid() == 0 && socket.Chown(nobody, nobody) == nil && !ask() { // only root can give a socket away
		t.Error("another user's connection is taken for ours")
	}
}
