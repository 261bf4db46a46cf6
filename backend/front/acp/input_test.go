package acp

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"
)

func TestALineThatIsNoMessageGetsAnErrorAndTheNextIsRead(t *testing.T) {
	const good = `{"jsonrpc":"2.0","id":1,"result":null}` + "\n\n" + `{"jsonrpc":"2.0","method":"session/cancel"}` + "\n"
	for line, want := range map[string]string{
		`{bad`:                        `[null,-32700]`,
		`{"id":4,"method":"cut`:       `[4,-32700]`,
		`{"id":4,"result":{"a":`:      `[null,-32700]`,
		`[{"id":1,"method":"batch"}]`: `[null,-32600]`,
		`{"id":"a","method":5}`:       `["a",-32600]`,
		`{"id":{"a":` + strings.Repeat(" ", maxMessage): `[null,-32602]`,
	} {
		var out, passed bytes.Buffer
		_ = newPipe(&out).relay(strings.NewReader(line+"\n"+good), &passed)
		if got := gjson.Get(out.String(), "[id,error.code]").Raw; got != want || passed.String() != good {
			t.Errorf("%.40s got %s, want %s; passed on: %.200s", line, &out, want, &passed)
		}
	}
}

func TestAFileTooLongToEmbedIsReadFromTheDisk(t *testing.T) {
	embed := func(uri string, size int) sdk.ContentBlock {
		contents := &sdk.TextResourceContents{Uri: uri, Text: strings.Repeat("x", size)}
		return sdk.ResourceBlock(sdk.EmbeddedResourceResource{TextResourceContents: contents})
	}
	message, err := messageOf("/work", []sdk.ContentBlock{embed("file:///work/long", 1<<20), embed("file:///work/short", 9)})
	if err != nil || !slices.Equal(message.Mentions, []string{"long"}) || !slices.Equal(message.Labels, []string{"short"}) {
		t.Errorf("mentions %q and labels %q: %v", message.Mentions, message.Labels, err)
	}
	if _, err := messageOf("/work", []sdk.ContentBlock{embed("untitled:1", 1<<20)}); err == nil {
		t.Error("a text that is on no disk was dropped in silence")
	}
}
