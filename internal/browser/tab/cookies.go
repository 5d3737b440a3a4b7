package tab

import (
	"context"
	"log/slog"

	"github.com/go-rod/rod/lib/proto"
)

// SaveCookies returns once the profile's cookies are on disk. The browser writes them only every 30 s, and may exit
// before its last write has ended.
func (b *Connection) SaveCookies(ctx context.Context) {
	if b.remote != nil {
		return
	}
	if err := b.flushCookies(ctx); err != nil && b.life.Err() == nil {
		slog.Warn("the browser did not confirm that its cookies are saved", "error", err)
	}
}

// flushCookies deletes the cookies of a name that cannot exist. No command only saves them, but a deletion is answered
// after all earlier changes have been written.
func (b *Connection) flushCookies(ctx context.Context) error {
	c := b.link(ctx)
	b.mu.Lock()
	page := b.spare
	for _, t := range b.byTarget {
		if t.context == "" && t.life.Err() == nil {
			page = t.target
		}
	}
	b.mu.Unlock()
	if page == "" {
		made, err := b.createTarget(c, "")
		if page = made; err != nil {
			return err
		}
		defer func() { _, _ = proto.TargetCloseTarget{TargetID: made}.Call(c) }()
	}
	attached, err := proto.TargetAttachToTarget{TargetID: page, Flatten: true}.Call(c)
	if err != nil {
		return err
	}
	defer func() { _ = proto.TargetDetachFromTarget{SessionID: attached.SessionID}.Call(c) }()
	inPage := c
	inPage.Session = attached.SessionID
	return proto.StorageClearDataForOrigin{Origin: "http://nowhere.invalid", StorageTypes: "cookies"}.Call(inPage)
}
