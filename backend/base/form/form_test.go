package form

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFieldTakesOnlyWhatItsKindAndBoundsAllow(t *testing.T) {
	options := []Option{{"a", "A"}, {"b", "B"}, {"", "None"}}
	for _, c := range []struct {
		field Field
		typed []string
		want  string
	}{
		{Field{Kind: Text}, []string{" "}, "<nil> <nil>"},
		{Field{Kind: Text, Required: true}, nil, "required"},
		{Field{Kind: Text, Max: new(2.0)}, []string{"你好"}, "string 你好"},
		{Field{Kind: Text, Min: new(3.0)}, []string{"你好"}, "at least 3 characters"},
		{Field{Kind: Text}, []string{strings.Repeat("x", maxValue+1)}, "64 kB"},
		{Field{Kind: Text, Pattern: "^[a-z]+$"}, []string{"A"}, "must match"},
		{Field{Kind: Text, Pattern: "(?=a)"}, []string{"b"}, "string b"},
		{Field{Kind: Text, Format: "email"}, []string{"Bo <bo@example.com>"}, "email address"},
		{Field{Kind: Text, Format: "email"}, []string{" bo@example.com"}, "string bo@example.com"},
		{Field{Kind: Text, Format: "uri"}, []string{"example.com"}, "whole address"},
		{Field{Kind: Text, Format: "date"}, []string{"2030-02-30"}, "a date"},
		{Field{Kind: Text, Format: "date-time"}, []string{"2030-02-03"}, "date and time"},
		{Field{Kind: Integer}, []string{"1.5"}, "whole number"},
		{Field{Kind: Integer}, []string{"9007199254740993"}, "int64 9007199254740993"},
		{Field{Kind: Number}, []string{"NaN"}, "must be a number"},
		{Field{Kind: Number, Min: new(0.0)}, []string{"-0.5"}, "at least 0"},
		{Field{Kind: Number, Max: new(0.5)}, []string{"0.5"}, "float64 0.5"},
		{Field{Kind: Boolean, Required: true}, []string{"false"}, "bool false"},
		{Field{Kind: Boolean}, []string{"maybe"}, "true or false"},
		{Field{Kind: OneOf, Options: options}, []string{"c"}, "not one of"},
		{Field{Kind: OneOf, Options: options, Required: true}, []string{""}, "string "},
		{Field{Kind: OneOf, Options: options}, []string{"a", "b"}, "only one"},
		{Field{Kind: AnyOf, Options: options}, []string{"b", "a", "b"}, "[]string [a b]"},
		{Field{Kind: AnyOf, Options: options, Max: new(1.0)}, []string{"a", "b"}, "at most 1"},
		{Field{Kind: AnyOf, Options: options, Min: new(1.0), Required: true}, nil, "at least 1"},
	} {
		value, err := c.field.Read(c.typed)
		got := fmt.Sprintf("%T %v", value, value)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v with %.40q: got %q, want %q", c.field, c.typed, got, c.want)
		}
	}
}

func TestAnAbsentFieldTakesItsDefaultAndAnEmptiedOneIsLeftOut(t *testing.T) {
	asked := Form{Fields: []Field{{Name: "a", Kind: Integer, Default: []string{"1"}}, {Name: "b", Kind: Text, Default: []string{"x"}}}}
	if content, faults := asked.Read(Values{"b": {}}); fmt.Sprint(content, faults) != "map[a:1] map[]" {
		t.Errorf("got %v and %v", content, faults)
	}
	for _, reply := range []Reply{{Action: "once"}, {Accept, Values{"c": {"1"}}}, {Accept, Values{"a": {"x"}}}} {
		if asked.Check(reply) == nil {
			t.Errorf("%v was taken", reply)
		}
	}
}
