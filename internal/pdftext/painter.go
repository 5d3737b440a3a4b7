package pdftext

import (
	"maps"
	"slices"

	"github.com/ledongthuc/pdf"

	"github.com/webpuppet/webpuppet/screening"
)

// state is the part of the graphics state that places text, or hides it.
type state struct {
	transform matrix
	font      *font
	size      float64
	// These are the text's parameters Tc, Tw, Tz, TL and Ts.
	letterGap, wordGap, stretch, leading, rise float64
	mode                                       int64
	white, transparent                         bool
	// tinted says that the colour is an amount of ink, of which 1 is not white.
	tinted bool
}

// painter follows the operators of one page, and keeps its text.
type painter struct {
	fonts fonts
	state
	saved      []state
	text, line matrix
	// actual, unless nil, is what the glyphs of the marked content stand for. marks has its earlier values.
	actual *string
	marks  []*string

	paper, path box
	// pictures and inked are where something other than white paper lies behind later text.
	pictures, inked []box

	visible        lines
	hidden         map[string]*lines // by how it is hidden
	named, unnamed int
	// incomplete says that something which the page draws is missing from the file.
	incomplete bool
}

func (p *painter) page(page pdf.Value) {
	p.hidden, p.path = map[string]*lines{}, nowhere
	if p.paper = boxOf(inherited(page, "CropBox")); p.paper == everywhere {
		p.paper = boxOf(inherited(page, "MediaBox"))
	}
	fresh, resources := state{transform: identity, stretch: 1}, inherited(page, "Resources")
	p.state = fresh
	contents := page.Key("Contents")
	p.incomplete = contents.IsNull() && slices.Contains(page.Keys(), "Contents")
	p.run(contents, resources, 0)
	// What was filled into a form, or written on the page, is drawn by an annotation.
	const hiddenOrNotShown = 2 | 32
	for _, note := range items(page.Key("Annots")) {
		look, at := note.Key("AP").Key("N"), boxOf(note.Key("Rect"))
		if look.Kind() == pdf.Stream && note.Key("F").Int64()&hiddenOrNotShown == 0 && at != everywhere {
			from := boxOf(look.Key("BBox"))
			corner := nowhere.withRectangle(matrixOf(items(look.Key("Matrix"))), from.low.x, from.low.y, from.high.x-from.low.x, from.high.y-from.low.y).low
			p.state = fresh
			p.transform = shift(at.low.x-corner.x, at.low.y-corner.y)
			p.form(look, resources, 0)
		}
	}
}

func (p *painter) form(form, resources pdf.Value, depth int) {
	if depth > maxDepth {
		panic(errDamaged)
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	outer, saved := p.state, p.saved
	p.transform, p.saved = matrixOf(items(form.Key("Matrix"))).then(p.transform), nil
	p.run(form, resources, depth+1)
	p.state, p.saved = outer, saved
}

func (p *painter) run(streams, resources pdf.Value, depth int) {
	// Each look into the file parses again, and a page names the same few fonts over and over.
	named := map[string]*font{}
	fontList := resources.Key("Font")
	interpret(codeIn(streams), func(operator string, operands []pdf.Value) {
		name := at(operands, 0).Name()
		switch operator {
		case "Tf":
			if named[name] == nil {
				named[name] = p.fonts.load(fontList.Key(name))
			}
			p.font, p.size = named[name], at(operands, 1).Float64()
		case "gs":
			if alpha := resources.Key("ExtGState").Key(name).Key("ca"); !alpha.IsNull() {
				p.transparent = alpha.Float64() < 0.02
			}
		case "cs":
			kind := resources.Key("ColorSpace").Key(name).Index(0).Name()
			p.white, p.tinted = false, slices.Contains([]string{"Separation", "DeviceN", "Indexed", "Lab"}, kind)
		case "Do":
			switch object := resources.Key("XObject").Key(name); object.Key("Subtype").Name() {
			case "Form":
				p.form(object, resources, depth)
			case "Image":
				p.draw("BI", nil)
			default:
				p.incomplete = true
			}
		default:
			p.draw(operator, operands)
			p.write(operator, operands)
		}
	})
}

// at returns an operand, which is null where it is missing.
func at(operands []pdf.Value, i int) pdf.Value {
	if i < 0 || i >= len(operands) {
		return pdf.Value{}
	}
	return operands[i]
}

// draw follows the operators that are not about text.
func (p *painter) draw(operator string, operands []pdf.Value) {
	number := func(i int) float64 { return at(operands, i).Float64() }
	switch operator {
	case "q":
		p.saved = append(p.saved, p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.transform = matrixOf(operands).then(p.transform)
	case "g", "rg", "k":
		p.white, p.tinted = isWhite(operands), false
	case "sc", "scn":
		p.white = !p.tinted && isWhite(operands)
	case "m", "l", "c", "v", "y":
		for i := 0; i < len(operands); i += 2 {
			p.path = p.path.with(p.transform.apply(number(i), number(i+1)))
		}
	case "re":
		p.path = p.path.withRectangle(p.transform, number(0), number(1), number(2), number(3))
	case "f", "F", "f*", "B", "B*", "b", "b*":
		if !p.white && !p.transparent {
			p.inked = append(p.inked, p.path)
		}
		p.path = nowhere
	case "S", "s", "n":
		p.path = nowhere
	case "sh":
		p.inked = append(p.inked, everywhere)
	case "BI":
		p.pictures = append(p.pictures, nowhere.withRectangle(p.transform, 0, 0, 1, 1))
	}
}

// isWhite judges a colour in grey, RGB or CMYK.
func isWhite(colour []pdf.Value) bool {
	return len(colour) > 0 && !slices.ContainsFunc(colour, func(part pdf.Value) bool {
		if len(colour) == 4 {
			return part.Float64() > 0.03
		}
		return part.Float64() < 0.97
	})
}

// write follows the operators of text.
func (p *painter) write(operator string, operands []pdf.Value) {
	number := func(i int) float64 { return at(operands, i).Float64() }
	move := func(to matrix) { p.text, p.line = to, to }
	switch operator {
	case "BT":
		move(identity)
	case "Tm":
		move(matrixOf(operands))
	case "TD":
		p.leading = -number(1)
		fallthrough
	case "Td":
		move(shift(number(0), number(1)).then(p.line))
	case "Tc":
		p.letterGap = number(0)
	case "Tw":
		p.wordGap = number(0)
	case "Tz":
		p.stretch = number(0) / 100
	case "TL":
		p.leading = number(0)
	case "Ts":
		p.rise = number(0)
	case "Tr":
		p.mode = at(operands, 0).Int64()
	case `"`:
		p.wordGap, p.letterGap = number(0), number(1)
		fallthrough
	case "T*", "'":
		move(shift(0, -p.leading).then(p.line))
		fallthrough
	case "Tj":
		p.show(at(operands, len(operands)-1).RawString())
	case "TJ":
		for _, item := range items(at(operands, 0)) {
			p.advance(-item.Float64() / 1000 * p.size)
			p.show(item.RawString())
		}
	case "BMC", "BDC":
		p.marks = append(p.marks, p.actual)
		if actual := at(operands, 1).Key("ActualText"); actual.Kind() == pdf.String {
			p.actual = new(actual.Text())
		}
	case "EMC":
		if last := len(p.marks) - 1; last >= 0 {
			p.actual, p.marks = p.marks[last], p.marks[:last]
		}
	}
}

func (p *painter) advance(by float64) {
	if p.font != nil && p.font.vertical {
		p.text = shift(0, -by).then(p.text)
	} else {
		p.text = shift(by*p.stretch, 0).then(p.text)
	}
}

func (p *painter) show(codes string) {
	if p.font == nil {
		p.incomplete = p.incomplete || codes != ""
		return
	}
	for g := range p.font.glyphs(codes) {
		before := p.text.then(p.transform)
		p.advance(g.width * p.size)
		placed := glyph{text: g.text, from: before.apply(0, p.rise), to: p.text.then(p.transform).apply(0, p.rise)}
		placed.size = point{before[2], before[3]}.length() * max(p.size, -p.size) * p.font.height
		if placed.heading = (point{before[0] * p.size, before[1] * p.size}); p.font.vertical {
			placed.heading = point{-before[2], -before[3]}
		}
		if p.advance(p.letterGap); g.isSpace {
			p.advance(p.wordGap)
		}
		if p.actual != nil {
			placed.text, *p.actual = *p.actual, ""
		}
		p.keep(placed)
	}
}

func (p *painter) keep(g glyph) {
	if how := p.concealment(g); how != "" {
		if p.hidden[how] == nil {
			p.hidden[how] = &lines{}
		}
		p.hidden[how].add(g)
		return
	}
	if p.visible.add(g); g.text == unknown {
		p.unnamed++
	} else {
		p.named++
	}
}

// concealment says why a person would not see a glyph, in the words of screening.Hidden, or is empty.
func (p *painter) concealment(g glyph) string {
	isOn := func(boxes []box) bool {
		return slices.ContainsFunc(boxes, func(b box) bool { return b.isNear(g.from, g.size/2) })
	}
	const fill, invisible, clip = 0, 3, 7
	switch {
	case !p.paper.isNear(g.from, g.size):
		return "offscreen"
	case g.size < 1.5:
		return "tiny"
	// The recognised text of a scan lies unseen on its picture.
	case (p.mode == invisible || p.mode == clip || p.mode == fill && p.transparent) && !isOn(p.pictures):
		return "opacity"
	case p.mode == fill && p.white && !isOn(p.pictures) && !isOn(p.inked):
		return "colour"
	}
	return ""
}

func (p *painter) hiddenText() (all []screening.Hidden) {
	for _, how := range slices.Sorted(maps.Keys(p.hidden)) {
		all = append(all, screening.Hidden{Text: p.hidden[how].String(), How: how})
	}
	return all
}
