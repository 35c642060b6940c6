package serve

import (
	"encoding/binary"
	"net/netip"
	"syscall"
)

// A socketID is the kernel's inet_diag_sockid. Its ports and addresses are big-endian.
type socketID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           uint64
}

// ownerOf returns the user whose socket on this machine has made a TCP connection. See sock_diag(7).
func ownerOf(from, to netip.AddrPort) (uid int, known bool) {
	const byFamily, all = 20, ^uint64(0)
	request := struct {
		Header           syscall.NlMsghdr
		Family, Protocol uint8
		_                [6]byte
		ID               socketID
	}{Family: syscall.AF_INET6, Protocol: syscall.IPPROTO_TCP, ID: socketID{Cookie: all}}
	request.Header = syscall.NlMsghdr{Len: uint32(binary.Size(request)), Type: byFamily, Flags: syscall.NLM_F_REQUEST}
	if from.Addr().Unmap().Is4() {
		request.Family = syscall.AF_INET
	}
	binary.BigEndian.PutUint16(request.ID.FromPort[:], from.Port())
	binary.BigEndian.PutUint16(request.ID.ToPort[:], to.Port())
	copy(request.ID.From[:], from.Addr().Unmap().AsSlice())
	copy(request.ID.To[:], to.Addr().Unmap().AsSlice())

	kernel, err := syscall.Socket(syscall.AF_NETLINK, syscall.SOCK_DGRAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, syscall.NETLINK_INET_DIAG)
	if err != nil {
		return 0, false
	}
	defer syscall.Close(kernel)
	message, _ := binary.Append(nil, binary.NativeEndian, request) // it has a fixed size
	if _, err := syscall.Write(kernel, message); err != nil {
		return 0, false
	}
	var reply struct {
		Header syscall.NlMsghdr
		_      [4]byte
		_      socketID
		_      [3]uint32
		UID    uint32
	}
	message = make([]byte, binary.Size(reply))
	if n, err := syscall.Read(kernel, message); err != nil || n < len(message) {
		return 0, false
	}
	_, err = binary.Decode(message, binary.NativeEndian, &reply)
	return int(reply.UID), err == nil && reply.Header.Type == byFamily
}
