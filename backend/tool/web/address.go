package web

import (
	"net/netip"
	"slices"
)

// Reach says how an address may be reached.
type Reach int

// The reaches.
const (
	// Never is for link-local and reserved addresses, and those where clouds serve a machine its credentials.
	Never Reach = iota
	// Private is reached only by a URL that spells it.
	Private
	Public
)

// ReachOf classes an address. One that carries an IPv4 address is public only if that one is.
func ReachOf(address netip.Addr) Reach {
	address = address.Unmap().WithZone("")
	within := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
	}
	carries := func(at int) Reach {
		if bytes := address.As16(); ReachOf(netip.AddrFrom4([4]byte(bytes[at:at+4]))) == Public {
			return Public
		}
		return Never
	}
	switch {
	case within("0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", "100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32", "2001::/32"):
		return Never
	case address.IsLoopback() || address.IsPrivate() || within("100.64.0.0/10", "198.18.0.0/15"):
		return Private
	case within("64:ff9b::/96"): // NAT64
		return carries(12)
	case within("2002::/16"): // 6to4
		return carries(2)
	case address.IsGlobalUnicast() && (address.Is4() || within("2000::/3")):
		return Public
	default:
		return Never
	}
}
