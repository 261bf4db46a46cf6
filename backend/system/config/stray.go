package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopagent/backend/base/phrase"
)

// maxStrays bounds what is reported of one file.
const maxStrays = 10

// strays words each key of a settings file that has no effect, and each file beside it that is taken for it.
func strays(path string, shape reflect.Type, whole []byte) []phrase.Phrase {
	finder := strayFinder{file: path, places: placesIn(shape, "")}
	finder.walk(shape, gjson.ParseBytes(whole), "")
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		stem, _, _ := strings.Cut(name, ".")
		isSettings := slices.Contains([]string{"config", "setting", "settings", "rules"}, stem) &&
			slices.Contains([]string{".json", ".jsonc", ".yaml", ".yml", ".toml", ".txt"}, filepath.Ext(name))
		if other := filepath.Join(filepath.Dir(path), entry.Name()); isSettings && !sameFile(other, path) {
			finder.found = append(finder.found,
				phrase.New("config.strayFile", "%s is not read; settings belong in %s", other, path))
		}
	}
	return finder.found[:min(len(finder.found), maxStrays)]
}

// misplaced words the settings files that a person may take to hold at root: beside its folder, or higher in its repository.
func misplaced(root string) (found []phrase.Phrase) {
	exists := func(parts ...string) bool {
		_, err := os.Stat(filepath.Join(parts...))
		return err == nil
	}
	if exists(root, ".loopagent.json") {
		found = append(found, phrase.New("config.strayFile", "%s is not read; settings belong in %s",
			filepath.Join(root, ".loopagent.json"), filepath.Join(root, ProjectFile)))
	}
	var above []phrase.Phrase
	for dir := root; !exists(dir, ".git"); {
		if dir == filepath.Dir(dir) {
			return found
		}
		dir = filepath.Dir(dir)
		if exists(dir, ProjectFile) {
			above = append(above, phrase.New("config.above", "%s does not hold here, since only the opened folder's settings are read. "+
				"Open %s, or copy its rules", filepath.Join(dir, ProjectFile), dir))
		}
	}
	return append(found, above...)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return a == b || (errA == nil && errB == nil && os.SameFile(first, second))
}

type strayFinder struct {
	file string
	// places holds the path of every setting.
	places []string
	found  []phrase.Phrase
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func placesIn(shape reflect.Type, prefix string) (places []string) {
	for field := range shape.Fields() {
		places = append(places, prefix+keyOf(field))
		if field.Type.Kind() == reflect.Struct {
			places = append(places, placesIn(field.Type, prefix+keyOf(field)+".")...)
		}
	}
	return places
}

func (f *strayFinder) walk(shape reflect.Type, value gjson.Result, prefix string) {
	switch shape.Kind() {
	case reflect.Pointer:
		f.walk(shape.Elem(), value, prefix)
	case reflect.Slice, reflect.Map:
		for key, item := range value.ForEach {
			f.walk(shape.Elem(), item, prefix+key.String()+".")
		}
	case reflect.Struct:
		if value.IsObject() {
			f.members(shape, value, prefix)
		}
	default:
	}
}

func (f *strayFinder) members(shape reflect.Type, object gjson.Result, prefix string) {
	given := map[string]bool{}
	for key, item := range object.ForEach {
		if len(f.found) >= maxStrays {
			return
		}
		name := strings.ToLower(key.Str)
		field, known := shape.FieldByNameFunc(func(goName string) bool {
			field, _ := shape.FieldByName(goName)
			return strings.ToLower(keyOf(field)) == name
		})
		switch {
		case known && given[name]:
			f.found = append(f.found, phrase.New("config.twice",
				"%s: %q is given twice, and the last overrides the first; join them", f.file, prefix+key.Str))
		case known:
			f.walk(field.Type, item, prefix+key.Str+".")
		case strings.IndexAny(name, "$_/#") != 0 && prefix+name != "version": // people write comments under such keys
			f.unknown(prefix+key.Str, f.meant(key.Str, item, slices.Concat(placesIn(shape, prefix), f.places)))
		}
		given[name] = true
	}
}

func (f *strayFinder) unknown(key, meant string) {
	if meant == "" {
		f.found = append(f.found, phrase.New("config.unknown", "%s: %q is unknown, and has no effect", f.file, key))
		return
	}
	f.found = append(f.found, phrase.New("config.misplaced", "%s: %q is unknown, and has no effect; write %q", f.file, key, meant))
}

// meant returns the setting whose name is nearest to a key, or else to a key inside it.
func (f *strayFinder) meant(key string, value gjson.Result, places []string) string {
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	last := func(path string) string { return plain.Replace(strings.ToLower(path[strings.LastIndex(path, ".")+1:])) }
	best, least := "", min(len(key)/4, 2)+1
	for _, place := range places {
		if distance := editDistance(last(key), last(place)); distance < least {
			best, least = place, distance
		}
	}
	for inner := range value.ForEach {
		if best == "" && value.IsObject() {
			best = f.meant(inner.Str, gjson.Result{}, places)
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
