package artifact

import (
	"bytes"
	"image"
	_ "image/gif" // for its decoder
	"image/jpeg"
	_ "image/png" // likewise
	"os"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // likewise
)

// Preview returns a saved picture in at most limit bytes, as it is or else scaled down. It returns nil for a kind that
// clients do not show.
func Preview(f File, limit int) (data []byte, mediaType string) {
	const maxPixels, longSide = 50_000_000, 1568
	data, _ = os.ReadFile(f.Path)
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width*size.Height > maxPixels {
		return nil, ""
	} else if len(data) <= limit {
		return data, "image/" + format
	}
	whole, _, err := image.Decode(bytes.NewReader(data))
	longest := max(size.Width, size.Height)
	for side := min(longest, longSide); err == nil && side > 0; side = side * 2 / 3 {
		small := image.NewRGBA(image.Rect(0, 0, max(1, size.Width*side/longest), max(1, size.Height*side/longest)))
		draw.Draw(small, small.Rect, image.White, image.Point{}, draw.Src)
		draw.ApproxBiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Over, nil)
		var out bytes.Buffer
		if err = jpeg.Encode(&out, small, &jpeg.Options{Quality: 85}); err == nil && out.Len() <= limit {
			return out.Bytes(), "image/jpeg"
		}
	}
	return nil, ""
}
