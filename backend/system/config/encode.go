package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// encode writes the settings, with every key of the old file that Config has no field for. Such a key, which a person
// or a newer release put there, goes only when the model, server or workspace that holds it does.
func encode(settings Config, old json.RawMessage) ([]byte, error) {
	fresh, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	merged := merge(reflect.ValueOf(settings), gjson.ParseBytes(fresh), gjson.ParseBytes(old))
	var text bytes.Buffer
	err = json.Indent(&text, []byte(merged), "", "  ")
	return append(text.Bytes(), '\n'), err
}

// merge returns fresh, the JSON of value, with the unknown keys of old. It returns "" for what is to be left out.
func merge(value reflect.Value, fresh, old gjson.Result) string {
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.Struct && old.IsObject():
		return mergeStruct(value, fresh, old)
	case value.Kind() == reflect.Map && fresh.IsObject():
		return mergeMap(value, fresh, old)
	case value.Kind() == reflect.Slice && fresh.IsArray():
		return mergeList(value, fresh.Array(), old.Array())
	default:
		return fresh.Raw
	}
}

func mergeStruct(value reflect.Value, fresh, old gjson.Result) string {
	var known, members []string
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = cmp.Or(name, field.Name)
		known = append(known, name)
		if text := merge(value.FieldByIndex(field.Index), member(fresh, name), member(old, name)); text != "" {
			members = append(members, `"`+name+`":`+text)
		}
	}
	for key, item := range old.ForEach {
		if !slices.ContainsFunc(known, func(name string) bool { return strings.EqualFold(name, key.Str) }) {
			members = append(members, key.Raw+":"+item.Raw)
		}
	}
	if len(members) == 0 {
		return fresh.Raw
	}
	return "{" + strings.Join(members, ",") + "}"
}

func mergeMap(value reflect.Value, fresh, old gjson.Result) string {
	var members []string
	before := old.Map()
	for key, item := range fresh.ForEach {
		entry := value.MapIndex(reflect.ValueOf(key.Str).Convert(value.Type().Key()))
		members = append(members, key.Raw+":"+merge(entry, item, before[key.Str]))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// mergeList knows an item by its name. One with a new name, in the place of one that is gone, was renamed.
func mergeList(value reflect.Value, fresh, old []gjson.Result) string {
	freshNames, oldNames := names(fresh), names(old)
	items := make([]string, len(fresh))
	for i, item := range fresh {
		var before gjson.Result
		if at := slices.Index(oldNames, freshNames[i]); at >= 0 && freshNames[i] != "" {
			before = old[at]
		} else if i < len(old) && !slices.Contains(freshNames, oldNames[i]) {
			before = old[i]
		}
		items[i] = merge(value.Index(i), item, before)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func names(items []gjson.Result) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = member(item, "name").Str
	}
	return all
}

// member finds a key as encoding/json does: in any case, and the last one wins.
func member(object gjson.Result, name string) (found gjson.Result) {
	for key, item := range object.ForEach {
		if strings.EqualFold(key.Str, name) {
			found = item
		}
	}
	return found
}
