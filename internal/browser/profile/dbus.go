package profile

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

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
