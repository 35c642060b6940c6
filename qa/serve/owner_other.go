//go:build !linux

package serve

import "net/netip"

func ownerOf(_, _ netip.AddrPort) (uid int, known bool) { return 0, false }
