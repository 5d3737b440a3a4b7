package profile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

const (
	storeBasic     = "basic"
	storeLibsecret = "gnome-libsecret"
	storeSystem    = "system"
)

// keyringServices maps a value of --password-store to the bus name behind it.
var keyringServices = map[string]string{
	storeLibsecret: "org.freedesktop.secrets",
	"kwallet5":     "org.kde.kwalletd5",
	"kwallet6":     "org.kde.kwalletd6",
}

func knownStore(store string) bool {
	return store == storeBasic || store == storeSystem || keyringServices[store] != ""
}

func (s system) standardBus() string { return "unix:path=" + filepath.Join(s.runtimeDir, "bus") }

// chooseStore picks a keyring only if a start with a bare environment will find it again.
func (s system) chooseStore(b detect.Browser) string {
	if s.goos == "darwin" || s.goos == "windows" {
		return storeSystem
	}
	// A snap is cut off from the keyring by default, and without a display nobody can unlock one.
	if b.Packaging == detect.Snap || !s.hasDisplay() {
		return storeBasic
	}
	stores := []string{storeLibsecret}
	if strings.Contains(s.getenv("XDG_CURRENT_DESKTOP"), "KDE") {
		stores = []string{"kwallet6", "kwallet5", storeLibsecret}
	}
	names, _ := busNames(s.standardBus())
	for _, store := range stores {
		if slices.Contains(names, keyringServices[store]) {
			return store
		}
	}
	return storeBasic
}

// reachKeyring returns the address of the bus that offers the profile's keyring, or "" if it uses none.
func (p *Profile) reachKeyring() (string, error) {
	service := keyringServices[p.PasswordStore]
	if service == "" {
		return "", nil
	}
	for _, address := range []string{p.sys.standardBus(), p.sys.getenv("DBUS_SESSION_BUS_ADDRESS")} {
		if names, _ := busNames(address); slices.Contains(names, service) {
			return address, nil
		}
	}
	return "", fault.New(fault.NoBrowser,
		"profile %q keeps its cookie key in the desktop keyring (%s), which cannot be reached; the browser would drop its sign-ins",
		p.Name, service).
		Try("log in to the desktop, set DBUS_SESSION_BUS_ADDRESS for this server, or %s", p.resetHint())
}

// busNames lists the services that run on a D-Bus session bus or that it can start.
// It speaks only to the bus itself, so it starts no keyring and raises no prompt.
func busNames(address string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	conn, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	var running, startable []string
	if err := conn.BusObject().Call("org.freedesktop.DBus.ListNames", 0).Store(&running); err != nil {
		return nil, err
	}
	err = conn.BusObject().Call("org.freedesktop.DBus.ListActivatableNames", 0).Store(&startable)
	return append(running, startable...), err
}
