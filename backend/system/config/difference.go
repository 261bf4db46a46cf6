package config

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// Differences names each change between two values of one kind of settings, such as `+rules.denyFiles "data/"` or
// `sandbox: true → false`.
func Differences(before, after any) []string {
	parse := func(value any) gjson.Result {
		data, _ := json.Marshal(value) // settings are plain data
		return gjson.ParseBytes(data)
	}
	return differences("", parse(before), parse(after))
}

func differences(path string, before, after gjson.Result) (found []string) {
	switch {
	case before.Raw == after.Raw:
	case before.IsObject() || after.IsObject():
		old, now := before.Map(), after.Map()
		keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
		if slices.Sort(keys); path != "" {
			path += "."
		}
		for _, key := range slices.Compact(keys) {
			found = append(found, differences(path+key, old[key], now[key])...)
		}
	case before.IsArray() || after.IsArray():
		found = append(lacking("-"+path, before, after), lacking("+"+path, after, before)...)
	default:
		found = []string{path + ": " + spelt(before) + " → " + spelt(after)}
	}
	return found
}

// lacking names the items of list that other has not.
func lacking(label string, list, other gjson.Result) (found []string) {
	others := other.Array()
	for _, item := range list.Array() {
		if !slices.ContainsFunc(others, func(another gjson.Result) bool { return another.Raw == item.Raw }) {
			found = append(found, label+` "`+item.String()+`"`)
		}
	}
	return found
}

func spelt(value gjson.Result) string {
	if !value.Exists() {
		return "none"
	}
	return value.Raw
}
