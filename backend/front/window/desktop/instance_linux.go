package desktop

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// handOverLimit is how long a second launch waits for the first to answer.
const handOverLimit = 3 * time.Second

// HandOver gives this launch's arguments to the window that is already open, and says whether one took them.
// It sends the message of Wails' single-instance lock, which would itself start a webview first and then exit with 1.
func HandOver(instance string) bool {
	if os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" || writingBindings() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), handOverLimit)
	defer cancel() // closes the connection
	bus, err := dbus.ConnectSessionBus(dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	dir, err := os.Getwd()
	if err != nil {
		return false
	}
	launch, err := json.Marshal(map[string]any{"Args": os.Args[1:], "WorkingDirectory": dir})
	if err != nil {
		return false
	}
	name := "org.wails_app_" + strings.ReplaceAll(instance, "-", "_") + ".SingleInstance"
	first := bus.Object(name, dbus.ObjectPath("/"+strings.ReplaceAll(name, ".", "/")))
	return first.CallWithContext(ctx, name+".SendMessage", dbus.FlagNoAutoStart, string(launch)).Err == nil
}
