package llm

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAwkwardSchemasAreAdapted(t *testing.T) {
	const fine = `{"type":"object", "properties":{"z":{"type":"string"},"a":{"type":"integer"}},"required":["z"]}`
	for _, test := range []struct {
		plain        bool
		schema, want string
	}{
		{true, fine, fine},
		{false, ``, `{"properties":{},"type":"object"}`},
		{false, `{"type":"object","required":["gone"]}`, `{"properties":{},"required":[],"type":"object"}`},
		{false, `{"anyOf":[{"properties":{"a":{"type":"array"}}},{"properties":{"b":true}}]}`, `{"properties":{"a":{"items":{},"type":"array"},"b":{}},"type":"object"}`},
		{false, `{"properties":{"a":{"$ref":"#/gone"}}}`, `{"properties":{"a":{}},"type":"object"}`},
		{true, `{"$defs":{"n":{"type":["null","string"],"format":"uri"}},"properties":{"a":{"$ref":"#/$defs/n"}}}`, `{"properties":{"a":{"type":"string"}},"type":"object"}`},
	} {
		if got := string(AdaptSchema(json.RawMessage(test.schema), test.plain)); got != test.want {
			t.Errorf("%s: got %s", test.schema, got)
		}
	}
}

func TestACircularSchemaIsInlinedWithinBounds(t *testing.T) {
	got := string(AdaptSchema(json.RawMessage(`{"anyOf":[{"$ref":"#"}],"properties":{"l":{"$ref":"#"},"r":{"$ref":"#"}}}`), true))
	if strings.Contains(got, "$ref") || len(got) > 100<<10 {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}
