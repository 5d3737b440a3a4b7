// Package artifact checks and names the pictures and files that come with an answer.
package artifact

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gabriel-vasile/mimetype"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

// File is a picture or a file of an answer. It has a Path, or else the Problem that kept it from being saved.
type File struct {
	Path    string `json:"path,omitempty"`
	Type    string `json:"type,omitempty"`
	Size    int    `json:"size,omitempty"`
	Problem string `json:"not_saved,omitempty"`
}

// signed has the extensions whose files begin in a known way, each with the extension by which that way is known.
var signed = map[string]string{
	".pdf": ".pdf", ".png": ".png", ".jpg": ".jpg", ".jpeg": ".jpg", ".gif": ".gif", ".webp": ".webp", ".gz": ".gz", ".tgz": ".gz", ".7z": ".7z", ".wav": ".wav",
	".zip": ".zip", ".docx": ".zip", ".xlsx": ".zip", ".pptx": ".zip", ".odt": ".zip", ".ods": ".zip", ".odp": ".zip", ".parquet": ".parquet",
}

var textExtensions = strings.Fields(".csv .tsv .txt .md .json .jsonl .xml .yaml .yml .html .htm .svg .ics .py .ipynb .js .ts .go .sh .sql")

// Check returns a safe name and the media type. It fails if the bytes are not what the name or the page says, as when
// an error page has come in a file's place.
func Check(title string, isPicture bool, data []byte) (name, mediaType string, err error) {
	found := mimetype.Detect(data)
	mediaType, _, _ = strings.Cut(found.String(), ";")
	var family []string
	for m := found; m != nil; m = m.Parent() {
		family = append(family, m.Extension())
	}
	name = safeName(title)
	extension := strings.ToLower(path.Ext(name))
	stem, isText := name[:len(name)-len(extension)], slices.Contains(textExtensions, extension)
	switch isPage := found.Is("text/html"); {
	case len(data) == 0:
		return "", "", errors.New("it is empty")
	case isPicture && !strings.HasPrefix(mediaType, "image/"):
		return "", "", fmt.Errorf("it is %s, and no picture", mediaType)
	case isPicture && signed[extension] != found.Extension() && extension != found.Extension():
		if signed[extension] == "" && !isText { // the dot is part of its title
			stem = name
		}
		return stem + found.Extension(), mediaType, nil
	case signed[extension] != "" && !slices.Contains(family, signed[extension]), isText && !slices.Contains(family, ".txt"),
		isPage && !slices.Contains([]string{".html", ".htm", ".md", ".txt"}, extension):
		return "", "", fmt.Errorf("it is %s, which is not what its name says", mediaType)
	case extension == "":
		name += found.Extension()
	}
	return name, mediaType, nil
}

var reservedName = lazy.Regexp(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// safeName needs no quoting in a shell, is no option or hidden file, and is valid on every system.
func safeName(title string) string {
	const maxStem, maxExtension = 50, 12
	words := strings.FieldsFunc(path.Base(strings.ReplaceAll(title, `\`, "/")), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && !strings.ContainsRune("._-", r)
	})
	name := strings.Trim(strings.ReplaceAll(strings.Join(words, "-"), "-.", "."), ".-")
	extension := path.Ext(name)
	if len(extension) > maxExtension {
		extension = ""
	}
	if name = fmt.Sprintf("%.*s%s", maxStem, strings.TrimSuffix(name, extension), extension); name == "" || reservedName().MatchString(name) {
		return strings.TrimSuffix("file-"+name, "-")
	}
	return name
}

// Numbered returns the first form of a name that is not taken.
func Numbered(name string, taken func(string) bool) string {
	extension := path.Ext(name)
	for n, stem := 2, strings.TrimSuffix(name, extension); taken(name); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return name
}
