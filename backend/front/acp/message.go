package acp

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"loopagent/backend/engine"
	"loopagent/backend/engine/control"
	"loopagent/backend/engine/prompt"
	"loopagent/backend/model/llm"
)

// maxEmbedded leaves room for the person's words. Editors embed any file that is named, whatever its size, so those past
// this are read from the disk as a link is.
const maxEmbedded = control.MaxText * 3 / 4

// messageOf reads a prompt. An attachment is named in the text where it stood, and its content follows.
func messageOf(dir string, blocks []sdk.ContentBlock) (message engine.Message, _ error) {
	var text strings.Builder
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			text.WriteString(block.Text.Text)
		case block.Image != nil:
			message.Images = append(message.Images, llm.Image{MediaType: block.Image.MimeType, Data: block.Image.Data})
		case block.ResourceLink != nil:
			name, path := nameOf(dir, block.ResourceLink.Uri)
			if path != "" {
				message.Mentions = append(message.Mentions, path)
			}
			mention(&text, name)
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			embedded := block.Resource.Resource.TextResourceContents
			name, path := nameOf(dir, embedded.Uri)
			mention(&text, name)
			if path != "" && len(message.Context)+len(embedded.Text) > maxEmbedded {
				message.Mentions = append(message.Mentions, path)
				continue
			}
			message.Labels = append(message.Labels, name)
			message.Context = prompt.Join(message.Context, fmt.Sprintf("<file path=%q>\n%s\n</file>", name, embedded.Text))
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			blob := block.Resource.Resource.BlobResourceContents
			if blob.MimeType == nil || !strings.HasPrefix(*blob.MimeType, "image/") {
				return message, fmt.Errorf("%s is neither text nor an image; put it in the workspace and name it", blob.Uri)
			}
			message.Images = append(message.Images, llm.Image{MediaType: *blob.MimeType, Data: blob.Blob})
		default:
			return message, errors.New("a prompt can hold text, images and files, but no sound")
		}
	}
	message.Text = strings.TrimSpace(text.String())
	if len(message.Images) > 0 {
		message.Text = cmp.Or(message.Text, "See the image.")
	}
	return message, message.Validate()
}

func mention(text *strings.Builder, name string) {
	if !strings.HasSuffix(text.String(), " ") {
		text.WriteByte(' ')
	}
	text.WriteString("@" + name + " ")
}

// nameOf gives a file's path, relative if it is in the workspace, and as its name that with any lines that are meant.
// Any other address is its own name.
func nameOf(dir, address string) (name, path string) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" {
		return address, ""
	}
	path = filepath.FromSlash(parsed.Path)
	if len(path) > 1 && filepath.VolumeName(path[1:]) != "" { // file:///C:/…
		path = path[1:]
	}
	if inner, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inner) {
		path = filepath.ToSlash(inner)
	}
	return strings.TrimSuffix(path+"#"+parsed.Fragment, "#"), path
}
