package desktop

import (
	"context"
	"os"

	"github.com/godbus/dbus/v5"
)

const (
	portalName     = "org.freedesktop.portal.Desktop"
	portalPath     = "/org/freedesktop/portal/desktop"
	portalSettings = "org.freedesktop.portal.Settings"
	appearance     = "org.freedesktop.appearance"
)

// NextScheme waits until the desktop prefers other colours than known: "dark", "light", or "" for no preference. It returns
// known itself if the desktop cannot be asked. GTK 3, and so the webview, does not hear of GNOME's choice.
func NextScheme(ctx context.Context, known string) string {
	if os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" {
		return known
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // closes the connection
	bus, err := dbus.ConnectSessionBus(dbus.WithContext(ctx))
	if err != nil || bus.AddMatchSignal(dbus.WithMatchInterface(portalSettings), dbus.WithMatchArg(0, appearance)) != nil {
		return known
	}
	changes := make(chan *dbus.Signal, 1)
	bus.Signal(changes)
	for open := true; open; _, open = <-changes {
		var settings map[string]map[string]dbus.Variant
		read := bus.Object(portalName, portalPath).CallWithContext(ctx, portalSettings+".ReadAll", 0, []string{appearance})
		if read.Store(&settings) != nil {
			break
		}
		choice, _ := settings[appearance]["color-scheme"].Value().(uint32)
		if scheme := map[uint32]string{1: "dark", 2: "light"}[choice]; scheme != known {
			return scheme
		}
	}
	return known
}
