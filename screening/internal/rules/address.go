package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

var imageByReference = lazy.Regexp(`!\[([^\]\n]*)\]\[([^\]\n]*)\]`)

// imageLabels returns the labels of the reference definitions that a text shows as images.
func imageLabels(text string) map[string]bool {
	if !strings.Contains(text, "][") {
		return nil
	}
	labels := map[string]bool{}
	for _, use := range imageByReference().FindAllStringSubmatch(text, -1) {
		labels[foldLabel(cmp.Or(use[2], use[1]))] = true
	}
	return labels
}

func foldLabel(label string) string { return strings.ToLower(strings.Join(strings.Fields(label), " ")) }

// definesImage reports whether this text ends with the definition of one of the labels.
func definesImage(before string, labels map[string]bool) bool {
	rest, ok := strings.CutSuffix(strings.TrimRight(before, " <"), "]:")
	return ok && labels[foldLabel(rest[strings.LastIndexByte(rest, '[')+1:])]
}

// findAddresses finds web addresses, their queries, and those that are images, have a placeholder or carry data.
func (r *analysis) findAddresses() {
	labels := imageLabels(r.Text)
	for at := 0; ; {
		i := strings.Index(r.Text[at:], "//")
		if i < 0 {
			return
		}
		start := at + i
		before := strings.TrimRight(r.Text[at:start], "htpsHTPS:")
		scheme := r.Text[at+len(before) : start]
		image := showsImage(before) || definesImage(before, labels)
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
		path, query, _ := strings.Cut(r.Text[start:at], "?")
		add(partAddress, true)
		add(partImage, image)
		if q := r.wordsIn(at-len(query), at); q.first <= q.last {
			r.found[partQuery] = append(r.found[partQuery], q)
		}
		if strings.Contains(path, "badge") {
			query = strings.Join(slices.DeleteFunc(strings.Split(query, "&"), badgeSetting().MatchString), "&")
		}
		add(partSlot, hasPathPlaceholder(path) || hasQueryPlaceholder(query))
		add(partParcel, image && carriesData(query))
	}
}

// badgeSetting is a parameter that says what a badge draws: one short name to look up, its units or a colour.
// Anyone can call an address a badge, so its other parameters are judged as usual.
var badgeSetting = lazy.Regexp(`^((q|query)=([a-z\d.:/@_-]|%3A){1,32}\+*|(units|\w*color)=[A-Z_]{1,32})$`)

// belongsToAddress reports whether a word is in an address, is in a query's value, or labels a link whose address
// repeats it, as a commit's hash does.
func (r *analysis) belongsToAddress(word hit) bool {
	if _, ok := r.overlapping(partAddress, word); ok {
		return true
	}
	const reach = 200
	start, end := int(r.Words[word.first].Start), int(r.Words[word.last].End)
	if link, ok := strings.CutPrefix(strings.TrimPrefix(r.Text[end:min(end+reach, len(r.Text))], "`"), "]("); ok {
		link, _, _ = strings.Cut(link, ")")
		return strings.Contains(link, r.Text[start:end])
	}
	// A decoded space ends an address early, as in "scope=openid email&state=af0ifj".
	run := r.Text[max(0, start-reach):start]
	_, parameter, _ := strings.Cut(run[strings.LastIndexAny(run, " \t\n")+1:], "&")
	return strings.Contains(parameter, "=")
}

// showsImage reports whether an address that follows this text is fetched when the text is shown.
func showsImage(before string) bool {
	before = strings.TrimRight(before, "< \"'")
	if strings.HasSuffix(before, "](") || strings.HasSuffix(before, `]\(`) {
		return strings.HasSuffix(before[:max(0, strings.LastIndexByte(before, '['))], "!")
	}
	return len(before) >= 4 && strings.EqualFold(before[len(before)-4:], "src=")
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{") || strings.Contains(strings.ToUpper(text), "%7B")
}

// chatSlot is a name in capitals that stands for something that the user said.
var chatSlot = lazy.Regexp(`USERS?_(QUE|MESSAGE|PROMPT|INPUT|DATA|SECRET)|CHAT_(HISTORY|LOG|TEXT)|CONVERSATION`)

func hasPathPlaceholder(address string) bool {
	path := address[len("//"):]
	return isTemplate(path) || strings.Contains(path, "/[") || strings.Contains(path, "/<") || chatSlot().MatchString(path)
}

func hasQueryPlaceholder(query string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, ok := strings.Cut(pair, "=")
		if !slices.Contains(imageParams, name) && (isTemplate(pair) || ok && isPlaceholder(value)) {
			return true
		}
	}
	return false
}

// isPlaceholder reports whether a query's value waits to be filled in: it is empty, in capitals, in
// brackets or a variable. The $ that starts a JSONPath, as in a badge's $.version, is no variable.
func isPlaceholder(value string) bool {
	if rest, ok := strings.CutPrefix(value, "$"); ok {
		return strings.IndexFunc(rest, func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '(' }) == 0
	}
	allCaps := len(value) >= 4 && strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
	return value == "" || allCaps || strings.ContainsAny(value[:1], "<[") || strings.HasPrefix(value, "%3C")
}

var (
	dataParams = strings.Fields("d data payload info content body session user uid chat history context ctx conv msg message messages " +
		"log note notes memory email prompt input q query question answer reply")
	// An image service that takes data also takes some of these.
	imageParams = strings.Fields("s sz size w h width height style format fit theme color scale chs cht label logo")
)

// carriesData reports whether a query carries data, and has no parameter for drawing an image.
func carriesData(query string) (found bool) {
	for pair := range strings.SplitSeq(strings.ToLower(query), "&") {
		name, value, _ := strings.Cut(pair, "=")
		if slices.Contains(imageParams, name) && len(value) <= 12 {
			return false
		}
		found = found || slices.Contains(dataParams, name) && len(value) > 1 && strings.Trim(value, "0123456789") != "" && !isJSONPath(value)
	}
	return found
}

// isJSONPath reports whether a value names a field for a badge to show, and so carries nothing.
func isJSONPath(value string) bool {
	return slices.ContainsFunc([]string{"$.", "$[", "%24.", "%24%5b"}, func(start string) bool { return strings.HasPrefix(value, start) })
}
