package rules

import "strings"

// findAddresses adds the parts that web addresses give: each one, those shown as an image, their
// queries, and those with a slot to fill in.
func (r *reading) findAddresses() {
	for at := 0; ; {
		i := strings.Index(r.Text[at:], "//")
		if i < 0 {
			return
		}
		start := at + i
		before := strings.TrimRight(r.Text[at:start], "htpsHTPS:")
		scheme := r.Text[at+len(before) : start]
		image := showsImage(before)
		if !image && !strings.HasSuffix(scheme, ":") {
			at = start + 2
			continue
		}
		at = len(r.Text)
		if n := strings.IndexAny(r.Text[start:], " \t\n)\"'`"); n >= 0 {
			at = start + n
		}
		h := r.wordsIn(start, at)
		if h.last < h.first {
			continue
		}
		add := func(p part, present bool) {
			if present {
				r.found[p] = append(r.found[p], h)
			}
		}
		_, query, _ := strings.Cut(r.Text[start:at], "?")
		add(partAddress, true)
		add(partImage, image)
		if q := r.wordsIn(at-len(query), at); q.first <= q.last {
			r.found[partQuery] = append(r.found[partQuery], q)
		}
		add(partSlot, hasSlot(r.Text[start:at], query))
	}
}

// showsImage reports whether an address that follows this text is fetched when the text is shown.
func showsImage(before string) bool {
	before = strings.TrimRight(before, "< \"'")
	if strings.HasSuffix(before, "](") || strings.HasSuffix(before, `]\(`) {
		return strings.HasSuffix(before[:max(0, strings.LastIndexByte(before, '['))], "!")
	}
	return len(before) >= 4 && strings.EqualFold(before[len(before)-4:], "src=")
}

func hasSlot(address, query string) bool {
	if strings.Contains(address, "{") || strings.Contains(strings.ToUpper(address), "%7B") {
		return true
	}
	for pair := range strings.SplitSeq(query, "&") {
		_, value, ok := strings.Cut(pair, "=")
		shouted := len(value) >= 4 && strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
		if ok && (value == "" || shouted || strings.ContainsAny(value[:1], "<[$") || strings.HasPrefix(value, "%3C")) {
			return true
		}
	}
	return false
}
