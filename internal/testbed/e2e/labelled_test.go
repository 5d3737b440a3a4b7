package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/png" // for pictures
	"testing"

	"github.com/webpuppet/webpuppet/internal/labels"
	"github.com/webpuppet/webpuppet/internal/testbed"
)

// picture takes a screenshot, whose result must say each of the given things.
func (d *driven) picture(given args, says ...string) image.Image {
	d.t.Helper()
	reply := d.call("screenshot", given)
	if wantContains(d.t, reply.Content, says...); len(reply.Images) != 1 {
		d.t.Fatal("there is no picture")
	}
	picture, _, err := image.Decode(bytes.NewReader(reply.Images[0].Data))
	if err != nil {
		d.t.Fatal(err)
	}
	return picture
}

func isGreen(c color.Color) bool { return color.RGBAModel.Convert(c) == color.RGBA{0, 255, 0, 255} }

// wantLabels compares a picture with the plain one, on which the marks are drawn where the page has put its controls.
func wantLabels(d *driven, given args, marks ...labels.Mark) {
	d.t.Helper()
	given = withArgs(args{"format": "png"}, given)
	got := d.picture(withArgs(args{"refs": true}, given), fmt.Sprintf("refs: %d.", len(marks)))
	want := labels.Draw(d.picture(given), marks, 1)
	for y := range want.Rect.Dy() {
		for x := range want.Rect.Dx() {
			if color.RGBAModel.Convert(got.At(x, y)) != want.At(x, y) {
				d.t.Fatalf("%v: the picture differs at %d, %d", given, x, y)
			}
		}
	}
	if corner := marks[0].Box.Min; isGreen(got.At(corner.X, corner.Y)) || !isGreen(got.At(corner.X+5, corner.Y+5)) {
		d.t.Errorf("%v: the first control has no outline", given)
	}
}

func TestRefsAreDrawnWhereTheirControlsAre(t *testing.T) {
	t.Parallel()
	testbed.UseShell(t)
	const style = `<style>html { scrollbar-width: none } body { margin: 0 } body *, iframe { position: absolute; border: 0; padding: 0 } button { width: 60px; height: 30px; background: #0f0; color: #0f0 }</style>`
	button := func(name string, x, y int) string {
		return fmt.Sprintf(`<button aria-label=%s style="left: %dpx; top: %dpx" onclick="this.ariaPressed = true"></button>`, name, x, y)
	}
	frame := crossSite(t, map[string]string{"/": style + button("Framed", 20, 40) + button("Beyond", 20, 300)})
	d := drive(t, startPageTools(t, "--viewport", "600x400"), fitsThePhone+style+`<main style="height: 1200px; width: 100px">`+button("Top", 30, 50)+button("Covered", 30, 150)+button("Low", 30, 900)+
		`</main><div style="left: 20px; top: 140px; width: 90px; height: 50px; background: grey"></div>
		<div style="left: 30px; top: 250px; width: 90px; height: 20px; overflow: clip">`+button("Clipped", 0, 40)+`</div>
		<iframe style="left: 150px; top: 100px; width: 200px; height: 100px" src="`+frame+`"></iframe>`)
	d.picture(args{"refs": true}) // which gives the refs, where no snapshot has
	seen := d.see()
	mark := func(name string, x, y int) labels.Mark {
		return labels.Mark{Text: d.ref(seen, `"`+name+`"`), Box: image.Rect(x, y, x+60, y+30)}
	}
	wantLabels(d, nil, mark("Top", 30, 50), mark("Framed", 170, 140))
	wantLabels(d, args{"full_page": true}, mark("Top", 30, 50), mark("Low", 30, 900), mark("Framed", 170, 140))
	wantLabels(d, args{"target": "iframe"}, mark("Framed", 20, 40))
	d.evaluate("scrollTo(0, 700)")
	wantLabels(d, nil, mark("Low", 30, 200))
	d.click(mark("Framed", 0, 0).Text, "pressed")

	d.do("emulate", args{"device": "iphone-se"})
	d.evaluate("scrollTo(0, 500)")
	wantLabels(d, nil, mark("Low", 30, 400))
}
