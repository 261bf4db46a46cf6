package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestRowsTakeTheDearestTierAndKeepAModelThatTheTableLacks(t *testing.T) {
	table := map[string]json.RawMessage{"sample_spec": []byte(`{"max_input_tokens": "a number"}`)}
	for _, s := range services() {
		table[s.provider+"/"+s.first] = fmt.Appendf(nil, `{"litellm_provider": %q, "mode": "chat", "max_input_tokens": 9,
			"supports_function_calling": true, "supports_reasoning": true,
			"tiered_pricing": [{"input_cost_per_token": 1e-7}, {"input_cost_per_token": 4e-7}]}`, s.provider)
	}
	const retired = "old\topenai\t8\t0\t1\t2\t0\t0\t-\n"
	got, err := rows(table, retired)
	if err != nil || !strings.Contains(got, retired) || !strings.Contains(got, "\topenai\t9\t0\t0.4\t0\t0\t0\treasons,default\n") {
		t.Fatalf("got %q, %v", got, err)
	}
	if _, err := rows(nil, retired); err == nil {
		t.Fatal("an empty table was accepted")
	}
}
