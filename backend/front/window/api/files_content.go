package api

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

const maxImageSize = 20 << 20

// TextFormat is how the editor's text is stored. The editor keeps it for as long as the file is open.
type TextFormat struct {
	Style textfile.Style `json:"style"`
	// Chosen is set if the person named the encoding.
	Chosen bool `json:"chosen"`
	// StrayCR stands in the text for a carriage return inside a line, which Monaco would turn into a line end.
	StrayCR string `json:"strayCR"`
}

// FileContent is a file as the editor shows it.
type FileContent struct {
	// Kind is text, image, binary, large or missing; or same, if the file still has the hash that the caller knew.
	Kind string `json:"kind"`
	// Text is the text, or an image's data URL.
	Text   string     `json:"text"`
	Hash   string     `json:"hash"`
	Format TextFormat `json:"format"`
	Size   int64      `json:"size"`
}

// Read returns a file for the editor. known and was are the hash and format that the caller holds, if any.
func (f *Files) Read(path, known string, was TextFormat) (FileContent, error) {
	_, abs, err := f.resolve(path)
	if isMissing(err) {
		return FileContent{Kind: "missing", Hash: textfile.Absent}, nil
	}
	if err != nil {
		return FileContent{}, err
	}
	mime := imageType(abs)
	if mime == "image/svg+xml" {
		mime = "" // the editor has it as text, with a preview
	}
	content, err := readContent(abs, mime, was)
	if known != "" && content.Hash == known {
		return FileContent{Kind: "same"}, err
	}
	return content, err
}

// Image returns the data URL of an image that a preview names. It must lie in the workspace.
func (f *Files) Image(path string) (string, error) {
	ws, abs, err := f.resolve(path)
	if err != nil {
		return "", err
	}
	if !ws.Contains(abs) || imageType(abs) == "" {
		return "", phrase.Errorf("files.notImage", "%s is not an image in the workspace", path)
	}
	content, err := readContent(abs, imageType(abs), TextFormat{})
	if err == nil && content.Kind != "image" {
		err = phrase.Errorf("files.badImage", "%s is missing, or larger than %d MB", path, maxImageSize>>20)
	}
	return content.Text, err
}

// Stylesheet returns the text of a style sheet that a preview names. It must lie in the workspace.
func (f *Files) Stylesheet(path string) (string, error) {
	ws, abs, err := f.resolve(path)
	if err != nil {
		return "", err
	}
	if !ws.Contains(abs) || !strings.EqualFold(filepath.Ext(abs), ".css") {
		return "", phrase.Errorf("files.notStylesheet", "%s is not a style sheet in the workspace", path)
	}
	doc, err := textfile.Read(abs)
	if err != nil {
		return "", err
	}
	return doc.Text, nil
}

// readContent reads an image of the type mime, or with none, text.
func readContent(abs, mime string, was TextFormat) (FileContent, error) {
	info, err := os.Stat(abs)
	if isMissing(err) {
		return FileContent{Kind: "missing", Hash: textfile.Absent}, nil
	}
	if err != nil {
		return FileContent{}, err
	}
	content, limit := FileContent{Size: info.Size()}, int64(textfile.MaxTextSize)
	if mime != "" {
		limit = maxImageSize
	}
	raw, err := textfile.ReadBytes(abs, limit)
	if errors.Is(err, textfile.ErrTooLarge) {
		content.Kind = "large"
		return content, nil
	}
	if err != nil {
		return content, err
	}
	content.Hash = textfile.Hash(raw)
	if mime != "" {
		content.Kind, content.Text = "image", "data:"+mime+";base64,"+base64.StdEncoding.EncodeToString(raw)
		return content, nil
	}
	content.Kind = "binary"
	if doc, style, err := textfile.Reopen(raw, was.Style, was.Chosen); err == nil {
		content.Format = TextFormat{Style: style, Chosen: was.Chosen, StrayCR: strayCR(doc.Text)}
		content.Kind, content.Text = "text", strings.ReplaceAll(doc.Text, "\r", content.Format.StrayCR)
	}
	return content, nil
}

// strayCR returns a character that text lacks, if it holds a carriage return.
func strayCR(text string) string {
	if !strings.Contains(text, "\r") {
		return ""
	}
	sign := '␍'
	for strings.ContainsRune(text, sign) {
		sign++
	}
	return string(sign)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Encodings names the encodings that a file can be opened and saved in.
func (f *Files) Encodings() []string {
	var names []string
	for _, format := range textfile.Formats() {
		names = append(names, format.String())
	}
	return names
}

func imageType(path string) string {
	switch ext := strings.ToLower(filepath.Ext(path)); ext {
	case ".png", ".gif", ".webp", ".bmp", ".avif", ".jpeg":
		return "image/" + ext[1:]
	case ".jpg":
		return "image/jpeg"
	case ".ico":
		return "image/x-icon"
	case ".svg":
		return "image/svg+xml"
	default:
		return ""
	}
}

// Saved is the outcome of a save.
type Saved struct {
	// Outcome is saved; changed, if the file is no longer what the editor loaded; or unencodable.
	Outcome string        `json:"outcome"`
	Detail  phrase.Phrase `json:"detail"`
	Hash    string        `json:"hash"`
}

// Save writes the editor's text, which it holds in format, in the style to. base is the hash that the file must still have.
func (f *Files) Save(path, text, base string, format TextFormat, to textfile.Style) (Saved, error) {
	_, abs, err := f.resolve(path)
	if err != nil {
		return Saved{}, explain(path, err)
	}
	old, err := textfile.ReadBytes(abs, textfile.MaxTextSize)
	if err != nil && !isMissing(err) && !errors.Is(err, textfile.ErrTooLarge) {
		return Saved{}, err
	}
	if format.StrayCR != "" {
		text = strings.ReplaceAll(text, format.StrayCR, "\r")
	}
	raw, err := textfile.Render(text, old, format.Style, to)
	if err == nil {
		err = f.session.supervisor.SaveFile(abs, raw, base)
	}
	switch {
	case errors.Is(err, textfile.ErrChanged):
		return Saved{Outcome: "changed"}, nil
	case errors.Is(err, textfile.ErrUnencodable):
		return Saved{Outcome: "unencodable", Detail: phrase.Of(err)}, nil
	default:
		return Saved{Outcome: "saved", Hash: textfile.Hash(raw)}, explain(path, err)
	}
}
