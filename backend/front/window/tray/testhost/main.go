// Testhost stands in for a Linux desktop's tray on a test's own session bus. It prints "ready", then the bus name of
// each icon that registers, and runs until it is ended.
package main

import (
	"fmt"
	"log"

	"github.com/godbus/dbus/v5"
)

const name = "org.kde.StatusNotifierWatcher"

type watcher struct{}

func (watcher) RegisterStatusNotifierItem(sender dbus.Sender, _ string) *dbus.Error {
	fmt.Println(sender)
	return nil
}

func main() {
	bus, err := dbus.ConnectSessionBus()
	if err == nil {
		err = bus.Export(watcher{}, "/StatusNotifierWatcher", name)
	}
	if err == nil {
		_, err = bus.RequestName(name, dbus.NameFlagDoNotQueue)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	<-bus.Context().Done()
}
