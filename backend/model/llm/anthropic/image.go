package anthropic

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	"image/png"

	"loopagent/backend/model/llm"
)

const (
	// maxSide is the service's limit once a request has over 20 images. It is kept from the first, so the past never changes.
	maxSide = 2000
	// maxPixels bounds the memory that decoding takes.
	maxPixels = 64 << 20
	// maxImage is the service's 5 MB of base64, in bytes.
	maxImage = 5_000_000 / 4 * 3
)

// fitted scales a picture down to maxSide. One that cannot be read is left for the server to judge.
func fitted(picture llm.Image) llm.Image {
	data, err := base64.StdEncoding.DecodeString(picture.Data)
	if err != nil {
		return picture
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || max(size.Width, size.Height) <= maxSide || int64(size.Width)*int64(size.Height) > maxPixels {
		return picture
	}
	whole, _, err := image.Decode(bytes.NewReader(data))
	if err != nil || whole.Bounds().Empty() {
		return picture
	}
	var out bytes.Buffer
	small, mediaType := shrunk(whole), "image/png"
	if format == "jpeg" || png.Encode(&out, small) != nil || out.Len() > maxImage {
		out.Reset()
		mediaType = "image/jpeg"
		if jpeg.Encode(&out, small, &jpeg.Options{Quality: 85}) != nil {
			return picture
		}
	}
	return llm.Image{MediaType: mediaType, Data: base64.StdEncoding.EncodeToString(out.Bytes())}
}

// shrunk makes each pixel the mean of those that it covers, which keeps thin strokes of text.
func shrunk(whole image.Image) image.Image {
	from := whole.Bounds()
	long := max(from.Dx(), from.Dy(), maxSide)
	width, height := max(from.Dx()*maxSide/long, 1), max(from.Dy()*maxSide/long, 1)
	small := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			covered := image.Rect(x*from.Dx()/width, y*from.Dy()/height, (x+1)*from.Dx()/width, (y+1)*from.Dy()/height)
			small.SetRGBA(x, y, mean(whole, covered.Add(from.Min)))
		}
	}
	return small
}

func mean(whole image.Image, area image.Rectangle) color.RGBA {
	var red, green, blue, alpha uint64
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r, g, b, a := whole.At(x, y).RGBA()
			red, green, blue, alpha = red+uint64(r), green+uint64(g), blue+uint64(b), alpha+uint64(a)
		}
	}
	n := uint64(area.Dx()*area.Dy()) << 8
	return color.RGBA{R: uint8(red / n), G: uint8(green / n), B: uint8(blue / n), A: uint8(alpha / n)}
}
