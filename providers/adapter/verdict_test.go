package adapter

import (
	"testing"
	"time"
)

// No traffic can be seen here, as when a worker fetches the answer, so the page's own signs decide.
func TestSignsDecideHowLongAStillPageIsDoubted(t *testing.T) {
	busy, still := look{Chars: 10, Busy: true}, look{Chars: 50}
	marked := func(chars int) look { return look{Chars: chars, Marker: markerHere} }
	for name, c := range map[string]struct {
		looks []look
		want  time.Duration
	}{
		"still busy":                   {[]look{busy}, never},
		"no text":                      {[]look{marked(0)}, never},
		"busy, then marked":            {[]look{busy, marked(50)}, 250 * time.Millisecond},
		"marked while the text grew":   {[]look{busy, marked(20), marked(50)}, 5 * time.Second},
		"only earlier turns marked":    {[]look{busy, {Chars: 50, Marker: markerElsewhere}}, never},
		"busy, then an action bar":     {[]look{busy, {Chars: 50, ActionBar: true}}, 2 * time.Second},
		"an action bar from the start": {[]look{{Busy: true, ActionBar: true}, {Chars: 50, ActionBar: true}}, 4 * time.Second},
		"busy, then not":               {[]look{busy, still}, 4 * time.Second},
		"busy, not, busy and not":      {[]look{busy, {Chars: 10}, busy, still}, 15 * time.Second},
		"no sign ever":                 {[]look{still}, 10 * time.Second},
	} {
		var v evidence
		for _, seen := range c.looks {
			v.see(seen)
		}
		if got, _ := v.quietNeeded(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnASocketASignCountsOnlyIfItWasSeenToCome(t *testing.T) {
	for _, sign := range []look{{Chars: 50, Marker: markerHere}, {Chars: 50, ActionBar: true}} {
		busyWithSign := sign
		busyWithSign.Busy = true
		for first, trusted := range map[look]bool{{Chars: 50, Busy: true}: true, busyWithSign: false} {
			v := evidence{net: network{Listening: true}}
			v.see(first)
			v.see(sign)
			if need, _ := v.quietNeeded(); need < 10*time.Second != trusted {
				t.Errorf("%+v and then %+v needs %s", first, sign, need)
			}
		}
	}
}
