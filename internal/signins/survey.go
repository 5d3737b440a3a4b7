package signins

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
	_ "modernc.org/sqlite" // the browser keeps its cookies in SQLite

	"github.com/webpuppet/webpuppet/internal/weburl"
	"github.com/webpuppet/webpuppet/policy"
)

const surveyDone, surveyFailed = "done", "failed"

// Survey records the sites that a profile has cookies for, once. Its browser must not be running.
func (r *Record) Survey(ctx context.Context, dataDir string) {
	if r == nil {
		return
	}
	if f, err := r.cache.Get(r.path, r.read); err == nil && f.Survey != surveyDone {
		r.SurveySince(ctx, dataDir, time.Time{})
	}
}

// SurveySince adds the sites that have set a cookie since then, as the human may have signed in to any of them.
func (r *Record) SurveySince(ctx context.Context, dataDir string, since time.Time) {
	if r == nil {
		return
	}
	hosts, unread := cookieHosts(ctx, dataDir, since)
	if err := errors.Join(unread, r.update(func(f *file) {
		for _, host := range hosts {
			f.Cookies = append(f.Cookies, siteOf(strings.TrimPrefix(host, ".")))
		}
		slices.Sort(f.Cookies)
		if f.Cookies = slices.Compact(f.Cookies); unread != nil {
			f.Survey = surveyFailed
		} else if since.IsZero() {
			f.Survey = surveyDone
		}
	})); err != nil {
		slog.Error("the profile's sites are not known, so all count as private", "error", err)
	}
}

// cookieHosts reads the hosts' names alone, and no cookie.
func cookieHosts(ctx context.Context, dataDir string, since time.Time) (hosts []string, err error) {
	const unixEpoch = 11644473600e6 // in the browser's microseconds since 1601
	for _, name := range []string{"Default/Network/Cookies", "Default/Cookies"} {
		path := filepath.Join(dataDir, name)
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
			continue
		}
		source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro"}
		db, err := sql.Open("sqlite", source.String())
		if err != nil {
			return nil, err
		}
		var list string
		err = db.QueryRowContext(ctx, `SELECT coalesce(group_concat(DISTINCT host_key), '') FROM cookies WHERE creation_utc >= ?`, since.UnixMicro()+unixEpoch).Scan(&list)
		if err = errors.Join(err, db.Close()); err != nil {
			return nil, err
		}
		hosts = append(hosts, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
	}
	return hosts, nil
}

// siteOf returns the domain across which a host can share a sign-in.
func siteOf(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

// SameSite reports whether a sign-in at one origin may hold at another.
func SameSite(a, b string) bool {
	first, err := url.Parse(a)
	second, other := url.Parse(b)
	if err == nil && policy.IsLoopback(first.Hostname()) { // each port of this machine is an app of its own
		return weburl.Origin(a) == weburl.Origin(b)
	}
	return err == nil && other == nil && siteOf(first.Hostname()) == siteOf(second.Hostname())
}

// MayBeSignedIn is true of every origin while the record cannot be relied on. A site that asked for a sign-in
// counts, as the human may have finished it after the wait had ended.
func (r *Record) MayBeSignedIn(origin string) bool {
	if r == nil {
		return false
	}
	f, err := r.cache.Get(r.path, r.read)
	u, invalid := url.Parse(origin)
	if err != nil || invalid != nil || f.Survey == surveyFailed {
		return true
	}
	for known := range f.Sites {
		if SameSite(known, origin) {
			return true
		}
	}
	_, found := slices.BinarySearch(f.Cookies, siteOf(u.Hostname()))
	return found
}
