package desktop

import (
	"bufio"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"

	"loopagent/backend/base/filetest"
)

// portal stands in for the desktop's settings, and tells of each reading.
type portal struct {
	choice atomic.Uint32
	read   chan struct{}
}

func (p *portal) ReadAll([]string) (map[string]map[string]dbus.Variant, *dbus.Error) {
	choice := dbus.MakeVariant(p.choice.Load())
	p.read <- struct{}{}
	return map[string]map[string]dbus.Variant{appearance: {"color-scheme": choice}}, nil
}

// startBus starts a session bus that can start no service.
func startBus(t *testing.T) {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("there is no dbus-daemon; `make test` provides it")
	}
	dir := filetest.New(t, map[string]string{"conf": `<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default">
		<allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`})
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--config-file", dir.At("conf"), "--print-address", "--nofork")
	output, err := daemon.StdoutPipe()
	filetest.Must(t, err)
	filetest.Must(t, daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	address, err := bufio.NewReader(output).ReadString('\n')
	filetest.Must(t, err)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", strings.TrimSpace(address))
}

func TestTheDesktopsChoiceOfColoursIsFollowed(t *testing.T) {
	startBus(t)
	if got := NextScheme(t.Context(), ""); got != "" {
		t.Errorf("with no portal, got %q", got)
	}
	bus, err := dbus.ConnectSessionBus(dbus.WithContext(t.Context()))
	filetest.Must(t, err)
	settings := &portal{read: make(chan struct{}, 10)}
	settings.choice.Store(1)
	filetest.Must(t, bus.Export(settings, portalPath, portalSettings))
	_, err = bus.RequestName(portalName, 0)
	filetest.Must(t, err)
	if got := NextScheme(t.Context(), ""); got != "dark" {
		t.Fatalf("got %q", got)
	}
	<-settings.read

	next := make(chan string)
	go func() { next <- NextScheme(t.Context(), "dark") }()
	<-settings.read
	settings.choice.Store(2)
	filetest.Must(t, bus.Emit(portalPath, portalSettings+".SettingChanged", appearance, "color-scheme", dbus.MakeVariant(uint32(2))))
	if got := <-next; got != "light" {
		t.Errorf("after the change, got %q", got)
	}
}
