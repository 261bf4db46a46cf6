package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"loopagent/backend/base/phrase"
)

// MaxFileSize bounds a settings file.
const MaxFileSize = 4 << 20

// Decode reads JSON as people save it: with a BOM, in UTF-16, with comments or trailing commas. Blank is empty.
func Decode(data []byte, into any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return phrase.Errorf("config.notText", "it is not text: %w", err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if !json.Valid(data) {
		if data, err = hujson.Standardize(append(bytes.Clone(data), '\n')); err != nil {
			return phrase.Errorf("config.notJSON", "it is not JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
		}
	}
	err = json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + bytes.Count(data[:min(int(mismatch.Offset), len(data))], []byte("\n"))
		return phrase.Errorf("config.wrongType",
			"line %d: %q must be %s, not this %s", line, mismatch.Field, wanted(mismatch.Type), mismatch.Value)
	}
	return err
}

func wanted(field reflect.Type) phrase.Phrase {
	switch field.Kind() {
	case reflect.Int:
		return phrase.New("config.wantsInteger", "a whole number")
	case reflect.Float64:
		return phrase.New("config.wantsNumber", "a number")
	case reflect.Bool:
		return phrase.New("config.wantsBoolean", "true or false")
	case reflect.String:
		return phrase.New("config.wantsText", "text in quotes")
	case reflect.Slice:
		return phrase.New("config.wantsList", "a list")
	default:
		return phrase.New("config.wantsObject", "an object")
	}
}

// decodeFile reads a versioned settings file into each value, and refuses one from a newer release.
func decodeFile(path string, into ...any) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return phrase.Errorf("config.tooLarge", "it must be a plain file of at most %d MB", MaxFileSize>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize))
	if err != nil {
		return err
	}
	var header struct {
		Version int `json:"version"`
	}
	if err := Decode(data, &header); err != nil {
		return err
	}
	if header.Version > Version {
		return phrase.Errorf("config.newerFormat",
			"a newer Loop Agent wrote it (format %d; this one reads up to %d)", header.Version, Version)
	}
	for _, value := range into {
		if err := Decode(data, value); err != nil {
			return err
		}
	}
	return nil
}
