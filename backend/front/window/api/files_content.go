package api

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopagent/backend/base/phrase"
	"loopagent/backend/system/textfile"
)

const (
	maxImageSize = 20 << 20
	// strayCR stands in the editor for a carriage return inside a line, which Monaco would turn into a line end.
	strayCR = "␍"
)

// FileContent is a file as the editor shows it.
type FileContent struct {
	// Kind is text, image, binary, large or missing; or same, if the file still has the hash that the caller knew.
	Kind string `json:"kind"`
	// Text is the text, or an image's data URL.
	Text       string `json:"text"`
	Hash       string `json:"hash"`
	Encoding   string `json:"encoding"`
	LineEnding string `json:"lineEnding"`
	Size       int64  `json:"size"`
}

// Read returns a file for the editor. known is the hash that the caller already holds, if any.
func (f *Files) Read(path, known string) (FileContent, error) {
	_, abs, err := f.resolve(path)
	if err != nil {
		return FileContent{}, err
	}
	mime := imageType(abs)
	if mime == "image/svg+xml" {
		mime = "" // the editor has it as text, with a preview
	}
	content, err := readContent(abs, mime)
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
	content, err := readContent(abs, imageType(abs))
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
func readContent(abs, mime string) (FileContent, error) {
	info, err := os.Stat(abs)
	if errors.Is(err, fs.ErrNotExist) {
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
	if doc, err := textfile.Decode(raw); err == nil {
		content.Kind, content.Text = "text", strings.ReplaceAll(doc.Text, "\r", strayCR)
		content.Encoding, content.LineEnding = doc.Encoding, doc.LineEnding()
	}
	return content, nil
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
	Outcome  string        `json:"outcome"`
	Detail   phrase.Phrase `json:"detail"`
	Hash     string        `json:"hash"`
	Encoding string        `json:"encoding"`
}

// Save writes the editor's text in the file's own encoding and line ends, or in UTF-8 if asked. base is the hash that
// the file must still have.
func (f *Files) Save(path, text, base string, asUTF8 bool) (Saved, error) {
	_, abs, err := f.resolve(path)
	if err != nil {
		return Saved{}, err
	}
	raw, encoding, err := encodeLike(abs, text, asUTF8)
	if err == nil {
		err = f.session.supervisor.SaveFile(abs, raw, base)
	}
	switch {
	case errors.Is(err, textfile.ErrChanged):
		return Saved{Outcome: "changed"}, nil
	case errors.Is(err, textfile.ErrUnencodable):
		return Saved{Outcome: "unencodable", Detail: phrase.Of(err)}, nil
	default:
		return Saved{Outcome: "saved", Hash: textfile.Hash(raw), Encoding: encoding}, err
	}
}

func encodeLike(abs, text string, asUTF8 bool) (raw []byte, encoding string, err error) {
	doc, err := textfile.Read(abs)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrBinary) || errors.Is(err, textfile.ErrTooLarge) {
		return []byte(text), "UTF-8", nil
	}
	if err != nil {
		return nil, "", err
	}
	if strings.Contains(doc.Text, "\r") {
		text = strings.ReplaceAll(text, strayCR, "\r")
	}
	if asUTF8 {
		newline := map[string]string{"LF": "\n", "CRLF": "\r\n", "CR": "\r"}[doc.LineEnding()]
		return []byte(strings.ReplaceAll(text, "\n", newline)), "UTF-8", nil
	}
	raw, err = doc.Replace(text)
	return raw, doc.Encoding, err
}
