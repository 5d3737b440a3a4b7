package profile

import (
	"github.com/webpuppet/webpuppet/internal/browser/detect"
	"github.com/webpuppet/webpuppet/internal/fault"
)

// chooseBrowser returns a browser that can read what the recorded one wrote.
func (p *Profile) chooseBrowser(recorded detect.Browser, choice string) (detect.Browser, error) {
	if choice == "" || detect.KindOf(choice) == recorded.Kind {
		return p.recordedBrowser(recorded)
	}
	b, err := p.sys.find(choice)
	if err != nil {
		return detect.Browser{}, err
	}
	if b.Path != recorded.Path && !canReplace(b, recorded) {
		return detect.Browser{}, fault.New(fault.InvalidArgument,
			"profile %q belongs to %s, and %s could not read its sign-ins", p.Name, describe(recorded), describe(b)).
			Try("leave --browser out, or %s", p.resetHint())
	}
	return b, nil
}

func (p *Profile) recordedBrowser(recorded detect.Browser) (detect.Browser, error) {
	if b, err := p.sys.find(recorded.Path); err == nil && (recorded.Kind == detect.Custom || canReplace(b, recorded)) {
		return b, nil
	}
	for _, b := range p.sys.all() {
		if canReplace(b, recorded) {
			return b, nil
		}
	}
	return detect.Browser{}, fault.New(fault.NoBrowser,
		"profile %q belongs to %s, which is no longer installed", p.Name, describe(recorded)).
		Try("install it again, give its new path with --browser, or %s", p.resetHint())
}

// canReplace reports whether b has the recorded browser's cookie key and may enter its data folder.
func canReplace(b, recorded detect.Browser) bool {
	return b.Kind == recorded.Kind && (b.Packaging == detect.Native || b.Packaging == recorded.Packaging)
}

func describe(b detect.Browser) string {
	return b.Name + " (" + b.Packaging + ", " + b.Path + ")"
}
