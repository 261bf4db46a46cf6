package web

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"loopagent/backend/base/fault"
)

// textOf gives HTML as Markdown, and other text as it is.
func textOf(ctx context.Context, body []byte, contentType string, from *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	if !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("this is no text, but %s", sniffed)
	}
	// Where no header names the encoding, valid UTF-8 is better evidence than the first kilobyte.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !utf8.Valid(body) {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	text := strings.TrimPrefix(string(body), "\ufeff")
	if contentType == "" {
		contentType = sniffed
	}
	if kind, _, _ := mime.ParseMediaType(contentType); kind != "text/html" && kind != "application/xhtml+xml" {
		return text, nil
	}
	// The converter cannot be interrupted, so a page that is slow to convert is left behind.
	var markdown []byte
	done := make(chan error, 1)
	go func() {
		done <- fault.Contain(func() (err error) {
			markdown, err = convert(text, from)
			return err
		})
	}()
	select {
	case err := <-done:
		return string(markdown), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func convert(page string, from *url.URL) ([]byte, error) {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return nil, err
	}
	for node := range document.Descendants() {
		for i, attribute := range node.Attr {
			if attribute.Key == "src" && strings.HasPrefix(attribute.Val, "data:") {
				node.Attr[i].Val = "" // an inline image is kilobytes of noise
			}
		}
	}
	markdown := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	for _, tag := range []string{"nav", "svg", "template"} {
		markdown.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	return markdown.ConvertNode(document, converter.WithDomain(from.String()))
}
