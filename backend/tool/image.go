package tool

import "slices"

// MaxImage bounds an image for a model, in bytes: in base64 that is just under the providers' 5 MB.
const MaxImage = 3500 << 10

// IsImage reports whether every provider that takes images takes this media type.
func IsImage(mediaType string) bool {
	return slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType)
}
