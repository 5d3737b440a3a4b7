package pdftext

import "strings"

// A PDF may use the standard fonts without giving their widths. These are those of ASCII from the space on, in
// thousandths of the font's size.
var (
	helveticaWidths = [95]int16{
		278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
		556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556,
		556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
	}
	timesWidths = [95]int16{
		250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611, 556, 722, 722, 333, 389, 722, 611, 889, 722, 722,
		556, 722, 667, 556, 611, 722, 722, 944, 722, 722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500,
		500, 278, 278, 500, 278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
	}
)

// assumeWidths gives a font the widths of the standard one of that name, or near enough to tell words apart.
func (f *font) assumeWidths(name string) {
	if f.usualWidth = 0.5; strings.Contains(name, "Courier") {
		f.usualWidth = 0.6
		return
	}
	widths, unit := &helveticaWidths, 0.001
	if strings.Contains(name, "Times") {
		widths = &timesWidths
	}
	if strings.Contains(name, "Bold") {
		unit *= 1.07
	}
	for i, width := range widths {
		f.widths[' '+i] = float64(width) * unit
	}
}
